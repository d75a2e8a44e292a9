package io.coppice.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Prints syntax as canonical SQL, which parses back to the same tree. Views, defaults and keys are
/// stored in this form.
public final class SqlText {
    private SqlText() {}

    public static String of(ExpressionSyntax expression) {
        return ExpressionPrinter.standalone(expression);
    }

    public static String of(TypeSyntax type) {
        if (type.arguments().isEmpty()) {
            return type.name();
        }
        // In "timestamp(3) with time zone", the arguments come before the last words.
        int words = type.name().toLowerCase(Locale.ROOT).indexOf(" with");
        int end = words < 0 ? type.name().length() : words;
        String arguments = joined(type.arguments(), SqlText::typeArgument);
        return type.name().substring(0, end) + "(" + arguments + ")" + type.name().substring(end);
    }

    public static String of(QuerySyntax query) {
        return QueryPrinter.print(query);
    }

    /// `name expression TYPE type GRANULARITY n`, as it follows the word INDEX.
    public static String of(TableSyntax.IndexDefinition index) {
        String key = of(index.expression());
        return Quoting.name(index.name())
                + " "
                + key
                + " TYPE "
                + withArguments(index.type(), index.arguments())
                + " GRANULARITY "
                + index.granularity();
    }

    /// The statement that creates a table so defined, as SHOW CREATE gives it.
    public static String createTable(TableName name, TableSyntax table) {
        return "CREATE TABLE " + name + of(table);
    }

    public static String of(TableSyntax.Expiry expiry) {
        TableSyntax.Destination to = expiry.destination();
        if (to != null) {
            return of(expiry.time())
                    + (to.isVolume() ? " TO VOLUME " : " TO DISK ")
                    + Quoting.string(to.name());
        }
        return of(expiry.time())
                + (expiry.where() == null
                        ? ""
                        : (expiry.groupBy().isEmpty() ? " DELETE" : "")
                                + " WHERE "
                                + of(expiry.where()))
                + (expiry.groupBy().isEmpty()
                        ? ""
                        : " GROUP BY " + joined(expiry.groupBy(), SqlText::of))
                + (expiry.totals().isEmpty()
                        ? ""
                        : " SET "
                                + joined(
                                        expiry.totals(),
                                        total ->
                                                Quoting.name(total.column())
                                                        + " = "
                                                        + of(total.value())));
    }

    /// All that follows a table's name.
    public static String of(TableSyntax table) {
        List<String> elements = new ArrayList<>();
        table.declared().forEach(column -> elements.add(column(column)));
        table.indexes().forEach(index -> elements.add("INDEX " + of(index)));
        table.extras()
                .constraints()
                .forEach(rule ->
                        elements.add(
                                "CONSTRAINT "
                                        + Quoting.name(rule.name())
                                        + (rule.checked() ? " CHECK " : " ASSUME ")
                                        + of(rule.condition())));
        table.extras()
                .projections()
                .forEach(projection ->
                        elements.add(
                                "PROJECTION "
                                        + Quoting.name(projection.name())
                                        + " ("
                                        + of(projection.query())
                                        + ")"));
        StringBuilder out = new StringBuilder();
        if (!elements.isEmpty()) {
            out.append("\n(\n    ").append(String.join(",\n    ", elements)).append("\n)");
        }
        if (table.engine() != null) {
            out.append("\nENGINE = ");
            out.append(withArguments(table.engine().name(), table.engine().arguments()));
        }
        clause(out, "\nPARTITION BY ", table.partitionBy());
        clause(out, "\nPRIMARY KEY ", table.primaryKey());
        clause(out, "\nORDER BY ", table.orderBy());
        clause(out, "\nCLUSTER BY ", table.clusterBy());
        clause(out, "\nSAMPLE BY ", table.extras().sampleBy());
        if (!table.properties().isEmpty()) {
            out.append("\nWITH (").append(joined(table.properties(), SqlText::setting)).append(')');
        }
        clause(out, "\nTTL ", table.ttl(), SqlText::of);
        clause(out, "\nSETTINGS ", table.settings(), SqlText::setting);
        if (table.comment() != null) {
            out.append("\nCOMMENT ").append(Quoting.string(table.comment()));
        }
        return out.toString();
    }

    static String column(TableSyntax.ColumnDefinition column) {
        StringBuilder out = new StringBuilder(Quoting.backticked(column.name()));
        if (column.type() != null) {
            out.append(' ').append(of(column.type()));
        }
        out.append(
                switch (column.nullability()) {
                    case UNSTATED -> "";
                    case NULL -> " NULL";
                    case NOT_NULL -> " NOT NULL";
                });
        clause(out, " " + column.origin() + " ", column.defaultValue());
        if (column.defaultValue() == null && column.origin() == TableSyntax.Origin.EPHEMERAL) {
            out.append(" EPHEMERAL");
        }
        if (column.comment() != null) {
            out.append(" COMMENT ").append(Quoting.string(column.comment()));
        }
        if (!column.codecs().isEmpty()) {
            out.append(' ').append(withArguments("CODEC", column.codecs()));
        }
        clause(out, " TTL ", column.ttl());
        return out.toString();
    }

    private static String typeArgument(TypeSyntax.Argument argument) {
        return switch (argument) {
            case TypeSyntax.Nested nested -> of(nested.type());
            case TypeSyntax.Named named -> Quoting.name(named.name()) + " " + of(named.type());
            case TypeSyntax.Fraction fraction -> String.valueOf(fraction.value());
            case TypeSyntax.Limit limit -> limit.name() + "=" + limit.value();
            case TypeSyntax.SkippedPattern skipped ->
                    "SKIP REGEXP " + Quoting.string(skipped.pattern());
            case TypeSyntax.Size size -> String.valueOf(size.value());
            case TypeSyntax.Label label ->
                    Quoting.string(label.text())
                            + (label.number() == null ? "" : " = " + label.number());
        };
    }

    static String setting(Setting setting) {
        String value = setting.value();
        boolean isNumber = value.matches("0|-?[1-9][0-9]*");
        return Quoting.name(setting.name()) + " = " + (isNumber ? value : Quoting.string(value));
    }

    private static String withArguments(String name, List<ExpressionSyntax> arguments) {
        return Quoting.name(name)
                + (arguments.isEmpty() ? "" : "(" + joined(arguments, SqlText::of) + ")");
    }

    static void clause(StringBuilder out, String words, @Nullable ExpressionSyntax value) {
        if (value != null) {
            out.append(words).append(of(value));
        }
    }

    static <T> void clause(
            StringBuilder out, String words, List<T> items, Function<T, String> printer) {
        if (!items.isEmpty()) {
            out.append(words).append(joined(items, printer));
        }
    }

    static <T> String joined(List<T> items, Function<T, String> printer) {
        return items.stream().map(printer).collect(Collectors.joining(", "));
    }
}
