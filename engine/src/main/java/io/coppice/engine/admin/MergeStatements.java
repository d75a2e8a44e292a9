package io.coppice.engine.admin;

import io.coppice.core.error.ErrorCode;
import io.coppice.engine.dml.Duplicates;
import io.coppice.engine.dml.Lapses;
import io.coppice.engine.dml.PartChoices;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Instant;
import java.util.Set;

/// OPTIMIZE, and SYSTEM STOP or START MERGES.
final class MergeStatements {
    private MergeStatements() {}

    /// With FINAL or without, it does all that there is to do.
    static void optimize(Statement.Optimize optimize, StatementContext context) {
        ExternalTables.refuse(optimize, optimize.table(), context);
        TableVersion table =
                Lapses.apply(
                        context.writes()
                                .lock(context.throughView(optimize.table()), TableLock.MUTATION),
                        context);
        Reducer reducer = table.schema().reducer();
        if (optimize.cleanup()
                && !(reducer != null
                        && reducer.kind() == Reducer.Kind.REPLACING
                        && reducer.arguments().size() == 2)) {
            throw optimize.table()
                    .position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "CLEANUP is for a ReplacingMergeTree with a deletion flag.");
        }
        Set<Part> chosen = Set.copyOf(PartChoices.of(optimize.parts(), table, context));
        context.writes()
                .rewriter(table)
                .optimize(
                        chosen::contains,
                        optimize.cleanup(),
                        context.services().upkeep().watcher());
        if (!optimize.deduplicateBy().isEmpty()) {
            Duplicates.remove(
                    context.transaction().table(table.id()),
                    optimize.parts(),
                    optimize.deduplicateBy(),
                    context);
        }
        context.writes().afterCommit(() -> moveDueParts(table.id(), context));
        context.commit();
    }

    private static void moveDueParts(long tableId, StatementContext context) {
        try (Transaction reading = context.services().store().begin()) {
            context.services()
                    .upkeep()
                    .moves()
                    .apply(reading.table(tableId), Instant.now(), context.query()::checkAlive);
        }
    }

    static void stopOrStart(Statement.SystemMerges command, StatementContext context) {
        Store store = context.services().store();
        if (command.table() == null) {
            store.setMergesStopped(!command.start());
        } else {
            store.setMergesStopped(context.throughView(command.table()).id(), !command.start());
        }
    }
}
