package io.coppice.storage.merge;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.spill.SpillFile;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/// Where each row of a merge came from, so that marks made while it ran can follow their rows. It
/// is kept in a temporary file, which is read only if there are such marks.
final class Origins implements AutoCloseable {
    private final SpillFile file;
    private final Scratch scratch = new Scratch();

    Origins(Store store) {
        file =
                new SpillFile(
                        store.disk(),
                        store.newSpillPath(),
                        List.of(DataType.INT64, DataType.INT64));
    }

    /// Notes the next rows: each one's input, by its place in the merge, and its number there.
    void append(Vector inputs, Vector numbers) {
        file.append(new Batch(List.of(inputs, numbers), inputs.size()), scratch);
    }

    /// Stages marks on the outputs for those that the inputs have got in the transaction's base
    /// since they were read.
    void carryMarks(
            Transaction transaction,
            long tableId,
            List<? extends Part> inputs,
            List<DiskPart> outputs) {
        TableVersion now = transaction.base().table(tableId);
        RoaringBitmap[] fresh = new RoaringBitmap[inputs.size()];
        for (int i = 0; i < fresh.length; i++) {
            // An input that is gone fails the commit.
            Part current = now == null ? null : now.part(inputs.get(i).entry().id());
            fresh[i] =
                    current == null
                            ? new RoaringBitmap()
                            : RoaringBitmap.andNot(current.marked(), inputs.get(i).marked());
        }
        if (Arrays.stream(fresh).allMatch(RoaringBitmap::isEmpty)) {
            return;
        }
        BitSet[] dense = Arrays.stream(fresh).map(BitSetUtil::bitsetOf).toArray(BitSet[]::new);
        file.finish();
        Iterator<DiskPart> parts = outputs.iterator();
        long partId = 0;
        long partRows = 0;
        int offset = 0;
        Map<Long, RoaringBitmap> marks = new HashMap<>();
        for (Batch batch = file.next(scratch); batch != null; batch = file.next(scratch)) {
            long[] from = batch.column(0).longs(scratch);
            long[] numbers = batch.column(1).longs(scratch);
            for (int i = 0; i < batch.rows(); i++, offset++) {
                if (offset == partRows) {
                    PartEntry next = parts.next().entry();
                    partId = next.id();
                    partRows = next.rows();
                    offset = 0;
                }
                if (dense[(int) from[i]].get((int) numbers[i])) {
                    marks.computeIfAbsent(partId, _ -> new RoaringBitmap()).add(offset);
                }
            }
            scratch.release(0);
        }
        marks.forEach(
                (id, numbers) -> transaction.stage(new Change.MarkRows(tableId, id, numbers)));
    }

    @Override
    public void close() {
        file.close();
    }
}
