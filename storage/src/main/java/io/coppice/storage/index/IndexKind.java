package io.coppice.storage.index;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import java.util.List;

/// What a [PartIndex] takes as keys. Stored files hold these names. Of an array, the elements
/// count.
///
/// The three kinds for text hold the keys of each string, and of that string in lower case. They
/// are apart because their sizes differ so much: words and runs repeat, and identifiers do not.
public enum IndexKind {
    /// Whole values, for `=`, `IN`, `has` and the keys of joins.
    VALUES(new ValueKeys()),
    /// Tokens without a digit.
    WORDS(new WordKeys()),
    /// Tokens with a digit, such as numbers and request ids.
    IDENTIFIERS(new IdentifierKeys()),
    /// Every run of four bytes, for substrings.
    SUBSTRINGS(new SubstringKeys()),
    /// No keys, but the statistics that a column would have: for any comparison of an expression
    /// whose bounds do not follow from its columns', such as `finish - start > 60`.
    RANGES(new NoKeys());

    /// Together, these are a text index.
    public static final List<IndexKind> TEXT = List.of(WORDS, IDENTIFIERS, SUBSTRINGS);

    @SuppressWarnings("ImmutableEnumChecker") // It has no state.
    final KeyScheme scheme;

    IndexKind(KeyScheme scheme) {
        this.scheme = scheme;
    }

    /// Whether values of this type can have such an index.
    public boolean takes(DataType type) {
        if (this == RANGES) {
            return type.kind() == Kind.STRING
                    || type.lane() == Lane.LONG
                    || type.lane() == Lane.DOUBLE
                    || type.lane() == Lane.WIDE;
        }
        DataType item = type.kind() == Kind.ARRAY ? type.element() : type;
        return this == VALUES
                ? item.elements().isEmpty()
                : item.kind() == Kind.STRING || item.kind() == Kind.FIXED_STRING;
    }

    /// Whether such an index can ever deny that a granule holds this text. See [Probe#mayContain].
    public boolean helpsFind(byte[] text, boolean startsToken, boolean endsToken) {
        return !scheme.ofText(text, startsToken, endsToken).isEmpty();
    }
}
