package io.coppice.storage.upkeep;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.index.IndexWriter;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Optional;

/// Builds one index beside one part, a granule at a time. The caller keeps the part's file alive
/// during each step, and may let go of it in between.
public final class IndexBuild implements AutoCloseable {
    private final TableScan scan;
    private final GranuleReader reader;
    private final Evaluator evaluator;
    private final IndexWriter writer;
    private final DiskPart part;
    private final Scratch scratch = new Scratch();

    public IndexBuild(Disk disk, TableVersion table, DiskPart part, PartIndex index) {
        this.part = part;
        List<Column> columns = List.copyOf(index.expression().columns());
        // An older snapshot still sees the rows that are marked now.
        scan =
                new TableScan(
                        ScanRequest.of(
                                table.withParts(List.of(part.withoutMarks())), columns, List.of()));
        reader = scan.newReader();
        evaluator = new Evaluator(List.of(index.expression()), columns);
        writer =
                new IndexWriter(
                        index,
                        part.indexOwner(),
                        table.granulesBefore(table.parts().size()),
                        disk,
                        part.sideFiles());
    }

    /// Does the next piece of work, and tells whether there is more.
    public boolean step() {
        Morsel morsel = part.noticingDamage(() -> Optional.ofNullable(scan.next())).orElse(null);
        if (morsel == null) {
            writer.finish();
            return false;
        }
        scratch.release(0);
        Batch rows = requireNonNull(reader.read(morsel, scratch));
        Vector values;
        try {
            values = evaluator.evaluate(rows, scratch).column(0);
        } catch (CoppiceException failure) {
            if (FileErrors.isDamage(failure)) {
                throw failure;
            }
            // A query may guard the expression, and never meet the row that it fails on.
            writer.skip();
            return true;
        }
        writer.add(values, scratch);
        return true;
    }

    @Override
    public void close() {
        writer.close();
    }
}
