package io.coppice.engine.statement;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.engine.settings.Settings;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.PartChoice;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.merge.BackgroundMerges;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.stream.IntStream;

/// OPTIMIZE, and SYSTEM STOP or START MERGES.
final class MergeStatements {
    private MergeStatements() {}

    /// With FINAL or without, each chosen partition becomes one part.
    static void optimize(Statement.Optimize optimize, StatementContext context) {
        TableVersion table = context.lockForRewrite(optimize.table());
        String id =
                optimize.parts() instanceof PartChoice.ByValue(var value)
                        ? partitionId(value, table.schema(), context)
                        : optimize.parts() instanceof PartChoice.ById(var given) ? given : null;
        context.rewriter(table)
                .mergePartitions(partition -> id == null || partition.id().equals(id));
        context.commit();
    }

    private static String partitionId(
            ExpressionSyntax syntax, TableSchema schema, StatementContext context) {
        List<Expression> key = schema.partitionBy();
        List<ExpressionSyntax> parts = io.coppice.sql.syntax.TableDefinition.keyParts(syntax);
        if (parts.size() != key.size()) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The partition key has "
                                    + key.size()
                                    + " values, but "
                                    + parts.size()
                                    + " are given.");
        }
        FunctionContext utc =
                new FunctionContext(
                        Settings.UTC,
                        context.functionContext().now(),
                        context.functionContext().database());
        return Partition.of(
                        IntStream.range(0, key.size())
                                .mapToObj(i ->
                                        Evaluator.constant(
                                                Casts.assign(
                                                        context.binder().constant(parts.get(i)),
                                                        key.get(i).type(),
                                                        utc)))
                                .toList())
                .id();
    }

    static void stopOrStart(Statement.SystemMerges command, StatementContext context) {
        BackgroundMerges merges = context.services().merges();
        if (command.table() == null) {
            merges.setStopped(!command.start());
        } else {
            merges.setStopped(
                    context.catalog().table(command.table()).definition().id(), !command.start());
        }
    }
}
