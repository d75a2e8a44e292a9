package io.coppice.storage.upkeep;

import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.merge.Expiry;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.scan.Runs;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Stops;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Moves parts to the disks that their tables' rules name, once all their rows are old enough.
public final class Moves {
    private final Store store;
    private final Stops stops = new Stops();
    private volatile Function<TableDefinition, List<Rule>> rules = _ -> List.of();

    /// Where rows belong from some time on. Of several that hold for a whole part, the last counts.
    ///
    /// @param second as [Expiry#second] gives it
    public record Rule(Expression second, String disk) {}

    Moves(Store store) {
        this.store = store;
    }

    /// Takes the rules from whoever can read the declarations of tables.
    public void follow(Function<TableDefinition, List<Rule>> ofTable) {
        rules = ofTable;
    }

    /// Stops or resumes the moves of one table or of all, until the directory is closed.
    public void setStopped(@Nullable Long tableId, boolean stopped) {
        stops.set(tableId, stopped);
    }

    boolean areStopped(long tableId) {
        return stops.covers(tableId);
    }

    /// The parts that are to move by `now`, with their disks.
    ///
    /// @param table its files are being kept alive
    public Map<DiskPart, String> due(TableVersion table, Instant now, Runnable checkCancelled) {
        List<Rule> own =
                store.cold().disks().isEmpty() ? List.of() : rules.apply(table.definition());
        Map<DiskPart, String> due = new LinkedHashMap<>();
        for (Part part : table.parts()) {
            if (part instanceof DiskPart file && !file.isKnownDamaged()) {
                FarFile far = file.far();
                String disk = place(table, file, own, now, checkCancelled);
                boolean moves =
                        !disk.equals(ColdTier.diskOf(file))
                                || (far != null && far.lacksStatistics());
                if (moves && (disk.equals(DiskDefinition.LOCAL) || store.cold().isWritable(disk))) {
                    due.put(file, disk);
                }
            }
        }
        return due;
    }

    private static String place(
            TableVersion table,
            DiskPart part,
            List<Rule> rules,
            Instant now,
            Runnable checkCancelled) {
        String present = ColdTier.diskOf(part);
        for (Rule rule : rules.reversed()) {
            if (rule.disk.equals(present)
                    || Runs.of(
                                            table,
                                            part,
                                            List.of(),
                                            List.of(Expiry.isAhead(rule.second, now)),
                                            checkCancelled)
                                    .next(new Scratch())
                            == null) {
                return rule.disk;
            }
        }
        return present;
    }

    /// Moves all that is due in a table, on this thread, unless its moves are stopped.
    public void apply(TableVersion table, Instant now, Runnable checkCancelled) {
        if (areStopped(table.id())) {
            return;
        }
        due(table, now, checkCancelled)
                .forEach((part, disk) -> store.cold().move(part, disk, checkCancelled));
    }
}
