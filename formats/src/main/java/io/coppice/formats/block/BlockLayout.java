package io.coppice.formats.block;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.RowBinaryTypes;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/// How a block of the Native format lies in bytes. Counts are LEB128, and other numbers
/// little-endian.
///
/// ```
/// info         only with a revision: numbered fields, and then a 0
/// columns      a count
/// rows         a count
/// each column  its name and its type as strings, a 0 from revision 54454 on, and, unless there
///              are no rows, the u64 1 for each LowCardinality in the type and then the values
/// ```
///
/// | type | values |
/// |---|---|
/// | plain ones | each as [RowBinaryTypes] has it |
/// | `Nothing`, `Tuple()` | a byte for each row |
/// | `Nullable` | a byte for each row, 1 for NULL, and then values for all rows |
/// | arrays, maps | the `u64` end of each row's elements, and then those |
/// | tuples | each field's values in turn |
/// | `LowCardinality` | `u64` flags with the codes' width, a `u64` count and the keys, a `u64` count and the codes. If it is `Nullable`, code 0 is NULL. |
/// | `Variant`, `Dynamic`, `JSON` | see [DynamicEncoder] |
///
/// @param revision of ClickHouse's protocol, or 0 for a file
/// @param dictionaries whether `LowCardinality` is written as such, and not as its plain type
/// @param zone of the times in documents that name none
/// @param jsonAsString whether `JSON` is written as text
public record BlockLayout(int revision, boolean dictionaries, ZoneId zone, boolean jsonAsString) {
    public static final BlockLayout FILE = new BlockLayout(0, true);

    static final long DICTIONARY_VERSION = 1;
    static final long SHARED_KEYS = 1 << 8;
    static final long OWN_KEYS = 1 << 9;
    static final long NEW_KEYS = 1 << 10;

    private static final int WITH_ZONES = 54337;
    private static final int WITH_DICTIONARIES = 54405;
    private static final int WITH_SERIALIZATION_KINDS = 54454;

    public BlockLayout(int revision, boolean dictionaries) {
        this(revision, dictionaries, ZoneOffset.UTC, false);
    }

    public static BlockLayout of(FormatSettings settings) {
        return new BlockLayout(
                settings.revision(),
                settings.writesDictionaries(),
                settings.zone(),
                settings.writesNativeJsonAsString());
    }

    boolean hasInfo() {
        return revision > 0;
    }

    boolean hasSerializationKinds() {
        return revision >= WITH_SERIALIZATION_KINDS;
    }

    /// The type under which a column's values are written.
    public DataType written(DataType type) {
        return known(RowBinaryTypes.declared(type.exported()));
    }

    private DataType known(DataType type) {
        DataType plain =
                type.bare()
                        .withElements(type.elements().stream().map(this::known).toList())
                        .withNullable(type.nullable());
        return (type.kind() == Kind.DATE_TIME && predates(WITH_ZONES)
                        ? plain.withZone(null)
                        : plain)
                .withLowCardinality(
                        type.lowCardinality()
                                && dictionaries
                                && !predates(WITH_DICTIONARIES)
                                && canBeKey(type));
    }

    private boolean predates(int feature) {
        return revision > 0 && revision < feature;
    }

    /// ClickHouse's clients know no dictionary of any other type.
    private static boolean canBeKey(DataType type) {
        return type.isAnyInteger()
                || type.isFloat()
                || type.isDate()
                || type.isAddress()
                || List.of(Kind.STRING, Kind.FIXED_STRING, Kind.DATE_TIME, Kind.UUID)
                        .contains(type.kind());
    }

    /// The bytes of each value of a plain type, or -1 for a string.
    public static int width(DataType type) {
        return switch (type.lane()) {
            case LONG, DOUBLE -> Math.max(1, RowBinaryTypes.width(type));
            case WIDE -> 2 * Long.BYTES;
            case BYTES ->
                    type.kind() == Kind.FIXED_STRING
                            ? type.fixedLength()
                            : type.isBigNumber() ? RowBinaryTypes.width(type) : -1;
            case LIST, TUPLE -> 1;
        };
    }
}
