package io.coppice.engine.catalog;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.TableTraits;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What a table's definition means for a query that reads it.
public final class Traits {
    private Traits() {}

    public static TableTraits of(TableDefinition table, Environment environment) {
        ColumnRules rules = ColumnRules.of(table);
        Set<String> materialized =
                rules.syntax().columns().stream()
                        .filter(column -> column.origin() == TableSyntax.Origin.MATERIALIZED)
                        .map(TableSyntax.ColumnDefinition::name)
                        .collect(Collectors.toSet());
        return new TableTraits(
                materialized,
                Defaults.aliases(rules, environment),
                samplingKey(rules),
                table.schema().partitionBy(),
                TextIndexes.searches(table));
    }

    static @Nullable Expression samplingKey(ColumnRules table) {
        ExpressionSyntax syntax = table.syntax().extras().sampleBy();
        if (syntax == null) {
            return null;
        }
        Expression key = Keys.bind(syntax, table.columns());
        if (!key.type().isInteger() || key.type().isSignedInteger() || key.type().nullable()) {
            throw syntax.position()
                    .error(
                            ErrorCode.ILLEGAL_COLUMN,
                            "A sampling key is an unsigned integer, such as intHash32(user), and this one is "
                                    + key.type()
                                    + ".");
        }
        return key;
    }
}
