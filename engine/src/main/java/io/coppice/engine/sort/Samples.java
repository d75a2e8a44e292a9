package io.coppice.engine.sort;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.buffer.RowPiece;
import java.util.List;
import java.util.SplittableRandom;

/// Rows picked evenly from held pieces.
final class Samples {
    private static final int MOST_PIECES = 1024;
    private static final int MOST_PIECES_ON_DISK = 64;

    private Samples() {}

    /// The first columns of about `size` rows. The same rows give the same sample.
    static Batch of(List<RowPiece> pieces, List<DataType> types, int size) {
        long rows = RowPiece.rows(pieces);
        int stops =
                Math.min(
                        size,
                        pieces.stream().anyMatch(piece -> piece instanceof RowPiece.OnDisk)
                                ? MOST_PIECES_ON_DISK
                                : MOST_PIECES);
        SplittableRandom random = new SplittableRandom(rows);
        BatchBuilder sample = new BatchBuilder(types, size);
        Scratch scratch = new Scratch();
        long passed = 0;
        long stop = 0;
        for (RowPiece piece : pieces) {
            passed += piece.rows();
            long reached = (passed * stops + rows / 2) / rows;
            if (reached > stop) {
                RowPiece.InMemory held = piece.load(scratch);
                int[] picked =
                        random.ints(
                                        (reached - stop) * (size / stops),
                                        held.from(),
                                        held.from() + held.rows())
                                .toArray();
                sample.append(
                        new Batch(
                                        held.batch().columns().subList(0, types.size()),
                                        held.batch().rows())
                                .gather(picked, picked.length, scratch),
                        scratch);
                scratch.release(0);
                stop = reached;
            }
        }
        return sample.build();
    }
}
