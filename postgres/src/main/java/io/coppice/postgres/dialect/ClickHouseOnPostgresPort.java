package io.coppice.postgres.dialect;

import io.coppice.core.type.DataType;
import io.coppice.sql.dialect.ClickHouseLexer;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Reads ClickHouse's dialect from a PostgreSQL client. Drivers quote values by PostgreSQL's rules
/// whatever the dialect is, so those hold for strings, names and comments. Operators that
/// ClickHouse lacks are PostgreSQL's. It is only for parsing: statements are bound in
/// [Dialect#CLICKHOUSE].
public record ClickHouseOnPostgresPort() implements Dialect {
    private static final Set<String> OWN_OPERATORS = Set.of("->", "->>", "||", "&", "?");

    /// The dialect in which a session's text is parsed on the PostgreSQL port.
    public static Dialect reading(Dialect session) {
        return session.isStandard() ? session : new ClickHouseOnPostgresPort();
    }

    @Override
    public List<Token> tokens(String sql, Position start) {
        return own(PostgresDialect.POSTGRESQL.tokens(sql, start));
    }

    /// PostgreSQL's tokens with ClickHouse's names, operators and literals of times.
    public static List<Token> own(List<Token> tokens) {
        List<Token> own = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            String text = token.getText();
            boolean marksTime =
                    token.getType() == SqlParser.TYPED
                            && text.matches("(?i)date|timestamp|interval")
                            && !tokens.get(i + 2).getText().equals("(");
            boolean retyped =
                    (token.getType() == SqlParser.OPERATOR && OWN_OPERATORS.contains(text))
                            || token.getType() == SqlParser.INTERVAL_FIELDS
                            || (token instanceof Lexemes.Folded
                                    && text.matches("(?i)nan|inf|interval")
                                    && (i == 0 || !tokens.get(i - 1).getText().equals(".")));
            if (retyped || token instanceof Lexemes.Folded) {
                CommonToken plain = new CommonToken(token);
                plain.setType(
                        retyped
                                ? ClickHouseLexer.lexer(text, Position.START).nextToken().getType()
                                : token.getType());
                own.add(plain);
            } else if (!marksTime) {
                own.add(token);
            }
        }
        return own;
    }

    @Override
    public String name() {
        return CLICKHOUSE.name();
    }

    @Override
    public String spelled(String canonical) {
        return PostgresDialect.requoted(canonical);
    }

    @Override
    public IntUnaryOperator statementEnds(byte[] script, int length) {
        return new StatementEnds(script, length);
    }

    @Override
    public boolean isStandard() {
        return false;
    }

    @Override
    public @Nullable Typing typing(Typing.Place place) {
        return null;
    }

    @Override
    public String columnName(ExpressionSyntax item) {
        return CLICKHOUSE.columnName(item);
    }

    @Override
    public DataType enumeration(String name, List<String> labels) {
        return CLICKHOUSE.enumeration(name, labels);
    }

    @Override
    public List<String> labels(DataType enumeration) {
        return CLICKHOUSE.labels(enumeration);
    }
}
