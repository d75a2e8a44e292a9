package io.coppice.engine.tune;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/// One structure that the tuner has built, is building, has dropped or has no room for.
///
/// @param expressions over the columns as they are named now
/// @param parts how many of the table's `totalParts` files have it
/// @param queries those that asked for it, and read `vainRows` without a match
/// @param uses the scans that it let skip `savedRows`
public record TuningReport(
        TableDefinition table,
        String kind,
        List<Expression> expressions,
        String status,
        String reason,
        Instant since,
        Instant lastNeeded,
        long parts,
        long totalParts,
        long bytes,
        long budget,
        Duration buildTime,
        long queries,
        long vainRows,
        long uses,
        long savedRows) {

    static TuningReport of(TableVersion table, Decision decision) {
        List<DiskPart> parts = Parts.files(table);
        Structure structure = decision.structure;
        long covered = parts.stream().filter(part -> Parts.has(part, structure)).count();
        List<Column> columns = table.schema().columns();
        return new TuningReport(
                table.definition(),
                structure.label(),
                structure.expressions().stream()
                        .map(each ->
                                each.substitute(column -> columns.get(columns.indexOf(column))))
                        .toList(),
                switch (decision.status) {
                    case WATCHED, ON_TRIAL -> "building";
                    case KEPT -> covered < parts.size() ? "building" : "ready";
                    case TOO_LARGE -> "too large";
                    case DROPPED -> "dropped";
                },
                (decision.queries
                                + " queries read "
                                + decision.vainRows
                                + " rows in vain. "
                                + decision.obstacle)
                        .strip(),
                decision.since,
                decision.lastNeeded,
                covered,
                parts.size(),
                Parts.bytes(parts, structure),
                TableTuning.budget(table),
                Duration.ofNanos(decision.buildNanos),
                decision.queries,
                decision.vainRows,
                decision.uses,
                decision.savedRows);
    }
}
