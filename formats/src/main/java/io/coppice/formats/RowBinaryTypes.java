package io.coppice.formats;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.stream.IntStream;

/// How types lie in the RowBinary formats.
///
/// | type | bytes |
/// |---|---|
/// | numbers, dates, times, enums, IPv4 | little-endian, of the type's [#width] |
/// | strings | a LEB128 length, then the bytes |
/// | FixedString | the bytes |
/// | UUID | the high half, then the low, each little-endian |
/// | IPv6 | 16, big-endian |
/// | `Nullable` | 1 for NULL, or 0 and the value |
/// | arrays, maps | a LEB128 count, then the elements |
/// | tuples | the fields |
/// | `Variant` | its type's number, or 255 for NULL, and then the value |
/// | `Dynamic` | its type in ClickHouse's binary encoding, and then the value |
/// | `JSON` | a LEB128 count, then each path as a string with its value, which is a `Dynamic` unless it is typed |
public final class RowBinaryTypes {
    private RowBinaryTypes() {}

    /// The bytes of a value in the long or the double lane.
    public static int width(DataType type) {
        return type.base().width();
    }

    /// The type that a header names. `json`, `jsonb`, `VARIANT` and aggregate states travel as
    /// strings, since ClickHouse lays out its own types of those names otherwise.
    public static DataType declared(DataType type) {
        return switch (type.kind()) {
            case JSON, JSONB, SEMI_STRUCTURED, AGGREGATE_FUNCTION ->
                    DataType.STRING.withNullable(type.nullable());
            case ARRAY, MAP, TUPLE ->
                    type.withElements(
                            type.elements().stream().map(RowBinaryTypes::declared).toList());
            default -> type;
        };
    }

    /// The type of a flat vector, with `Nullable` only around the arrays, maps and tuples of which
    /// one is NULL. ClickHouse's clients do not know such types, and so meet them only where
    /// nothing else would be true.
    public static DataType narrowed(DataType type, Vector values) {
        List<Vector> inner =
                switch (values) {
                    case ListVector list -> List.of(list.elements());
                    case TupleVector tuple -> tuple.fields();
                    default -> List.of();
                };
        return !type.isComposite()
                ? type
                : type.withNullable(type.nullable() && values.nullCount() > 0)
                        .withElements(
                                IntStream.range(0, inner.size())
                                        .mapToObj(
                                                i -> narrowed(type.elements().get(i), inner.get(i)))
                                        .toList());
    }
}
