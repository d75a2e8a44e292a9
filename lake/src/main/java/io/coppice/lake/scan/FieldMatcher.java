package io.coppice.lake.scan;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import io.coppice.formats.parquet.ParquetField;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.IcebergErrors;
import io.coppice.lake.metadata.IcebergField;
import io.coppice.lake.metadata.SingleValues;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds a table's fields in one file, by the rules of Iceberg's column projection: the partition's
/// value, the field with the same id, the name mapping, the initial default, and else NULL.
///
/// @param file what messages call the file
/// @param mappedNames by id, what a field is called where it has no id
record FieldMatcher(String file, ContentFile entry, Map<Integer, Set<String>> mappedNames) {
    /// Hidden columns, with ids that no table may use.
    static final IcebergField PATH =
            IcebergField.reserved(Integer.MAX_VALUE - 1, "_path", "string");

    static final IcebergField FILE = IcebergField.reserved(Integer.MAX_VALUE, "_file", "string");

    /// A field's value, if it is known without opening the file.
    Projection.@Nullable Member known(IcebergField field) {
        if (field.id() == PATH.id() || field.id() == FILE.id()) {
            return constant(
                    field,
                    () ->
                            Literal.of(
                                            field.id() == PATH.id()
                                                    ? file
                                                    : file.substring(file.lastIndexOf('/') + 1))
                                    .value());
        }
        int place =
                entry.content() == ContentFile.Content.DATA
                        ? entry.partition().identityOf(field.id())
                        : -1;
        return place < 0
                ? null
                : constant(
                        field,
                        () ->
                                SingleValues.vector(
                                        field.type(),
                                        entry.partition().values().get(place).orElse(null)));
    }

    Projection.Member member(IcebergField field, List<ParquetField> stored) {
        Projection.Member known = known(field);
        if (known != null) {
            return known;
        }
        for (int place = 0; place < stored.size(); place++) {
            ParquetField candidate = stored.get(place);
            if (candidate.id() != null
                    ? candidate.id() == field.id()
                    : mappedNames.getOrDefault(field.id(), Set.of()).contains(candidate.name())) {
                return candidate.type().kind() == Kind.NOTHING
                        ? constant(field, () -> SingleValues.vector(field.type(), null))
                        : new Projection.Stored(field.type(), place, projection(field, candidate));
            }
        }
        if (mappedNames.isEmpty()
                && stored.stream().allMatch(candidate -> candidate.id() == null)) {
            throw IcebergErrors.invalid(
                    file,
                    "its columns have no field ids, and the table has no property schema.name-mapping.default");
        }
        if (entry.content() != ContentFile.Content.DATA) {
            throw invalid(field, "it is missing");
        }
        return constant(field, () -> SingleValues.initial(field));
    }

    private Projection.Member constant(IcebergField field, Supplier<Vector> value) {
        try {
            return new Projection.Constant(field.type(), value.get());
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException failure) {
            throw invalid(field, String.valueOf(failure.getMessage()));
        }
    }

    private Projection projection(IcebergField field, ParquetField stored) {
        Projection value =
                field.children().isEmpty()
                        ? promotion(field, stored.type())
                        : nested(field, stored);
        return stored.type().nullable() && !field.type().nullable()
                ? new Projection.Required(
                        value, () -> invalid(field, "it is required, and holds NULL"))
                : value;
    }

    private Projection nested(IcebergField field, ParquetField stored) {
        List<IcebergField> children = field.children();
        boolean isEntry = field.declared().equals(IcebergField.ENTRY);
        if (field.type().lane() != stored.type().lane()
                || (isEntry && stored.children().size() != 2)) {
            throw mismatch(field, stored.type());
        }
        if (field.type().lane() == Lane.LIST) {
            return new Projection.Elements(
                    children.getFirst().type(),
                    projection(children.getFirst(), stored.children().getFirst()));
        }
        return new Projection.Struct(
                IntStream.range(0, children.size())
                        .mapToObj(i ->
                                isEntry
                                        ? new Projection.Stored(
                                                children.get(i).type(),
                                                i,
                                                projection(
                                                        children.get(i), stored.children().get(i)))
                                        : member(children.get(i), stored.children()))
                        .toList());
    }

    private Projection promotion(IcebergField field, DataType from) {
        DataType to = field.type();
        if (from.isDecimal()
                && to.isDecimal()
                && from.scale() == to.scale()
                && from.precision() <= to.precision()) {
            return from.lane() == to.lane()
                    ? new Projection.Same()
                    : new Projection.Promoted(
                            to,
                            (values, scratch) ->
                                    WideVector.ofLongs(
                                            values.longs(scratch), values.size(), scratch));
        }
        if (to.isDateTime() && (from.isDate() || from.isDateTime())) {
            long stored = SingleValues.ticksADay(from);
            long wanted = SingleValues.ticksADay(to);
            return stored == wanted
                    ? new Projection.Same()
                    : new Projection.Promoted(
                            to,
                            (values, scratch) ->
                                    rescaled(
                                            field,
                                            values,
                                            Math.max(1, wanted / stored),
                                            Math.max(1, stored / wanted),
                                            scratch));
        }
        if (to.kind() == Kind.UUID && from.kind() == Kind.STRING) {
            return new Projection.Promoted(
                    to, (values, scratch) -> uuids(field, values.asBytes(scratch), scratch));
        }
        boolean counts = from.isInteger() && to.isInteger() && from.kind() != Kind.BOOL;
        boolean holds =
                (from.kind() == to.kind() && !from.isDecimal())
                        || (counts && from.bits() < to.bits())
                        || (from.isFloat() && to.kind() == Kind.FLOAT64);
        if (!holds) {
            throw mismatch(field, from);
        }
        return new Projection.Same();
    }

    private Vector rescaled(
            IcebergField field, Vector values, long factor, long divisor, Scratch scratch) {
        long[] stored = values.longs(scratch);
        long[] ticks = scratch.longs(values.size());
        try {
            for (int row = 0; row < values.size(); row++) {
                ticks[row] =
                        values.isNull(row)
                                ? 0
                                : Math.floorDiv(Math.multiplyExact(stored[row], factor), divisor);
            }
        } catch (ArithmeticException _) {
            throw invalid(field, "a value is out of the range of " + field.declared());
        }
        return new LongVector(ticks, values.size());
    }

    /// Some writers store a UUID as 16 bytes, without saying what they are.
    private Vector uuids(IcebergField field, BytesVector values, Scratch scratch) {
        VectorBuilder out = new VectorBuilder(DataType.UUID, values.size(), scratch);
        ByteBuffer bytes = ByteBuffer.wrap(values.bytes());
        for (int row = 0; row < values.size(); row++) {
            if (values.isNull(row)) {
                out.appendZero();
            } else if (values.length(row) == 16) {
                out.appendWide(
                        bytes.getLong(values.offsets()[row]),
                        bytes.getLong(values.offsets()[row] + 8));
            } else {
                throw mismatch(field, DataType.STRING);
            }
        }
        return out.build();
    }

    private CoppiceException mismatch(IcebergField field, DataType stored) {
        return invalid(
                field, "the file holds " + stored.bare() + ", and the table " + field.declared());
    }

    private CoppiceException invalid(IcebergField field, String problem) {
        return IcebergErrors.invalid(file, "column " + field.name() + ": " + problem);
    }
}
