package io.coppice.storage.upkeep;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartSummary;
import io.coppice.storage.part.PartWriter;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.projection.ProjectionPart;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.spill.ExternalSort;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Builds one projection beside one part, a granule at a time. The caller keeps the part's file
/// alive during each step, and may let go of it in between.
public final class ProjectionBuild implements AutoCloseable {
    /// What a build holds in memory, of rows to sort or of groups.
    private static final long HELD_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 16);

    // A stretch ends once it is this long, in granules and as a share of its part, and has so many
    // rows for each group.
    private static final int STRETCH_GRANULES = 32;
    private static final int MOST_STRETCHES = 32;
    private static final int ROWS_FOR_A_GROUP = 64;

    // A projection is small if its part has so many rows for each of its own, and one for so many
    // of its bytes before encoding.
    private static final int ROWS_FOR_A_SMALL_ROW = 32;
    private static final int SMALL_BYTES_FOR_A_ROW = 2;

    private final Store store;
    private final DiskPart part;
    private final Projection projection;
    private final TableSchema schema;
    private final TableScan scan;
    private final GranuleReader reader;
    private final Evaluator evaluator;
    private final List<SortOrder> orders;
    private final Scratch scratch = new Scratch();
    private final Path draft;
    private final PartWriter writer;
    private final @Nullable ExternalSort sort;
    private @Nullable StretchGroups groups;
    private long writtenBytes;

    public ProjectionBuild(Store store, TableVersion table, DiskPart part, Projection projection) {
        this.store = store;
        this.part = part;
        this.projection = projection;
        schema = projection.schema(table.schema().granularity());
        List<Column> columns =
                projection.inputs().stream()
                        .flatMap(input -> input.columns().stream())
                        .distinct()
                        .toList();
        // An older snapshot still sees the rows that are marked now.
        scan =
                new TableScan(
                        ScanRequest.of(
                                table.withParts(List.of(part.withoutMarks())), columns, List.of()));
        reader = scan.newReader();
        evaluator = new Evaluator(projection.inputs(), columns);
        orders = projection.keys().stream().map(key -> SortOrder.ascending(key.type())).toList();
        sort =
                projection.isGrouped()
                        ? null
                        : new ExternalSort(
                                store,
                                orders,
                                schema.types(),
                                MemoryBudget.UNLIMITED,
                                HELD_BYTES,
                                Tasks.SERIAL);
        draft = part.sideFiles().newDraft();
        writer =
                new PartWriter(
                        store.disk(),
                        draft,
                        schema,
                        ProjectionPart.label(part, projection, table.schema()),
                        Tasks.SERIAL);
    }

    /// Does the next piece of work, and tells whether there is more.
    public boolean step() {
        Morsel morsel = part.noticingDamage(() -> Optional.ofNullable(scan.next())).orElse(null);
        if (morsel == null) {
            if (sort != null) {
                sort.finish(writer::append);
            }
            PartSummary _ = writer.finish();
            part.sideFiles().publish(draft, projection.fileName());
            return false;
        }
        scratch.release(0);
        Batch rows = requireNonNull(reader.read(morsel, scratch));
        Batch made;
        try {
            made = evaluator.evaluate(rows, scratch);
            made = sort != null ? made : group(made, part.file().firstRow(morsel.granule() + 1));
        } catch (CoppiceException failure) {
            if (FileErrors.isDamage(failure)) {
                throw failure;
            }
            // A query may guard the expression, and never meet the row that it fails on.
            return decline();
        }
        if (made != null && sort != null) {
            sort.add(made);
        } else if (made != null) {
            writtenBytes += made.byteSize();
            writer.appendOrdered(
                    made,
                    orders.isEmpty()
                            ? new int[1]
                            : Sorter.sort(
                                    orders,
                                    made.columns().subList(0, orders.size()),
                                    made.rows(),
                                    Scratch.HEAP),
                    0,
                    made.rows(),
                    true);
        }
        return isOutgrown() ? decline() : true;
    }

    /// Adds rows to the present stretch, and gives its groups if it ends with them.
    private @Nullable Batch group(Batch inputs, long end) {
        StretchGroups stretch = groups != null ? groups : new StretchGroups(projection);
        stretch.add(inputs, scratch);
        long total = part.entry().rows();
        boolean ends =
                end == total
                        || stretch.byteSize() > HELD_BYTES
                        || (stretch.rows()
                                        >= Math.max(
                                                (long) STRETCH_GRANULES * schema.granularity(),
                                                total / MOST_STRETCHES)
                                && stretch.rows() >= (long) ROWS_FOR_A_GROUP * stretch.size());
        groups = ends ? null : stretch;
        return ends ? stretch.finish(end) : null;
    }

    private boolean isOutgrown() {
        long rows = part.entry().rows();
        return projection.form() == Projection.Form.GROUPED_IF_SMALL
                && (writer.rows() + (groups == null ? 0 : groups.size())
                                > rows / ROWS_FOR_A_SMALL_ROW
                        || writtenBytes > rows * SMALL_BYTES_FOR_A_ROW);
    }

    /// Leaves the file that keeps the part from being tried again.
    private boolean decline() {
        Path note = part.sideFiles().newDraft();
        try (FileAppender header = new FileAppender(store.disk(), note, FileKind.PART)) {
            header.finish(true);
        }
        part.sideFiles().publish(note, projection.fileName());
        return false;
    }

    @Override
    public void close() {
        try (writer) {
            if (sort != null) {
                sort.close();
            }
        }
    }
}
