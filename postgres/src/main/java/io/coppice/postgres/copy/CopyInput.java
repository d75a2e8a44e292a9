package io.coppice.postgres.copy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.postgres.value.BinaryInput;
import io.coppice.postgres.value.ValueInput;
import io.coppice.postgres.wire.MessageSocket;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The rows of COPY FROM STDIN. One thread at a time cuts their fields, and all of the engine's
/// decode them.
public final class CopyInput implements SuppliedRows {
    /// The name of its format in the INSERT, which reads no such data.
    public static final String FORMAT = "COPY";

    private static final int PIECE_BYTES = 1 << 20;
    private static final int PIECE_FIELDS = 1 << 18;

    private final CopyData data;
    private final FieldCutter cutter;
    private final boolean binary;
    private final List<Field> columns;
    private final List<DataType> types;
    private final FunctionContext context;
    private long rows;
    private boolean ended;

    public CopyInput(
            MessageSocket wire,
            CopyOptions options,
            List<Field> columns,
            int mostRowBytes,
            FunctionContext context) {
        this.data = new CopyData(wire);
        this.binary = options.binary();
        this.cutter =
                binary
                        ? new BinaryCutter(data, columns.size(), mostRowBytes)
                        : new TextCutter(data, options, columns, mostRowBytes);
        this.columns = columns;
        this.types =
                columns.stream().map(column -> readAs(column.type()).withNullable(true)).toList();
        this.context = context;
    }

    /// What PostgreSQL has no text for is read as a string, and converted as in ClickHouse's
    /// dialect.
    private DataType readAs(DataType column) {
        if (column.holds(
                part ->
                        part.kind() == Kind.MAP
                                || part.isState()
                                || (part.kind() == Kind.TUPLE && !binary))) {
            return DataType.STRING;
        }
        return column.kind() != Kind.ARRAY
                ? column.bare()
                : DataType.array(
                        column.element().kind() == Kind.ARRAY
                                ? readAs(column.element())
                                : column.element().bare().withNullable(true));
    }

    @Override
    public List<DataType> types() {
        return types;
    }

    @Override
    public @Nullable Supplier<Batch> next(BitSet refusingNull) {
        Fields fields = new Fields();
        long before = rows;
        while (!ended
                && rows - before < Batch.ROWS
                && fields.count() < PIECE_FIELDS
                && fields.bytes().size() < PIECE_BYTES) {
            ended = !cutter.cutRow(fields);
            rows += ended ? 0 : 1;
        }
        return rows == before ? null : () -> decoded(fields, before, refusingNull);
    }

    private Batch decoded(Fields fields, long before, BitSet refusingNull) {
        int count = fields.count() / types.size();
        ValueInput[] inputs =
                types.stream()
                        .map(type ->
                                binary
                                        ? BinaryInput.of(type, context)
                                        : ValueInput.of(type, context))
                        .toArray(ValueInput[]::new);
        VectorBuilder[] values =
                types.stream()
                        .map(type -> new VectorBuilder(type, count))
                        .toArray(VectorBuilder[]::new);
        int field = 0;
        try {
            for (int row = 0; row < count; row++) {
                for (int column = 0; column < inputs.length; column++, field++) {
                    if (fields.isNull(field) && refusingNull.get(column)) {
                        throw new CoppiceException(
                                ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                                "The value is NULL, but the column is NOT NULL");
                    }
                    fields.decode(field, inputs[column], values[column]);
                }
            }
        } catch (CoppiceException refused) {
            throw new CoppiceException(
                    refused.code(),
                    "The data, row "
                            + (before + field / inputs.length + 1)
                            + ", column "
                            + columns.get(field % inputs.length).name()
                            + ": "
                            + refused.getMessage(),
                    refused);
        }
        return new Batch(Stream.of(values).map(VectorBuilder::build).toList(), count);
    }

    /// Passes over what the statement has not read.
    public void drain() {
        data.skipRest();
    }
}
