package io.coppice.engine.buffer;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The types of held rows, and the ways to put such rows together. Many threads may use it.
public final class HeldColumns {
    // Fewer rows than this are cheaper to flatten than their dictionaries are to pool.
    private static final int FEWEST_POOLED_ROWS = 1 << 12;
    private static final long MOST_POOLED_BYTES = 32 << 20;
    private static final long COLUMN_OVERHEAD_BYTES = 128;

    private final List<DataType> types;
    private final List<DictionaryPool> pools;

    private HeldColumns(List<DataType> types, List<DictionaryPool> pools) {
        this.types = types;
        this.pools = pools;
    }

    public static HeldColumns of(List<DataType> types, QueryContext context) {
        long strings = types.stream().filter(type -> type.lane() == Lane.BYTES).count();
        long share = Math.min(MOST_POOLED_BYTES, context.freeMemory() / 16 / Math.max(1, strings));
        return new HeldColumns(types, types.stream().map(_ -> new DictionaryPool(share)).toList());
    }

    /// The first of these columns, and then some others.
    public HeldColumns firstAnd(int count, HeldColumns others) {
        return new HeldColumns(
                Plans.concat(types.subList(0, count), others.types),
                Plans.concat(pools.subList(0, count), others.pools));
    }

    public List<DataType> types() {
        return types;
    }

    ColumnBuffer newBuffer(int column, int capacity, Scratch scratch) {
        return new ColumnBuffer(
                types.get(column),
                capacity < FEWEST_POOLED_ROWS ? null : pools.get(column),
                capacity,
                scratch);
    }

    /// All rows of some pieces, as one batch.
    public Batch join(List<? extends RowPiece> pieces, Scratch scratch) {
        return join(pieces, 0, types.size(), scratch);
    }

    /// The same for the columns from `from` up to `to`.
    public Batch join(List<? extends RowPiece> pieces, int from, int to, Scratch scratch) {
        List<RowPiece.InMemory> loaded = new ArrayList<>(pieces.size());
        for (RowPiece piece : pieces) {
            loaded.add(piece.load(scratch));
        }
        int rows = Math.toIntExact(RowPiece.rows(loaded));
        List<Vector> columns = new ArrayList<>(to - from);
        for (int column = from; column < to; column++) {
            columns.add(joinColumn(loaded, column, rows, scratch));
        }
        return new Batch(columns, rows);
    }

    private Vector joinColumn(
            List<RowPiece.InMemory> pieces, int column, int rows, Scratch scratch) {
        ColumnBuffer buffer = newBuffer(column, rows, scratch);
        long flatBytes = 0;
        int flatRows = 0;
        for (int i = 0; types.get(column).lane() == Lane.BYTES && i < pieces.size(); i++) {
            RowPiece.InMemory piece = pieces.get(i);
            if (piece.batch().column(column) instanceof BytesVector strings) {
                flatBytes +=
                        strings.offsets()[piece.from() + piece.rows()]
                                - strings.offsets()[piece.from()];
                flatRows += piece.rows();
            }
        }
        // A few flat strings among coded ones get codes too.
        boolean codes = flatRows > 0 && flatRows < rows / 4 && rows >= FEWEST_POOLED_ROWS;
        if (flatBytes > 0 && !codes) {
            buffer.expectBytes(flatBytes);
        }
        for (RowPiece.InMemory piece : pieces) {
            Vector values = piece.batch().column(column);
            Vector coded =
                    codes && values instanceof BytesVector
                            ? pools.get(column)
                                    .coded(
                                            values.slice(piece.from(), piece.rows(), scratch),
                                            scratch)
                            : null;
            buffer.append(
                    coded == null ? values : coded,
                    coded == null ? piece.from() : 0,
                    piece.rows(),
                    scratch);
        }
        return buffer.build();
    }

    /// A batch in arrays from `lease`, with each column flat or strings of a shared dictionary.
    ///
    /// @param order its rows in another order, or `null`
    public RowPiece.InMemory copy(
            Batch batch, int @Nullable [] order, Scratch lease, Scratch scratch) {
        int rows = batch.rows();
        List<Vector> columns = new ArrayList<>(types.size());
        for (int i = 0; i < types.size(); i++) {
            int mark = scratch.mark();
            Vector column =
                    types.get(i).lane() == Lane.BYTES
                            ? codedOrFlat(batch.column(i), scratch)
                            : batch.column(i).flat(scratch);
            if (order != null
                    && types.get(i).lane() != Lane.LIST
                    && types.get(i).lane() != Lane.TUPLE) {
                columns.add(column.gather(order, rows, lease));
                if (columns.getLast() instanceof BytesVector strings) {
                    byte[] _ = strings.bytes();
                }
            } else {
                ColumnBuffer buffer = newBuffer(i, rows, lease);
                buffer.append(
                        order == null ? column : column.gather(order, rows, scratch),
                        0,
                        rows,
                        scratch);
                columns.add(buffer.build());
            }
            scratch.release(mark);
        }
        return new RowPiece.InMemory(
                new Batch(columns, rows),
                0,
                rows,
                lease.heldBytes() + COLUMN_OVERHEAD_BYTES * (types.size() + 1),
                lease);
    }

    static Vector codedOrFlat(Vector strings, Scratch scratch) {
        return switch (strings) {
            case DictionaryVector coded when coded.shared() -> coded;
            case ConstantVector constant ->
                    new DictionaryVector(
                            constant.value().copy(),
                            true,
                            Vectors.zeros(strings.size(), scratch),
                            strings.size(),
                            null);
            default -> strings.flat(scratch);
        };
    }
}
