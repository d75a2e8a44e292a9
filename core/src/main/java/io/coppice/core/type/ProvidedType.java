package io.coppice.core.type;

/// A type that a dialect adds through its [TypeLibrary], such as PostgreSQL's `interval`.
///
/// Storage and operators need only its lane and its [keys][BaseType#keyFunction]. Formats and other
/// dialects see its text, and call it a String. A type whose bytes are that text has [Kind#STRING],
/// so that every function of strings takes it as it is.
public non-sealed interface ProvidedType extends BaseType {
    /// The name of its library.
    String dialect();

    /// Its whole name in that dialect. This is what is stored, so its meaning never changes.
    String spelling();

    @Override
    default Kind kind() {
        return Kind.PROVIDED;
    }

    @Override
    default TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withTime(null, dialect() + ":" + spelling());
    }

    static BaseType restore(TypeDescriptor stored) {
        int colon = stored.unit().indexOf(':');
        return TypeLibrary.type(
                stored.unit().substring(0, colon), stored.unit().substring(colon + 1));
    }
}
