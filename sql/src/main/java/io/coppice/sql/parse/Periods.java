package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// Builds the clauses about a table's past.
final class Periods {
    private static final Map<String, Relation.Period> MOMENTS =
            Map.of(
                    "AT TIMESTAMP", Relation.Period.AS_OF,
                    "AT OFFSET", Relation.Period.AT_OFFSET,
                    "AT STATEMENT", Relation.Period.AT_STATEMENT,
                    "BEFORE TIMESTAMP", Relation.Period.BEFORE_TIMESTAMP,
                    "BEFORE OFFSET", Relation.Period.BEFORE_OFFSET,
                    "BEFORE STATEMENT", Relation.Period.BEFORE_STATEMENT);

    private Periods() {}

    static Relation.Versioned versioned(
            TableName name, SqlParser.PeriodContext period, ExpressionBuilder expressions) {
        if (period.side != null) {
            Relation.Period moment =
                    MOMENTS.get(
                            (period.side.getText() + " " + period.mark.getText())
                                    .toUpperCase(Locale.ROOT));
            if (moment == null) {
                throw Lexemes.position(period)
                        .error(
                                ErrorCode.SYNTAX_ERROR,
                                "Write AT or BEFORE, and then (TIMESTAMP => time), (OFFSET => -seconds) or (STATEMENT => 'query id').");
            }
            return new Relation.Versioned(
                    name, moment, List.of(expressions.build(period.expression())));
        }
        return new Relation.Versioned(
                name,
                period.OF() != null
                        ? Relation.Period.AS_OF
                        : period.BETWEEN() != null
                                ? Relation.Period.BETWEEN
                                : period.TO() != null
                                        ? Relation.Period.FROM_TO
                                        : Relation.Period.ALL,
                period.value().stream().map(expressions::value).toList());
    }

    /// Snowflake's spelling of a table's setting.
    static Setting retention(SqlParser.RetentionContext retention) {
        return new Setting(
                TableSyntax.HISTORY_RETENTION,
                retention.INTEGER().getText() + " days",
                Lexemes.position(retention));
    }
}
