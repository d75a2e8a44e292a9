package io.coppice.engine.ddl;

import io.coppice.engine.catalog.MoveRules;
import io.coppice.engine.dml.PartChoices;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Alteration;
import io.coppice.storage.cold.ColdDisk;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// The moves between disks that ALTER TABLE asks for. A part that has moved stays so, even if the
/// statement then fails: where its bytes lie changes no answer.
final class DiskMoves {
    private DiskMoves() {}

    static void move(Alteration.MoveToDisk move, TableVersion table, StatementContext context) {
        ColdTier cold = context.services().store().cold();
        if (!move.disk().equals(DiskDefinition.LOCAL)) {
            ColdDisk _ = cold.disk(move.disk());
        }
        List<Part> parts = new ArrayList<>(PartChoices.of(move.parts(), table, context));
        if (parts.stream().anyMatch(MemoryPart.class::isInstance)) {
            context.transaction().lock(table.id(), TableLock.MUTATION, context.query()::checkAlive);
            TableVersion locked = context.transaction().table(table.id());
            parts = new ArrayList<>(PartChoices.of(move.parts(), locked, context));
            parts.addAll(flush(locked, parts, context));
        }
        for (Part part : parts) {
            if (part instanceof DiskPart file) {
                cold.move(file, move.disk(), context.query()::checkAlive);
            }
        }
    }

    static void byRules(TableVersion table, StatementContext context) {
        if (!MoveRules.of(table.definition()).isEmpty()) {
            List<Part> _ = flush(table, table.parts(), context);
            context.services()
                    .upkeep()
                    .moves()
                    .apply(
                            context.transaction().table(table.id()),
                            context.functionContext().now(),
                            context.query()::checkAlive);
        }
    }

    /// Writes the memtables among some parts to files, and gives those.
    private static List<Part> flush(
            TableVersion table, List<Part> parts, StatementContext context) {
        context.writes()
                .rewriter(table)
                .change(
                        parts.stream().filter(MemoryPart.class::isInstance).toList(),
                        table.definition(),
                        Map.of());
        return context.transaction().table(table.id()).parts().stream()
                .filter(part -> table.part(part.entry().id()) == null)
                .toList();
    }
}
