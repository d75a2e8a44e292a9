package io.coppice.sql.parse;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Builds a call of SQL/JSON as a plain call of the same name. Its first argument is its options as
/// text, such as `absent,unique`, and its second a NULL of the type after RETURNING, or else FALSE.
final class JsonBuilder {
    private static final String NULLS = "(?<nulls>(?:null|absent) on null )?";
    private static final String KEYS = "(?<keys>with(?:out)? unique (?:keys )?)?";
    private static final String RETURNS = "(?:returning )?";
    private static final String BEHAVIOUR = "error|null|default|empty(?: array| object)?";
    private static final String BEHAVIOURS =
            "(?:(?<empty>" + BEHAVIOUR + ") on empty )?(?:(?<error>" + BEHAVIOUR + ") on error )?";

    /// The clauses of each function, as words with a blank after each.
    private static final Map<String, Pattern> CLAUSES =
            Map.of(
                    "json_object", Pattern.compile(NULLS + KEYS + RETURNS),
                    "json_objectagg", Pattern.compile(NULLS + KEYS + RETURNS),
                    "json_array", Pattern.compile(NULLS + RETURNS),
                    "json_arrayagg", Pattern.compile(NULLS + RETURNS),
                    "json", Pattern.compile(KEYS),
                    "json_serialize", Pattern.compile(RETURNS),
                    "json_exists",
                            Pattern.compile("(?:(?<error>error|true|false|unknown) on error )?"),
                    "json_value", Pattern.compile("(?!.*(?<!on )empty)" + RETURNS + BEHAVIOURS),
                    "json_query",
                            Pattern.compile(
                                    RETURNS
                                            + "(?<wrapper>with(?:out| conditional| unconditional)? (?:array )?wrapper )?(?<quotes>(?:keep|omit) quotes (?:on scalar string )?)?"
                                            + BEHAVIOURS));

    private final SqlParser.JsonCallContext context;
    private final ExpressionBuilder expressions;
    private final Position at;
    private final String name;
    private final Matcher clauses;
    private final List<ExpressionSyntax> defaults = new ArrayList<>();
    private final StringJoiner options = new StringJoiner(",");
    private @Nullable TypeSyntax returned;

    JsonBuilder(SqlParser.JsonCallContext context, ExpressionBuilder expressions) {
        this.context = context;
        this.expressions = expressions;
        at = Lexemes.position(context);
        name = context.JSON_FUNCTION().getText().toLowerCase(Locale.ROOT);
        StringBuilder words = new StringBuilder();
        for (SqlParser.JsonClauseContext clause : context.jsonClause()) {
            words.append(clause.getStart().getText().toLowerCase(Locale.ROOT)).append(' ');
            if (clause.type() != null) {
                returned = TypeBuilder.build(clause.type());
            } else if (clause.expression() != null) {
                defaults.add(expressions.build(clause.expression()));
            }
        }
        clauses = requireNonNull(CLAUSES.get(name)).matcher(words);
        require(
                clauses.matches(),
                "it cannot take " + words.toString().strip().toUpperCase(Locale.ROOT));
    }

    private void require(boolean holds, String cause) {
        if (!holds) {
            throw at.error(
                    ErrorCode.SYNTAX_ERROR,
                    "Syntax error in the call of "
                            + name.toUpperCase(Locale.ROOT)
                            + ": "
                            + cause
                            + ".");
        }
    }

    /// The words of a clause, or none.
    private String clause(String group) {
        return clauses.namedGroups().containsKey(group) && clauses.group(group) != null
                ? clauses.group(group)
                : "";
    }

    private void option(boolean holds, String option) {
        if (holds) {
            options.add(option);
        }
    }

    ExpressionSyntax build() {
        boolean object = name.startsWith("json_object");
        boolean aggregate = name.endsWith("agg");
        boolean runsPath = clauses.namedGroups().containsKey("error");
        List<SqlParser.JsonItemContext> items = context.jsonItem();
        List<ExpressionSyntax> values = new ArrayList<>();
        items.forEach(item -> item.jsonValue().forEach(value -> values.add(value(value))));
        if (name.equals("json_object")
                && !items.isEmpty()
                && values.size() == items.size()
                && context.jsonClause().isEmpty()) {
            return expressions.call(name, at, values);
        }
        require(
                values.size() == items.size() * (object ? 2 : 1),
                object ? "write each member as key: value" : "it takes no keys");
        require(
                name.equals("json_object")
                        || name.equals("json_array")
                        || items.size() == (runsPath ? 2 : 1),
                "it has the wrong number of arguments");
        require(runsPath || context.JSON_PASSING() == null, "it takes no PASSING");
        require(
                context.bareQuery() == null
                        || (name.equals("json_array")
                                && clause("nulls").isEmpty()
                                && context.JSON_FORMAT() == null),
                "it takes no such query");
        require(
                aggregate
                        || (context.orderBy() == null
                                && context.FILTER() == null
                                && context.window() == null),
                "it is no aggregate");
        option(
                clause("nulls").isEmpty()
                        ? name.startsWith("json_array")
                        : clause("nulls").startsWith("absent"),
                "absent");
        option(clause("keys").startsWith("with "), "unique");
        if (context.bareQuery() != null) {
            options.add("rows");
            values.add(
                    expressions.call(
                            ExpressionSyntax.ARRAY_OF_ROWS,
                            at,
                            expressions.subquery(context.bareQuery(), false, at)));
        }
        if (runsPath) {
            addPathArguments(values);
        }
        values.addFirst(
                returned == null
                        ? new ExpressionSyntax.BooleanLiteral(false, at)
                        : expressions.cast(new ExpressionSyntax.NullLiteral(at), returned, at));
        values.addFirst(text(options.toString()));
        if (!aggregate) {
            return expressions.call(name, at, values);
        }
        ExpressionSyntax.AggregateCall call =
                new ExpressionSyntax.AggregateCall(
                        name,
                        List.of(),
                        false,
                        values,
                        expressions.sortItems(context.orderBy()),
                        false,
                        context.FILTER() == null ? null : expressions.build(context.expression()),
                        at);
        return expressions.measured(
                context.window() == null
                        ? call
                        : new ExpressionSyntax.Over(
                                call,
                                false,
                                false,
                                WindowBuilder.build(context.window(), expressions),
                                at));
    }

    /// After the document and the path come the results for no value and for an error, and then
    /// each variable's name and value.
    private void addPathArguments(List<ExpressionSyntax> values) {
        values.set(0, as("jsonb", values.getFirst()));
        values.set(1, as("jsonpath", values.get(1)));
        String wrapper = clause("wrapper");
        option(
                wrapper.startsWith("with "),
                wrapper.contains(" conditional") ? "conditional" : "wrapped");
        option(clause("quotes").startsWith("omit"), "unquoted");
        require(
                !wrapper.startsWith("with ") || !clause("quotes").startsWith("omit"),
                "a wrapper keeps the quotes");
        for (String event : List.of("empty", "error")) {
            String behaviour = clause(event);
            option(behaviour.equals("error"), "fails on " + event);
            values.add(
                    switch (behaviour) {
                        case "default" ->
                                returned == null
                                        ? defaults.removeFirst()
                                        : expressions.cast(defaults.removeFirst(), returned, at);
                        case "true", "false" ->
                                new ExpressionSyntax.BooleanLiteral(behaviour.equals("true"), at);
                        case "empty", "empty array" -> text("[]");
                        case "empty object" -> text("{}");
                        default ->
                                behaviour.isEmpty() && name.equals("json_exists")
                                        ? new ExpressionSyntax.BooleanLiteral(false, at)
                                        : new ExpressionSyntax.NullLiteral(at);
                    });
        }
        for (SqlParser.JsonVariableContext variable : context.jsonVariable()) {
            values.addAll(
                    List.of(
                            text(Lexemes.name(variable.identifier())),
                            value(variable.jsonValue())));
        }
    }

    private ExpressionSyntax value(SqlParser.JsonValueContext value) {
        ExpressionSyntax built = expressions.build(value.expression());
        return value.JSON_FORMAT() == null
                ? built
                : expressions.call(
                        "json",
                        at,
                        text("format"),
                        new ExpressionSyntax.BooleanLiteral(false, at),
                        built);
    }

    private ExpressionSyntax as(String type, ExpressionSyntax value) {
        return expressions.cast(value, new TypeSyntax(type, List.of(), at), at);
    }

    private ExpressionSyntax text(String text) {
        return ExpressionSyntax.StringLiteral.of(text, at);
    }

    /// `IS JSON` and `IS NORMALIZED`, whose words are in one token.
    static ExpressionSyntax test(
            SqlParser.TextTestContext test, ExpressionSyntax value, ExpressionBuilder expressions) {
        Position at = Lexemes.position(test);
        String words = test.TEXT_TEST().getText();
        ExpressionSyntax holds =
                words.startsWith("JSON")
                        ? expressions.call(
                                "?json", at, value, ExpressionSyntax.StringLiteral.of(words, at))
                        : expressions.call(
                                "is_normalized",
                                at,
                                value,
                                ExpressionSyntax.StringLiteral.of(
                                        words.startsWith("NF")
                                                ? words.replace(" NORMALIZED", "")
                                                : "NFC",
                                        at));
        return test.NOT() == null ? holds : expressions.call("not", at, holds);
    }
}
