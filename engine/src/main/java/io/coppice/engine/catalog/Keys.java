package io.coppice.engine.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.vector.Batch;
import io.coppice.engine.settings.Settings;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.SqlText;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Binds the expressions that decide where rows go and what is indexed. They mean the same in every
/// session, so they are bound in UTC.
final class Keys {
    // Two moments that differ in every field of the calendar and the clock.
    static final Environment FIRST =
            new Context(new FunctionContext(Settings.UTC, Instant.ofEpochSecond(981_158_400), "a"));
    static final Environment SECOND =
            new Context(
                    new FunctionContext(
                            Settings.UTC,
                            Instant.ofEpochSecond(4_122_193_649L, 987_654_321),
                            "bb"));

    private Keys() {}

    private record Context(FunctionContext functionContext) implements Environment {
        @Override
        public Stored find(String database, String name) {
            throw readsTable();
        }

        @Override
        public Table tableFunction(String name, List<Literal> arguments) {
            throw readsTable();
        }

        @Override
        public Batch run(Plan plan) {
            throw readsTable();
        }

        private static CoppiceException readsTable() {
            return new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "A key, an index or a projection cannot read a table");
        }
    }

    static Expression bind(ExpressionSyntax syntax, List<Column> columns) {
        Expression key = new Binder(FIRST).key(syntax, columns);
        // now() and its like become literals as they are bound, so only a second binding shows
        // them.
        if (!key.deterministic() || !key.equals(new Binder(SECOND).key(syntax, columns))) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            SqlText.of(syntax)
                                    + " cannot be a key or an index, since it does not always give the same value for a row.");
        }
        if (!key.type().isComparable()) {
            throw syntax.position()
                    .error(
                            ErrorCode.ILLEGAL_COLUMN,
                            SqlText.of(syntax)
                                    + " holds aggregate states, which cannot be compared, and so cannot be a key or an index.");
        }
        if (key.columns().isEmpty()) {
            throw syntax.position()
                    .error(
                            ErrorCode.ILLEGAL_COLUMN,
                            SqlText.of(syntax)
                                    + " is a constant, and cannot be a key or an index. For no key, write tuple().");
        }
        return key;
    }

    static List<Expression> bindAll(@Nullable ExpressionSyntax key, List<Column> columns) {
        return io.coppice.sql.syntax.TableSyntax.keyParts(key).stream()
                .map(part -> bind(part, columns))
                .toList();
    }
}
