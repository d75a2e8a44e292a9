package io.coppice.engine.projection;

import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.tune.Tuner;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.projection.Projection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// One statement's dealings with projections: the files that it reads, what they saved, and the
/// aggregations that had none.
public final class ProjectionUses implements QueryContext.Resource {
    // Below the ids of a plan's own columns, and of those that other operators add.
    private static final int FIRST_ID = -1_000_000;

    private record Saving(long tableId, String fileName, long rows) {}

    private final List<SideFile> pinned = new ArrayList<>();
    private final List<Saving> savings = new ArrayList<>();
    private final Set<String> suited = new HashSet<>();

    @SuppressWarnings("IdentityHashMapUsage") // Two equal nodes of a plan are still two scans.
    private final Map<Plan.Scan, Plan.Aggregate> unserved = new IdentityHashMap<>();

    private int columns;

    private ProjectionUses() {}

    static ProjectionUses of(QueryContext query) {
        return query.resource(ProjectionUses.class, ProjectionUses::new);
    }

    /// Tells the tuner about a statement that has ended.
    ///
    /// @param teaches whether that may lead to new projections
    public static void report(QueryContext query, Tuner tuner, boolean teaches) {
        ProjectionUses uses = query.findResource(ProjectionUses.class);
        if (uses == null) {
            return;
        }
        for (QueryContext.ScanRun run : query.scans()) {
            Plan.Aggregate aggregate = teaches ? uses.unserved.get(run.plan()) : null;
            Projection wanted =
                    aggregate == null
                            ? null
                            : ProjectionCandidates.of(aggregate, run.plan(), run.report());
            if (wanted != null) {
                tuner.want(
                        run.report().request().table().id(),
                        new ProjectionStructure(wanted),
                        run.report().readRows());
            }
        }
        if (!query.scans().isEmpty()) {
            uses.savings.forEach(
                    saving -> tuner.credit(saving.tableId, saving.fileName, saving.rows));
        }
    }

    synchronized Column newColumn(String name, DataType type) {
        return new Column(FIRST_ID - columns++, name, type);
    }

    /// Keeps a file readable until the statement ends, unless it has already gone.
    synchronized boolean pin(SideFile file) {
        return file.pin() && pinned.add(file);
    }

    synchronized void noteSaving(long tableId, Projection projection, long rows) {
        savings.add(new Saving(tableId, projection.fileName(), rows));
    }

    synchronized void noteUnserved(Plan.Scan scan, Plan.Aggregate aggregate) {
        unserved.put(scan, aggregate);
    }

    synchronized void noteSuited(String name) {
        suited.add(name);
    }

    synchronized boolean hasSuited(String name) {
        return suited.contains(name);
    }

    @Override
    public synchronized void close() {
        pinned.forEach(SideFile::unpin);
        pinned.clear();
    }
}
