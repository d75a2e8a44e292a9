package io.coppice.server.tcp;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.formats.block.Block;
import io.coppice.formats.block.BlockReader;
import io.coppice.formats.input.RowConverter;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The rows of an INSERT that come as blocks. Only the empty block ends them, so an insert whose
/// client goes away or cancels fails, and stores nothing.
final class InsertedBlocks implements SuppliedRows {
    private final List<Field> fields;

    /// As a client knows them, so JSON and the like are strings.
    private final List<DataType> types;

    private final DataPackets packets;
    private final Replies replies;
    private final QueryContext query;
    private @Nullable Block block;

    /// For each of the fields, its column in the block.
    private List<Integer> places = List.of();

    private int taken;

    InsertedBlocks(List<Field> fields, DataPackets packets, Replies replies, QueryContext query) {
        this.fields = fields;
        this.packets = packets;
        this.replies = replies;
        this.query = query;
        types =
                fields.stream()
                        .map(field -> BlockReader.meant(field.type(), field.type()))
                        .toList();
    }

    @Override
    public List<DataType> types() {
        return types;
    }

    @Override
    public @Nullable Supplier<Batch> next(BitSet refusingNull) {
        while (block == null || taken == block.rows()) {
            DataPackets.Data data = packets.next(this::meant, query::checkAlive);
            if (data == null) {
                return null;
            }
            places = places(data.block().fields());
            block = data.block();
            taken = 0;
            replies.tookBlock();
        }
        Block whole = block;
        List<Integer> order = places;
        int from = taken;
        taken += whole.batchRows(from);
        return () -> converted(whole, order, whole.batch(order, from, Scratch.HEAP));
    }

    private DataType meant(Field stated) {
        return fields.stream()
                .filter(field -> field.name().equals(stated.name()))
                .findFirst()
                .map(field -> BlockReader.meant(stated.type(), field.type()))
                .orElse(stated.type());
    }

    private List<Integer> places(List<Field> given) {
        List<String> names = given.stream().map(Field::name).toList();
        List<Integer> found = fields.stream().map(field -> names.indexOf(field.name())).toList();
        if (found.contains(-1) || names.size() != fields.size()) {
            throw new CoppiceException(
                    ErrorCode.INCOMPATIBLE_COLUMNS,
                    "A block has the columns "
                            + names
                            + ", but the INSERT takes "
                            + fields.stream().map(Field::name).toList()
                            + ". Name the columns in the statement");
        }
        return found;
    }

    /// A client may send other types than it was told.
    private Batch converted(Block whole, List<Integer> order, Batch batch) {
        List<DataType> given = order.stream().map(i -> whole.fields().get(i).type()).toList();
        return given.equals(types)
                ? batch
                : new RowConverter(columns(given), columns(types), false, query.functions())
                        .convert(batch, Scratch.HEAP)
                        .batch();
    }

    private List<Column> columns(List<DataType> own) {
        return IntStream.range(0, own.size())
                .mapToObj(i -> new Column(i, fields.get(i).name(), own.get(i)))
                .toList();
    }
}
