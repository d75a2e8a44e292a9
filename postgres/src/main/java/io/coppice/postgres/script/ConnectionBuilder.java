package io.coppice.postgres.script;

import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.script.ConnectionStatement.CopyOption;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.parse.StatementBuilder;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of a statement about a PostgreSQL client's connection.
final class ConnectionBuilder {
    private static final Pattern WORD = Pattern.compile("(?U)[\\p{L}_][\\w$]*");
    private static final String ALL_VARIABLES =
            "SELECT name, setting FROM pg_catalog.pg_settings ORDER BY lower(name)";

    private final String sql;
    private final Dialect dialect;
    private final UnaryOperator<String> spelling;

    ConnectionBuilder(String sql, UnaryOperator<String> spelling, Dialect dialect) {
        this.dialect = dialect;
        this.sql = sql;
        this.spelling = spelling;
    }

    ConnectionStatement build(SqlParser.ConnectionStatementContext context) {
        return switch (context) {
            case SqlParser.BeginBlockContext begin ->
                    new ConnectionStatement.Begin(modes(begin.transactionModes()));
            case SqlParser.EndBlockContext end ->
                    new ConnectionStatement.End(end.COMMIT() != null || end.END() != null);
            case SqlParser.RollBackToContext back ->
                    new ConnectionStatement.RollBackTo(name(back.anyName()));
            case SqlParser.SavepointContext save ->
                    new ConnectionStatement.Savepoint(name(save.anyName()));
            case SqlParser.ReleaseContext release ->
                    new ConnectionStatement.Release(name(release.anyName()));
            case SqlParser.SetModesContext set ->
                    new ConnectionStatement.SetModes(
                            modes(set.transactionModes()), set.SESSION() != null);
            case SqlParser.SetVariableContext set -> set(set);
            case SqlParser.SetZoneOffsetContext set ->
                    new ConnectionStatement.Set(
                            "TimeZone",
                            List.of("INTERVAL '" + Lexemes.text(set.STRING()) + "'"),
                            set.LOCAL() != null,
                            "SET");
            case SqlParser.UnlistenContext _ -> new ConnectionStatement.Needless("UNLISTEN");
            case SqlParser.ResetVariableContext reset ->
                    reset.ALL() != null
                            ? new ConnectionStatement.ResetAll()
                            : new ConnectionStatement.Set(
                                    variable(reset.variable()), null, false, "RESET");
            case SqlParser.ShowVariableContext show ->
                    new ConnectionStatement.Run(
                            show.ALL() != null
                                    ? Parser.command(ALL_VARIABLES)
                                    : show(show.variable()),
                            sql,
                            "");
            case SqlParser.DiscardAllContext discard ->
                    discard.ALL() != null
                            ? new ConnectionStatement.DiscardAll()
                            : switch (name(discard.anyName()).toLowerCase(Locale.ROOT)) {
                                case "plans", "sequences" ->
                                        new ConnectionStatement.Needless(
                                                "DISCARD "
                                                        + name(discard.anyName())
                                                                .toUpperCase(Locale.ROOT));
                                case "temp", "temporary" ->
                                        new ConnectionStatement.DiscardTemporary();
                                default ->
                                        throw PostgresScript.unsupported(
                                                "DISCARD takes ALL, PLANS, SEQUENCES or TEMP");
                            };
            case SqlParser.DeallocateContext free ->
                    new ConnectionStatement.Deallocate(
                            free.ALL() != null ? null : name(free.anyName()));
            case SqlParser.CopyQueryContext copy -> {
                checkStream(copy.copyStream(), "STDOUT");
                yield new ConnectionStatement.CopyOut(
                        StatementBuilder.build(copy.query(), copy.settings(), dialect),
                        options(copy.copyOptions()));
            }
            case SqlParser.CopyTableContext copy -> copy(copy);
            default -> throw new IllegalStateException("No builder for " + context.getClass());
        };
    }

    private static ConnectionStatement.Modes modes(SqlParser.TransactionModesContext modes) {
        return new ConnectionStatement.Modes(
                modes.isolation().isEmpty()
                        ? null
                        : modes.isolation().getLast().children.stream()
                                .map(ParseTree::getText)
                                .collect(Collectors.joining(" "))
                                .toLowerCase(Locale.ROOT),
                modes.access().isEmpty() ? null : modes.access().getLast().ONLY() != null);
    }

    private static ConnectionStatement set(SqlParser.SetVariableContext set) {
        String name;
        if (set.ZONE() != null) {
            name = "TimeZone";
        } else if (set.NAMES() != null) {
            name = "client_encoding";
        } else {
            name =
                    set.DATABASE() != null
                            ? "search_path"
                            : set.anyName().stream()
                                    .map(ConnectionBuilder::name)
                                    .collect(Collectors.joining("."));
        }
        List<String> values = set.optionValue().stream().map(ConnectionBuilder::value).toList();
        return new ConnectionStatement.Set(
                name,
                set.DEFAULT() != null
                                || (set.ZONE() != null
                                        && set.optionValue(0).getText().equalsIgnoreCase("LOCAL"))
                        ? null
                        : values,
                set.LOCAL() != null,
                "SET");
    }

    private static String variable(SqlParser.VariableContext variable) {
        return !variable.anyName().isEmpty()
                ? variable.anyName().stream()
                        .map(ConnectionBuilder::name)
                        .collect(Collectors.joining("."))
                : variable.ZONE() != null ? "TimeZone" : "transaction_isolation";
    }

    private Command show(SqlParser.VariableContext variable) {
        String name = variable(variable);
        Position at = Lexemes.position(variable);
        ExpressionSyntax value =
                new ExpressionSyntax.Call(
                        "current_setting",
                        List.of(ExpressionSyntax.StringLiteral.of(name, at)),
                        at);
        return select(List.of(new ExpressionSyntax.Aliased(value, spelling.apply(name), at)), null);
    }

    private static ConnectionStatement copy(SqlParser.CopyTableContext copy) {
        Position at = Lexemes.position(copy.table.getFirst());
        TableName table =
                TableName.of(copy.table.stream().map(ConnectionBuilder::name).toList(), at, false);
        checkStream(copy.copyStream(), copy.FROM() != null ? "STDIN" : "STDOUT");
        if (copy.FROM() != null) {
            List<String> columns = copy.columns.stream().map(ConnectionBuilder::name).toList();
            return new ConnectionStatement.CopyIn(table, columns, options(copy.copyOptions()));
        }
        List<ExpressionSyntax> items = new ArrayList<>();
        for (SqlParser.AnyNameContext column : copy.columns) {
            items.add(new ExpressionSyntax.Name(List.of(name(column)), Lexemes.position(column)));
        }
        if (items.isEmpty()) {
            items.add(new ExpressionSyntax.Star(List.of(), at));
        }
        QuerySyntax.Source source =
                new QuerySyntax.Source(new Relation.Named(table), null, List.of(), false);
        return new ConnectionStatement.CopyOut(
                select(items, new QuerySyntax.From(source, List.of())),
                options(copy.copyOptions()));
    }

    private static Command select(List<ExpressionSyntax> items, QuerySyntax.@Nullable From from) {
        return new Command(
                new Statement.Select(QuerySyntax.Select.of(items, from)), List.of(), null);
    }

    private static void checkStream(SqlParser.CopyStreamContext stream, String wanted) {
        if (!stream.getText().equalsIgnoreCase(wanted)) {
            throw PostgresScript.unsupported(
                    "COPY takes STDIN or STDOUT, and no file or program of the server. In psql, use \\copy");
        }
    }

    private static List<CopyOption> options(SqlParser.CopyOptionsContext context) {
        List<CopyOption> options = new ArrayList<>();
        for (SqlParser.CopyOptionContext option : context.copyOption()) {
            options.add(new CopyOption(name(option.anyName(0)), value(option)));
        }
        for (SqlParser.OlderCopyOptionContext option : context.olderCopyOption()) {
            if (option.COPY_FORMAT() != null) {
                options.add(new CopyOption("FORMAT", option.getText()));
            } else if (option.HEADER() != null) {
                options.add(new CopyOption("HEADER", "true"));
            } else if (option.FORCE() != null) {
                options.add(new CopyOption("FORCE", ""));
            } else {
                options.add(
                        new CopyOption(
                                name(option.anyName(0)).toUpperCase(Locale.ROOT),
                                value(option.optionValue())));
            }
        }
        return options;
    }

    /// A list of columns, or the `*` for all, is given as it was written.
    private static String value(SqlParser.CopyOptionContext option) {
        String written = option.getText().substring(option.anyName(0).getText().length());
        if (option.optionValue() == null || written.equals("*")) {
            return written.isEmpty() ? "true" : written;
        }
        return value(option.optionValue());
    }

    private static String value(SqlParser.OptionValueContext value) {
        return value.STRING() != null
                ? Lexemes.text(value.STRING())
                : value.number() != null ? value.getText() : name(value.anyName());
    }

    private static String name(SqlParser.AnyNameContext name) {
        if (name.getStart().getType() != SqlLexer.QUOTED_IDENTIFIER
                && !WORD.matcher(name.getText()).matches()) {
            throw Lexemes.position(name)
                    .error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected a name.");
        }
        return Lexemes.name(name);
    }
}
