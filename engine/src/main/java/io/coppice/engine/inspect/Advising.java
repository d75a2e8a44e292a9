package io.coppice.engine.inspect;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.advise.Advice;
import io.coppice.engine.advise.Advisor;
import io.coppice.engine.advise.SeenScan;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.scan.ScanPattern;
import io.coppice.storage.table.TableVersion;
import java.util.List;

/// ADVISE TABLE, which gives the [Advisor] the scans of one query or of the log.
final class Advising {
    private Advising() {}

    static void advise(Statement.AdviseTable advise, StatementContext context) {
        ExternalTables.refuse(advise, advise.table(), context);
        TableVersion table = context.readable(context.throughView(advise.table()));
        List<SeenScan> seen =
                advise.query() == null ? logged(context) : scansOf(advise.query(), table, context);
        List<Advice> advice =
                new Advisor(table, context.query()).advise(seen, isAlterable(table, context));
        context.results().answer(Advice.FIELDS, out -> out.accept(Advice.toBatch(advice)));
    }

    private static List<SeenScan> logged(StatementContext context) {
        return context.services().log().entries().stream()
                .filter(entry ->
                        entry.exceptionCode() == 0 && context.rights().oversees(entry.user()))
                .flatMap(entry ->
                        entry.scans().stream()
                                .map(scan -> new SeenScan(entry.query(), scan.pattern())))
                .toList();
    }

    /// The query runs, since only then are a join's keys and the end of a top-k known.
    private static List<SeenScan> scansOf(
            String sql, TableVersion table, StatementContext context) {
        Plan plan;
        try {
            plan = context.binder().plan(Parser.query(sql)).plan();
        } catch (CoppiceException failure) {
            throw new CoppiceException(
                    failure.code(), "In the query after FOR: " + failure.getMessage());
        }
        new Executor(context.query()).run(plan, () -> (_, _) -> {});
        List<SeenScan> seen =
                context.query().scans().stream()
                        .map(scan -> new SeenScan(sql, ScanPattern.of(scan.report())))
                        .toList();
        if (seen.stream()
                .noneMatch(scan ->
                        scan.pattern().tableId() == table.id()
                                || scan.pattern().tableId()
                                        == StoredSource.idOfProjections(table.id()))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The query after FOR does not read " + table.definition().qualifiedName());
        }
        return seen;
    }

    private static boolean isAlterable(TableVersion table, StatementContext context) {
        try {
            TableVersion _ = context.changeable(table);
            return true;
        } catch (CoppiceException refusal) {
            return false;
        }
    }
}
