package io.coppice.postgres.dialect;

import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// The dialect of the PostgreSQL port.
public record PostgresDialect() implements Dialect {
    public static final PostgresDialect POSTGRESQL = new PostgresDialect();

    private static final Pattern HEX_BYTES = Pattern.compile("\\\\x(?:\\p{XDigit}{2})*+");

    private static final Pattern QUOTED =
            Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`(?:[^`\\\\]++|\\\\.)*+`");
    private static final Pattern ESCAPE = Pattern.compile("\\\\.");

    /// PostgreSQL's names for types, but for those that ClickHouse has as its own, such as `Date`.
    private static final Set<String> TYPE_NAMES =
            Set.of(
                    "bigint",
                    "boolean",
                    "bytea",
                    "char",
                    "character",
                    "character varying",
                    "double precision",
                    "float",
                    "float4",
                    "float8",
                    "int",
                    "int2",
                    "int4",
                    "integer",
                    "numeric",
                    "real",
                    "smallint",
                    "text",
                    "timestamp",
                    "timestamp with time zone",
                    "timestamp without time zone",
                    "timestamptz",
                    "varchar");

    /// These give a UInt64 that clients expect as `bigint`, and that cannot outgrow it.
    private static final Set<String> COUNTING_FUNCTIONS =
            Set.of(
                    "count",
                    "countif",
                    "uniq",
                    "uniqif",
                    "uniqexact",
                    "uniqexactif",
                    "row_number",
                    "rank",
                    "dense_rank",
                    "ntile",
                    "length",
                    "lengthutf8",
                    "char_length",
                    "character_length",
                    "octet_length");

    @Override
    public String name() {
        return "postgresql";
    }

    @Override
    public List<Token> tokens(String sql, Position start) {
        return PostgresTokens.marked(PostgresLexer.tokens(sql, start));
    }

    /// The tokens of a statement about the connection, which has keywords of its own.
    public List<Token> connectionTokens(String sql) {
        return PostgresTokens.markedForConnection(PostgresLexer.tokens(sql, Position.START));
    }

    /// A backslash escapes only in a string with an `E` before it, and never in a name.
    @Override
    public String spelled(String canonical) {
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
    public boolean ordersWholeSetOperation() {
        return true;
    }

    @Override
    public @Nullable String function(String name) {
        return FunctionRegistry.builtIn().identityOf(name);
    }

    @Override
    public String epochFunction() {
        return "epoch";
    }

    @Override
    public ExpressionSyntax.Cast cast(
            ExpressionSyntax value, TypeSyntax written, Position position) {
        // In lower case, the name means the same in ClickHouse's dialect.
        TypeSyntax type =
                isOwnType(written)
                        ? new TypeSyntax(
                                written.name().toLowerCase(Locale.ROOT),
                                written.arguments(),
                                written.position())
                        : written;
        if (type.name().equalsIgnoreCase("bytea")
                && value instanceof ExpressionSyntax.StringLiteral text
                && HEX_BYTES.matcher(text.bytes()).matches()) {
            Position at = text.position();
            ExpressionSyntax digits =
                    new ExpressionSyntax.StringLiteral(text.bytes().substring(2), at);
            return new ExpressionSyntax.Cast(
                    new ExpressionSyntax.Call("unhex", List.of(digits), at), type, position);
        }
        return new ExpressionSyntax.Cast(value, type, position);
    }

    @Override
    public boolean namesStandardType(TypeSyntax written, DataType type) {
        return isOwnType(written) || CLICKHOUSE.namesStandardType(written, type);
    }

    private static boolean isOwnType(TypeSyntax type) {
        return TYPE_NAMES.contains(type.name().toLowerCase(Locale.ROOT));
    }

    @Override
    public boolean aliasHidesColumn() {
        return false;
    }

    @Override
    public boolean definitionHidesBuiltIn() {
        return true;
    }

    @Override
    public DataType resultType(ExpressionSyntax item, DataType computed) {
        return computed.kind() == Kind.UINT64 && counts(item)
                ? DataType.INT64.withNullable(computed.nullable())
                : computed;
    }

    private static boolean counts(ExpressionSyntax item) {
        return switch (item) {
            case ExpressionSyntax.Aliased aliased -> counts(aliased.value());
            case ExpressionSyntax.Over over -> counts(over.function());
            case ExpressionSyntax.Call call -> isCounting(call.name());
            case ExpressionSyntax.AggregateCall call -> isCounting(call.name());
            default -> false;
        };
    }

    private static boolean isCounting(String function) {
        return COUNTING_FUNCTIONS.contains(function.toLowerCase(Locale.ROOT));
    }
}
