package io.coppice.postgres.dialect;

import io.coppice.core.type.DataType;
import io.coppice.postgres.type.LabelType;
import io.coppice.postgres.typing.PostgresTyping;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.parse.StandardSpelling;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/// The dialect of the PostgreSQL port.
public record PostgresDialect() implements Dialect {
    public static final PostgresDialect POSTGRESQL = new PostgresDialect();

    private static final Pattern QUOTED =
            Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`(?:[^`\\\\]++|\\\\.)*+`");
    private static final Pattern ESCAPE = Pattern.compile("\\\\.");

    @Override
    public String name() {
        return STANDARD;
    }

    @Override
    public List<Token> tokens(String sql, Position start) {
        return PostgresTokens.marked(PostgresLexer.tokens(sql, start));
    }

    /// The tokens of a statement about the connection, which has keywords of its own.
    public List<Token> connectionTokens(String sql) {
        return PostgresTokens.markedForConnection(PostgresLexer.tokens(sql, Position.START));
    }

    @Override
    public String spelled(String canonical) {
        return requoted(StandardSpelling.of(canonical));
    }

    /// A backslash escapes only in a string with an `E` before it, and never in a name.
    static String requoted(String canonical) {
        return QUOTED.matcher(canonical)
                .replaceAll(quoted -> Matcher.quoteReplacement(respelled(quoted.group())));
    }

    private static String respelled(String quoted) {
        if (quoted.startsWith("'")) {
            // In PostgreSQL's strings, digits after a zero would continue it as an octal number.
            return quoted.contains("\\")
                    ? "E"
                            + ESCAPE.matcher(quoted)
                                    .replaceAll(escape ->
                                            escape.group().equals("\\0") ? "\\\\x00" : "$0")
                    : quoted;
        }
        String name = ((ExpressionSyntax.Name) Parser.expression(quoted)).last();
        return quoted.contains("\\") || name.contains("'") || name.contains("\"")
                ? '"' + name.replace("\"", "\"\"") + '"'
                : quoted;
    }

    @Override
    public IntUnaryOperator statementEnds(byte[] script, int length) {
        return new StatementEnds(script, length);
    }

    @Override
    public boolean isStandard() {
        return true;
    }

    @Override
    public Typing typing(Typing.Place place) {
        return new PostgresTyping(place);
    }

    @Override
    public String columnName(ExpressionSyntax item) {
        return ResultNames.of(item);
    }

    @Override
    public DataType enumeration(String name, List<String> labels) {
        return DataType.of(new LabelType(name, labels));
    }

    @Override
    public List<String> labels(DataType enumeration) {
        return enumeration.base() instanceof LabelType own ? own.labels() : List.of();
    }
}
