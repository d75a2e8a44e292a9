package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.formats.input.InputContext;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import java.util.function.Function;

/// Gives the formats what they need from a statement.
final class InputContexts {
    private InputContexts() {}

    /// For the data of an INSERT, whose Values may hold expressions.
    static InputContext forInsert(StatementContext context) {
        Object binding = new Object();
        return of(
                context,
                sql -> {
                    synchronized (binding) {
                        return context.binder().constant(Parser.expression(sql));
                    }
                });
    }

    static InputContext forFile(StatementContext context) {
        return of(
                context,
                sql -> {
                    throw new CoppiceException(
                            ErrorCode.SUPPORT_IS_DISABLED,
                            "A file may hold literals, but no expression such as " + sql);
                });
    }

    private static InputContext of(StatementContext context, Function<String, Literal> constants) {
        return new InputContext(
                context.settings().formats(),
                constants,
                type ->
                        TypeResolver.resolve(
                                Parser.type(type), TypeResolver.Dialect.CLICKHOUSE_TABLE),
                context.query().memory());
    }
}
