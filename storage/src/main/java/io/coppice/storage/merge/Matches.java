package io.coppice.storage.merge;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.part.Part;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/// The rows of a table that meet a condition, by part. Finding them skips as any scan does, and
/// reads nothing of a part or a granule that matches wholly.
public final class Matches {
    private final TableVersion table;
    private final Map<Long, RoaringBitmap> byPart = new TreeMap<>();

    public Matches(TableVersion table) {
        this.table = table;
    }

    public static Matches find(
            TableVersion table, List<Expression> conjuncts, Runnable checkCancelled) {
        Matches matches = new Matches(table);
        TableScan scan =
                new TableScan(ScanRequest.of(table, List.of(TableSchema.ROW_NUMBER), conjuncts));
        GranuleReader reader = scan.newReader();
        Scratch scratch = new Scratch();
        for (Morsel morsel = scan.next(); morsel != null; morsel = scan.next()) {
            checkCancelled.run();
            matches.read(reader, morsel, scratch);
            scratch.release(0);
        }
        return matches;
    }

    /// Adds a morsel's matches. Its scan's output is the row number. Several threads may call this.
    public void read(GranuleReader reader, Morsel morsel, Scratch scratch) {
        Batch batch = reader.read(morsel, scratch);
        if (batch != null) {
            long[] wide = batch.column(0).longs(scratch);
            int[] numbers = scratch.ints(batch.rows());
            for (int i = 0; i < batch.rows(); i++) {
                numbers[i] = (int) wide[i];
            }
            synchronized (this) {
                byPart.computeIfAbsent(morsel.part().entry().id(), _ -> new RoaringBitmap())
                        .addN(numbers, 0, batch.rows());
            }
        }
    }

    /// Adds one row, and says whether it is new.
    public boolean add(Part part, int number) {
        return byPart.computeIfAbsent(part.entry().id(), _ -> new RoaringBitmap())
                .checkedAdd(number);
    }

    public long rows() {
        return byPart.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    }

    /// The parts with a match, whole.
    public List<Part> parts() {
        return byPart.keySet().stream().map(id -> requireNonNull(table.part(id))).toList();
    }

    public RoaringBitmap of(Part part) {
        return requireNonNull(byPart.get(part.entry().id()));
    }

    /// The table with only these rows.
    public TableVersion asTable() {
        return table.withParts(parts().stream().map(part -> part.keepingOnly(of(part))).toList());
    }

    /// Stages the deletion of these rows. A part that has no others goes at once.
    public void mark(Transaction transaction) {
        for (Part part : parts()) {
            RoaringBitmap numbers = of(part);
            if (numbers.getLongCardinality() == part.liveRows()) {
                transaction.remove(table.id(), part);
            } else {
                numbers.runOptimize();
                transaction.stage(new Change.MarkRows(table.id(), part.entry().id(), numbers));
            }
        }
    }
}
