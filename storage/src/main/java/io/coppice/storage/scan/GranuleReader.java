package io.coppice.storage.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.encoding.Block;
import io.coppice.storage.part.PathReads;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Reads a scan's morsels, for one thread.
///
/// The filter that drops rows most cheaply runs first, by what the earlier granules showed. Each
/// later filter, and at last the output, reads its columns only if rows are left, and decodes only
/// those rows.
public final class GranuleReader {

    private final ScanReport report;
    private final @Nullable ScanTrace trace;
    private final @Nullable Recall recall;
    private final Prefetch prefetch;
    private final TableSchema schema;
    private final List<RowFilter> filters = new ArrayList<>();
    private final @Nullable Contenders contenders;
    private int granulesSeen;

    GranuleReader(ScanReport report, @Nullable Recall recall, Prefetch prefetch) {
        this.prefetch = prefetch;
        this.recall = recall;
        this.report = report;
        this.trace = report.trace();
        this.contenders = Contenders.of(report.request());
        this.schema = report.request().table().schema();
        for (int i = 0; i < report.filters().size(); i++) {
            RowFilter filter = new RowFilter(report.filters().get(i), i);
            if (filters.isEmpty() || !filters.getLast().absorb(filter)) {
                filters.add(filter);
            }
        }
    }

    /// The morsel's matching rows, in arrays from `scratch`, or `null` if it has none.
    public @Nullable Batch read(Morsel morsel, Scratch scratch) {
        if (granulesSeen < 4 || granulesSeen % 32 == 0) {
            filters.removeIf(RowFilter::isUselessHint);
            filters.sort(Comparator.comparingDouble(RowFilter::rank));
        }
        granulesSeen++;
        Granule granule = new Granule(morsel, scratch);
        long dropping = 0;
        for (RowFilter filter : filters) {
            if ((morsel.undecided() & filter.bit) != 0) {
                int before = granule.count;
                granule.apply(filter);
                dropping |= granule.count < before ? filter.bit : 0;
                if (granule.count == 0) {
                    filter.report.emptiedGranules.incrementAndGet();
                    if (recall != null) {
                        recall.noteEmpty(morsel, report.filters().indexOf(filter.report), dropping);
                    }
                    report.vainGranules.addAndGet(granule.blocks.isEmpty() ? 0 : 1);
                    if (trace != null && !granule.blocks.isEmpty()) {
                        trace.markVain(morsel, report.filters().indexOf(filter.report));
                    }
                    return null;
                }
            }
        }
        if (contenders != null) {
            granule.keep(contenders);
            if (granule.count == 0) {
                return null;
            }
        }
        if (granule.cold) {
            prefetch.needsOutput(morsel);
        }
        List<Vector> columns = new ArrayList<>();
        for (Column column : report.request().output()) {
            columns.add(granule.column(column));
        }
        return new Batch(columns, granule.count);
    }

    /// One granule, as its rows are narrowed down.
    private final class Granule {
        final Map<Integer, Block> blocks = new HashMap<>();
        final boolean cold;
        int count;
        private final Morsel morsel;
        private final Scratch scratch;
        // The surviving rows as a bitmap, unless all survive, and as a list, once one is needed.
        private long @Nullable [] selected;
        private int @Nullable [] positions;
        private final Map<Integer, Vector> whollyDecoded = new HashMap<>();

        Granule(Morsel morsel, Scratch scratch) {
            this.morsel = morsel;
            this.scratch = scratch;
            this.count = morsel.rows();
            this.cold = prefetch.begin(morsel);
            if (morsel.hasMarks()) {
                selected =
                        morsel.part()
                                .hidden()
                                .live(
                                        morsel.part().file().firstRow(morsel.granule()),
                                        count,
                                        scratch);
                count = Bits.count(selected, count);
            }
        }

        void apply(RowFilter filter) {
            int rows = morsel.rows();
            long[] passed;
            if (filter.testsBlock(count, rows) && isStored(filter.columns.getFirst())) {
                passed =
                        block(filter.columns.getFirst())
                                .select(requireNonNull(filter.rangeTest), scratch);
                if (selected != null) {
                    Bits.and(passed, selected, rows);
                }
            } else if (filter.isOverText()
                    && isStored(filter.columns.getFirst())
                    && count > rows / RowFilter.FEW_ROWS
                    && !whollyDecoded.containsKey(filter.columns.getFirst().id())) {
                passed = applyToText(filter);
            } else {
                passed = evaluate(filter);
            }
            int left = Bits.count(passed, rows);
            filter.observe(count, left);
            if (left < count) {
                selected = passed;
                positions = null;
                count = left;
            }
        }

        void keep(Contenders best) {
            long[] passed = best.among(index -> column(best.columns.get(index)), count, scratch);
            int left = passed == null ? count : Bits.count(passed, count);
            if (passed != null && left <= count / 2) {
                int[] evaluated = positions();
                selected = evaluated == null ? passed : spread(passed, evaluated, count);
                positions = null;
                count = left;
            }
        }

        private long[] evaluate(RowFilter filter) {
            long[] passed =
                    filter.evaluate(index -> column(filter.columns.get(index)), count, scratch);
            int[] evaluated = positions();
            return evaluated == null ? passed : spread(passed, evaluated, count);
        }

        /// The rows that are in the part's dictionary are filtered as codes, and the others on
        /// their encoded bytes if the filter allows.
        private long[] applyToText(RowFilter filter) {
            int rows = morsel.rows();
            Block block = block(filter.columns.getFirst());
            long[] shared = block.sharedRows(scratch);
            long[] passed = filter.textTest == null ? null : block.select(filter.textTest, scratch);
            if (shared == null && passed == null) {
                return evaluate(filter);
            }
            if (shared != null) {
                passed =
                        passed != null
                                ? passed
                                : evaluate(filter, block, Bits.not(shared, rows, scratch));
                Bits.andNot(passed, shared, rows);
                Bits.or(passed, evaluate(filter, block, shared), rows);
            }
            if (selected != null) {
                Bits.and(requireNonNull(passed), selected, rows);
            }
            return requireNonNull(passed);
        }

        /// Runs a filter on those surviving rows of its one column that are in `among`.
        private long[] evaluate(RowFilter filter, Block block, long[] among) {
            int rows = morsel.rows();
            long[] wanted = requireNonNull(Bits.both(among, selected, rows, scratch));
            int[] picked = scratch.ints(rows + Long.SIZE);
            int found = Bits.positions(wanted, rows, picked);
            return found == 0
                    ? scratch.clearBits(rows)
                    : spread(
                            filter.evaluate(
                                    _ -> block.decode(picked, found, scratch), found, scratch),
                            picked,
                            found);
        }

        /// Turns a bitmap over some rows into one over the granule.
        private long[] spread(long[] passed, int[] evaluated, int size) {
            long[] bits = scratch.clearBits(morsel.rows());
            int[] kept = scratch.ints(size);
            for (int i = 0, left = Bits.positions(passed, size, kept); i < left; i++) {
                Bits.set(bits, evaluated[kept[i]]);
            }
            return bits;
        }

        private int @Nullable [] positions() {
            if (positions == null && selected != null) {
                positions = scratch.ints(count + Long.SIZE);
                Bits.positions(selected, morsel.rows(), positions);
            }
            return positions;
        }

        /// A column's values in the surviving rows.
        Vector column(Column column) {
            int[] rows = positions();
            Vector whole = !isStored(column) ? virtual(column) : whollyDecoded.get(column.id());
            if (whole != null) {
                return rows == null ? whole : whole.gather(rows, count, scratch);
            }
            Vector decoded =
                    block(column)
                            .decode(
                                    report.request()
                                            .streams()
                                            .getOrDefault(column.id(), StreamSet.ALL),
                                    rows,
                                    count,
                                    scratch);
            if (rows == null) {
                whollyDecoded.put(column.id(), decoded);
            }
            return decoded;
        }

        private boolean isStored(Column column) {
            return column.id() >= 0 && morsel.part().file().backfill(column.id(), schema) == null;
        }

        private Vector virtual(Column column) {
            if (column.id() >= 0) {
                return Vectors.repeat(
                        requireNonNull(schema.backfill().get(column.id())).value(),
                        morsel.rows(),
                        scratch);
            }
            if (column.equals(TableSchema.PART)) {
                return new ConstantVector(
                        Literal.of(morsel.part().entry().name()).value(), morsel.rows());
            }
            long first = morsel.part().file().firstRow(morsel.granule());
            long[] offsets = scratch.longs(morsel.rows());
            for (int i = 0; i < morsel.rows(); i++) {
                offsets[i] = first + i;
            }
            if (column.equals(TableSchema.ROW_NUMBER)) {
                morsel.part().toNumbers(offsets, morsel.rows());
            }
            return new LongVector(offsets, morsel.rows());
        }

        private Block block(Column column) {
            Block block = blocks.get(column.id());
            if (block == null) {
                if (blocks.isEmpty()) {
                    report.read(morsel.part());
                    report.readGranules.incrementAndGet();
                    report.readRows.addAndGet(morsel.rows());
                    if (trace != null) {
                        trace.markRead(morsel);
                    }
                }
                block =
                        morsel.part()
                                .file()
                                .column(column.id())
                                .block(
                                        morsel.granule(),
                                        morsel.rows(),
                                        report.readBytes::addAndGet,
                                        cold
                                                ? prefetch.pathReads(morsel, column)
                                                : PathReads.UNHEARD,
                                        scratch);
                blocks.put(column.id(), block);
            }
            return block;
        }
    }
}
