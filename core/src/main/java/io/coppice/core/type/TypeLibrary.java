package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// The maker of a dialect's [ProvidedType]s.
public interface TypeLibrary extends Library {
    /// The type that has this [spelling][ProvidedType#spelling].
    BaseType type(String spelling);

    static BaseType type(String dialect, String spelling) {
        TypeLibrary library = Library.find(TypeLibrary.class, dialect);
        if (library == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_TYPE,
                    "The dialect " + dialect + " has no types of its own, and so no " + spelling);
        }
        return library.type(spelling);
    }
}
