package io.coppice.engine.buffer;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.spill.SpillFile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Some consecutive rows that an operator holds.
public sealed interface RowPiece {
    int rows();

    /// About what the rows take in memory.
    long bytes();

    /// The rows in memory, where they are already or in arrays from `scratch`.
    InMemory load(Scratch scratch);

    /// A stretch of a batch that many threads may read.
    ///
    /// @param lease what lent the batch's arrays, if this piece is all of it
    record InMemory(Batch batch, int from, int rows, long bytes, @Nullable Scratch lease)
            implements RowPiece {
        /// Gives the arrays back, after which neither this piece nor a part of it may be read.
        public void release() {
            if (lease != null) {
                lease.release(0);
            }
        }

        /// Some of its rows, counted from its first.
        public InMemory part(int first, int count) {
            return new InMemory(batch, from + first, count, bytes * count / rows, null);
        }

        @Override
        public InMemory load(Scratch scratch) {
            return this;
        }
    }

    record OnDisk(SpillFile file, SpillFile.Section section, int rows, long bytes)
            implements RowPiece {
        @Override
        public InMemory load(Scratch scratch) {
            return new InMemory(file.read(section, scratch).flat(scratch), 0, rows, bytes, null);
        }
    }

    static long rows(List<? extends RowPiece> pieces) {
        long rows = 0;
        for (RowPiece piece : pieces) {
            rows += piece.rows();
        }
        return rows;
    }

    static long bytes(List<? extends RowPiece> pieces) {
        long bytes = 0;
        for (RowPiece piece : pieces) {
            bytes += piece.bytes();
        }
        return bytes;
    }

    /// Consecutive pieces, in groups that each end when they have that many rows or bytes.
    static <P extends RowPiece> List<List<P>> grouped(
            List<P> pieces, int enoughRows, long enoughBytes) {
        List<List<P>> groups = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        for (int start = 0, end = 1; end <= pieces.size(); end++) {
            rows += pieces.get(end - 1).rows();
            bytes += pieces.get(end - 1).bytes();
            if (rows >= enoughRows || bytes >= enoughBytes || end == pieces.size()) {
                groups.add(new ArrayList<>(pieces.subList(start, end)));
                start = end;
                rows = 0;
                bytes = 0;
            }
        }
        return groups;
    }
}
