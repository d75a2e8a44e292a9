package io.coppice.capture.mirror;

import io.coppice.capture.change.Changes;
import io.coppice.capture.change.Images;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/// Applies changes to the stored tables of one followed table, a batch at a time.
///
/// An update or a delete ends a version. If the same batch began that version, it goes straight to
/// the history. The others are looked up together, marked as deleted, and appended to the history.
/// So a hot row costs one lookup a batch.
public final class Mirror {
    private final FollowedTable.Stored stored;
    private final RowKeys keys;
    private final VersionRows current;
    private final VersionRows ended;
    private final int width;
    private final List<RowKeys.Recipe> recipes = new ArrayList<>();
    private int[] pending = new int[16];

    public Mirror(FollowedTable table) {
        stored = table.stored();
        keys = new RowKeys(table.source(), stored.layout());
        current = new VersionRows(stored.layout());
        ended = new VersionRows(stored.layout());
        width = stored.layout().live().size();
    }

    /// Notes that a change is one of this table's.
    public void add(int change, SourceTable.Leaf leaf) {
        if (recipes.size() == pending.length) {
            pending = Arrays.copyOf(pending, 2 * pending.length);
        }
        pending[recipes.size()] = change;
        recipes.add(
                !recipes.isEmpty() && recipes.getLast().leaf() == leaf.oid()
                        ? recipes.getLast()
                        : keys.recipe(leaf));
    }

    public boolean isIdle() {
        return recipes.isEmpty();
    }

    public Map<String, Long> takeNotHeld() {
        Map<String, Long> counts = new HashMap<>(current.codec().takeCounts());
        ended.codec()
                .takeCounts()
                .forEach((column, count) -> counts.merge(column, count, Long::sum));
        return counts;
    }

    /// The rows of a copy, which end no others. They are good until the next call.
    public StoredRows copied(Changes changes, SourceTable.Leaf leaf) {
        RowKeys.Recipe recipe = keys.recipe(leaf);
        for (int change = 0; change < changes.size(); change++) {
            keys.compute(changes.images(), changes.after(change), recipe);
            current.append(changes, change, null, leaf.oid(), keys.high(), keys.low());
        }
        return current.take();
    }

    /// Applies the changes that were added, and completes their images for the log.
    ///
    /// @return the time of the first change whose row was not here
    public OptionalLong apply(Changes changes, Writes writes) {
        int count = recipes.size();
        OpenVersions open = new OpenVersions(count);
        // For each change, the one that began the version that it ends, or the complement of its
        // place among the wanted keys.
        int[] previous = new int[count];
        @Nullable SourceTransaction[] enders = new SourceTransaction[count];
        SourceTransaction[] storedEnders = new SourceTransaction[count];
        VectorBuilder wanted =
                new VectorBuilder(
                        stored.layout().keying() == ColumnLayout.Keying.HASH
                                ? DataType.UUID
                                : DataType.INT64,
                        0);
        for (int i = 0; i < count; i++) {
            int change = pending[i];
            if (changes.kind(change) != Changes.Kind.INSERT) {
                keys.compute(
                        changes.images(),
                        changes.before(change) != Images.NONE
                                ? changes.before(change)
                                : changes.after(change),
                        recipes.get(i));
                previous[i] = open.pop(keys.high(), keys.low());
                if (previous[i] == OpenVersions.NONE) {
                    previous[i] = ~wanted.size();
                    storedEnders[wanted.size()] = changes.transaction(change);
                    RowKeys.append(keys.high(), keys.low(), wanted);
                } else {
                    enders[previous[i]] = changes.transaction(change);
                }
            }
            if (changes.after(change) != Images.NONE) {
                keys.compute(changes.images(), changes.after(change), recipes.get(i));
                open.push(i, keys.high(), keys.low());
            }
        }
        int[] storedImages = endStored(wanted.build(), storedEnders, changes.images(), writes);

        OptionalLong missed = OptionalLong.empty();
        for (int i = 0; i < count; i++) {
            int change = pending[i];
            long time = changes.transaction(change).time();
            if (changes.kind(change) != Changes.Kind.INSERT) {
                int version =
                        previous[i] >= 0
                                ? changes.after(pending[previous[i]])
                                : storedImages[~previous[i]];
                if (version != Images.NONE) {
                    changes.supersede(change, version);
                } else if (missed.isEmpty()) {
                    missed = OptionalLong.of(time);
                }
            }
            // A version that its own transaction ended was never visible.
            SourceTransaction ender = enders[i];
            if (changes.after(change) != Images.NONE && (ender == null || ender.time() > time)) {
                (ender == null ? current : ended)
                        .append(
                                changes,
                                change,
                                ender,
                                recipes.get(i).leaf(),
                                open.high(i),
                                open.low(i));
            }
        }
        StoredRows added = current.take();
        writes.deltas().note(stored.current(), added.columns(), added.size(), 1);
        writes.append(stored.current(), added);
        writes.append(stored.history(), ended.take());
        recipes.clear();
        return missed;
    }

    /// Moves the stored rows with some keys to the history, and gives their images.
    private int[] endStored(
            Vector wanted, SourceTransaction[] enders, Images images, Writes writes) {
        int[] found = new int[wanted.size()];
        Arrays.fill(found, Images.NONE);
        if (wanted.size() > 0 && stored.layout().keying() != ColumnLayout.Keying.NONE) {
            KeyedRows.take(
                    writes,
                    stored,
                    wanted,
                    (rows, places) -> {
                        int first = current.codec().print(rows, images);

                        for (int row = 0; row < rows.size(); row++) {
                            found[places[row]] = first + row * width;
                        }
                        writes.deltas().note(stored.current(), rows.columns(), rows.size(), -1);
                        end(rows, row -> enders[places[row]], stored, writes);
                    });
        }
        return found;
    }

    static void end(
            StoredRows rows, SourceTransaction ender, FollowedTable.Stored stored, Writes writes) {
        end(rows, _ -> ender, stored, writes);
    }

    /// Appends rows to a history, but for those that began no earlier than they end.
    private static void end(
            StoredRows rows,
            IntFunction<SourceTransaction> enders,
            FollowedTable.Stored stored,
            Writes writes) {
        long history = stored.history();
        long[] until = new long[rows.size()];
        Endings endings = new Endings(stored.layout());
        long[] from = ((LongVector) rows.column(ColumnLayout.Own.VALID_FROM.id())).values();
        long[] lived = Scratch.HEAP.clearBits(rows.size());
        for (int row = 0; row < rows.size(); row++) {
            SourceTransaction ender = enders.apply(row);
            until[row] = ender.time();
            endings.append(ender);
            lived[row >>> 6] |= (from[row] < until[row] ? 1L : 0L) << row;
        }
        writes.append(
                history,
                endings.addTo(rows)
                        .with(ColumnLayout.Own.VALID_TO.id(), new LongVector(until, rows.size()))
                        .toBatch(writes.columns(history))
                        .filter(lived, Scratch.HEAP));
    }
}
