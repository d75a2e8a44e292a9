package io.coppice.sql.parse;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.ExpressionSyntax.StringLiteral;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TypeSyntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Builds the operands of operators: literals, names, calls, and the forms that SQL spells with
/// keywords, such as CASE and INTERVAL.
final class PrimaryBuilder {

    private static final Pattern INTERVAL_PART =
            Pattern.compile("\\G\\s*([-+]?\\d{1,18})\\s*([A-Za-z]+)\\s*");

    private static final Pattern PICKING =
            Pattern.compile(
                    "(?i)(?:(anyLast|last_?value)|any(?:_?value)?|first_?value)(If)?_?respect_?nulls(If)?");
    private static final Set<String> CLOCKS =
            Set.of(
                    "current_date",
                    "current_time",
                    "current_timestamp",
                    "localtime",
                    "localtimestamp");

    private final ExpressionBuilder expressions;

    PrimaryBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
    }

    ExpressionSyntax build(SqlParser.PrimaryContext context) {
        Token first = context.getStart();
        Position at = Lexemes.position(first);
        return switch (context) {
            case SqlParser.NumberLiteralContext _ -> Lexemes.number(first, false);
            case SqlParser.StringLiteralContext _ -> Lexemes.string(first);
            case SqlParser.WordLiteralContext word ->
                    word.NULL() != null
                            ? new ExpressionSyntax.NullLiteral(at)
                            : new ExpressionSyntax.BooleanLiteral(word.TRUE() != null, at);
            case SqlParser.TimeLiteralContext time -> timeLiteral(time, at);
            case SqlParser.TypedLiteralContext typed ->
                    expressions.cast(
                            Lexemes.string(typed.STRING().getSymbol()),
                            TypeBuilder.withFields(
                                    TypeBuilder.build(typed.type()), typed.INTERVAL_FIELDS()),
                            at);
            case SqlParser.LiteralListContext _ -> ((Tokens.LiteralList) first).list;
            case SqlParser.TextIntervalContext interval -> textInterval(interval, at);
            case SqlParser.IntervalContext interval ->
                    interval(
                            aliased(expressions.value(interval.value()), interval.identifier()),
                            interval.UNIT().getText());
            case SqlParser.CaseContext choice -> choice(choice, at);
            case SqlParser.CastContext cast -> {
                TypeSyntax type =
                        cast.type() != null
                                ? TypeBuilder.build(cast.type())
                                : Parser.type(Lexemes.text(cast.STRING()));
                ExpressionSyntax value = aliased(expressions.build(cast.expression()), cast.named);
                if (cast.typeAlias != null) {
                    // The name of the type is a value too, which the rest of the query can read.
                    value =
                            expressions.call(
                                    "tupleElement",
                                    at,
                                    expressions.call(
                                            "tuple",
                                            at,
                                            value,
                                            aliased(
                                                    Lexemes.string(cast.STRING().getSymbol()),
                                                    cast.typeAlias)),
                                    new ExpressionSyntax.IntegerLiteral(BigInteger.ONE, at));
                }
                yield expressions.cast(value, type, at);
            }
            case SqlParser.ExistsContext exists ->
                    expressions.subquery(exists.bareQuery(), true, at);
            case SqlParser.SubqueryContext query ->
                    expressions.subquery(query.bareQuery(), false, at);
            case SqlParser.ArrayOfRowsContext rows ->
                    expressions.call(
                            ExpressionSyntax.ARRAY_OF_ROWS,
                            at,
                            expressions.subquery(rows.bareQuery(), false, at));
            case SqlParser.PlaceholderContext placeholder -> placeholder(placeholder);
            case SqlParser.ParameterContext _ -> Lexemes.parameter(first.getText(), at);
            case SqlParser.JsonContext json ->
                    new JsonBuilder(json.jsonCall(), expressions).build();
            case SqlParser.TrimContext trim -> trim(trim, at);
            case SqlParser.CallContext call -> call(call, at);
            case SqlParser.GroupingSetsContext sets ->
                    expressions.call(
                            QuerySyntax.GROUPING_SETS, at, expressions.list(sets.expressions()));
            case SqlParser.NameContext name -> name(name, at);
            case SqlParser.ColumnsContext columns -> new MatcherBuilder(expressions).build(columns);
            case SqlParser.FreeLambdaContext free ->
                    new MatcherBuilder(expressions).lambda(free.lambda());
            case SqlParser.ParenthesesContext parentheses -> {
                List<ExpressionSyntax> items = expressions.list(parentheses.expressions());
                yield items.size() == 1 && parentheses.trailingComma == null
                        ? items.getFirst()
                        : expressions.call("tuple", at, items);
            }
            case SqlParser.ArrayContext array ->
                    expressions.call("array", at, expressions.list(array.expressions()));
            default -> throw new IllegalStateException("No builder for " + context.getClass());
        };
    }

    private ExpressionSyntax aliased(
            ExpressionSyntax value, SqlParser.@Nullable IdentifierContext name) {
        return name == null ? value : expressions.alias(value, name);
    }

    private boolean isStandard() {
        return expressions.dialect().isStandard();
    }

    private ExpressionSyntax name(SqlParser.NameContext context, Position at) {
        String word = context.getChildCount() == 1 ? context.getText() : "";
        if (isStandard() && CLOCKS.contains(word.toLowerCase(Locale.ROOT))) {
            return expressions.call(word.toLowerCase(Locale.ROOT), at);
        }
        return switch (word.toUpperCase(Locale.ROOT)) {
            case "CURRENT_DATE" -> expressions.call("today", at);
            case "CURRENT_TIMESTAMP", "LOCALTIMESTAMP" -> expressions.call("now", at);
            default ->
                    new ExpressionSyntax.Name(
                            context.children.stream()
                                    .filter(part -> !part.getText().equals("."))
                                    .map(part ->
                                            part instanceof SqlParser.IdentifierContext name
                                                    ? Lexemes.name(name)
                                                    : "null")
                                    .toList(),
                            at);
        };
    }

    /// The standard's types, which hold more years and finer fractions than Date and DateTime.
    private ExpressionSyntax timeLiteral(SqlParser.TimeLiteralContext context, Position at) {
        StringLiteral text = Lexemes.string(context.getStop());
        if (context.DATE() != null) {
            boolean fitsDate = text.bytes().matches("(19[7-9]|20\\d|21[0-3])\\d-.*");
            return expressions.call(fitsDate ? "toDate" : "toDate32", at, text);
        }
        if (text.bytes().matches("(19[7-9][1-9]|20\\d\\d)-[^.]*")) {
            return expressions.call("toDateTime", at, text);
        }
        return new ExpressionSyntax.Cast(text, new TypeSyntax("timestamp", List.of(), at), at);
    }

    private ExpressionSyntax textInterval(SqlParser.TextIntervalContext context, Position at) {
        String text =
                Lexemes.text(context.STRING())
                        + (context.UNIT() == null ? "" : " " + context.UNIT().getText());
        Matcher part = INTERVAL_PART.matcher(text);
        if (!part.matches()) {
            throw at.error(
                    ErrorCode.SYNTAX_ERROR,
                    "Cannot read the interval "
                            + Quoting.string(text)
                            + ". Write one whole number and one unit, as in '3 days'.");
        }
        BigInteger amount = new BigInteger(part.group(1));
        return interval(new ExpressionSyntax.IntegerLiteral(amount, at), part.group(2));
    }

    private ExpressionSyntax interval(ExpressionSyntax amount, String unit) {
        String known = IntervalUnits.named(unit);
        if (known != null) {
            return expressions.call("toInterval" + known, amount.position(), amount);
        }
        throw amount.position()
                .error(
                        ErrorCode.SYNTAX_ERROR,
                        "Unknown unit " + unit + ". The units are " + IntervalUnits.all() + ".");
    }

    private ExpressionSyntax choice(SqlParser.CaseContext context, Position at) {
        List<ExpressionSyntax> branches = new ArrayList<>();
        for (int i = 0; i < context.when.size(); i++) {
            branches.add(expressions.build(context.when.get(i)));
            branches.add(expressions.build(context.then.get(i)));
        }
        branches.add(
                context.otherwise == null
                        ? new ExpressionSyntax.NullLiteral(at)
                        : expressions.build(context.otherwise));
        if (context.operand == null) {
            return expressions.call("multiIf", at, branches);
        }
        ExpressionSyntax operand = expressions.build(context.operand);
        return expressions.measured(new ExpressionSyntax.Case(operand, branches, at));
    }

    private ExpressionSyntax trim(SqlParser.TrimContext context, Position at) {
        String function =
                switch (context.TRIM_SIDE() == null
                        ? ""
                        : context.TRIM_SIDE().getText().toUpperCase(Locale.ROOT)) {
                    case "LEADING" -> isStandard() ? "ltrim" : "trimLeft";
                    case "TRAILING" -> isStandard() ? "rtrim" : "trimRight";
                    default -> isStandard() ? "btrim" : "trimBoth";
                };
        ExpressionSyntax text = expressions.build(context.text);
        return context.characters == null
                ? expressions.call(function, at, text)
                : expressions.call(function, at, text, expressions.build(context.characters));
    }

    private ExpressionSyntax call(SqlParser.CallContext context, Position at) {
        String name = Lexemes.name(context);
        SqlParser.ArgumentsContext last = context.arguments().getLast();
        List<ExpressionSyntax> arguments = arguments(last);
        if (last.body != null) {
            List<String> parameters =
                    last.names() == null
                            ? List.of(Lexemes.name(last.identifier()))
                            : Lexemes.names(last.names());
            arguments.addFirst(
                    expressions.measured(
                            new ExpressionSyntax.Lambda(
                                    parameters, expressions.build(last.body), at)));
        }
        SqlParser.NullsRuleContext nulls =
                last.nullsRule() != null ? last.nullsRule() : context.nullsRule();
        boolean respects = nulls != null && nulls.RESPECT() != null;
        Matcher picking =
                respects && (context.window() == null || !name.matches("(?i)lag.*|lead.*|.*_value"))
                        ? PICKING.matcher(name + "RespectNulls")
                        : PICKING.matcher(name);
        if (picking.matches()
                && !isStandard()
                && !arguments.isEmpty()
                && context.FILTER() == null) {
            // In a tuple, a NULL is a value that an aggregate does not pass over.
            arguments.set(0, expressions.call("tuple", at, arguments.getFirst()));
            ExpressionSyntax.AggregateCall any =
                    ExpressionSyntax.AggregateCall.of(
                            new ExpressionSyntax.Call(
                                    (picking.group(1) == null ? "any" : "anyLast")
                                            + (picking.group(2) == null && picking.group(3) == null
                                                    ? ""
                                                    : "If"),
                                    arguments,
                                    at));
            return expressions.call(
                    "tupleElement",
                    at,
                    expressions.measured(
                            context.window() == null
                                    ? any
                                    : new ExpressionSyntax.Over(
                                            any,
                                            false,
                                            false,
                                            WindowBuilder.build(context.window(), expressions),
                                            at)),
                    new ExpressionSyntax.IntegerLiteral(BigInteger.ONE, at));
        }
        if (nulls != null
                && (respects
                        ? context.window() == null || !name.matches("(?i)lag.*|lead.*|.*_value")
                        : context.window() == null && isStandard())) {
            throw at.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    "RESPECT NULLS is for any, anyLast, first_value and last_value, and with OVER for lag, lead and nth_value. IGNORE NULLS is for aggregates too.");
        }
        boolean parametric = context.arguments().size() == 2;
        boolean aggregate =
                parametric
                        || nulls != null
                        || last.DISTINCT() != null
                        || last.orderBy() != null
                        || context.WITHIN() != null
                        || context.FILTER() != null
                        || context.window() != null;
        for (SqlParser.ArgumentsContext list : context.arguments()) {
            if (list.from != null || list.length != null || list.placing != null) {
                if (aggregate || arguments.size() != 1) {
                    throw misplacedKeyword(name, at);
                }
                return keywordCall(name, arguments.getFirst(), last, at);
            }
        }
        if (name.matches("(?i)count(If|State|OrNull|OrDefault)*")) {
            arguments.removeIf(argument ->
                    argument instanceof ExpressionSyntax.Star star
                            && star.isPlain()
                            && star.qualifier().isEmpty());
        }
        if (name.equals("lambda")
                && arguments.size() == 2
                && !isStandard()
                && arguments.getFirst() instanceof ExpressionSyntax.Call list
                && list.name().equals("tuple")) {
            return new ExpressionSyntax.Lambda(
                    list.arguments().stream().map(ColumnNames::of).toList(),
                    arguments.getLast(),
                    at);
        }
        if (aggregate) {
            ExpressionSyntax.AggregateCall function =
                    new ExpressionSyntax.AggregateCall(
                            name,
                            parametric ? arguments(context.arguments(0)) : List.of(),
                            last.DISTINCT() != null,
                            arguments,
                            expressions.sortItems(
                                    context.WITHIN() != null ? context.orderBy() : last.orderBy()),
                            context.WITHIN() != null,
                            context.FILTER() == null
                                    ? null
                                    : expressions.build(context.expression()),
                            at);
            return expressions.measured(
                    context.window() == null
                            ? function
                            : new ExpressionSyntax.Over(
                                    function,
                                    nulls != null && nulls.IGNORE() != null,
                                    nulls != null && nulls.RESPECT() != null,
                                    WindowBuilder.build(context.window(), expressions),
                                    at));
        }
        if (name.equalsIgnoreCase("position")
                && arguments.size() == 1
                && arguments.getFirst() instanceof ExpressionSyntax.In in
                && !in.negated()) {
            boolean listed =
                    isStandard()
                            && in.set() instanceof ExpressionSyntax.Call list
                            && list.name().equals("tuple")
                            && list.arguments().size() == 1;
            return expressions.call(
                    "position", at, listed ? in.set().children().getFirst() : in.set(), in.value());
        }
        if (isStandard()
                && name.equals("substring")
                && arguments.size() == 1
                && arguments.getFirst() instanceof ExpressionSyntax.Call similar
                && similar.name().equals("~")) {
            return expressions.call(name, at, similar.arguments());
        }
        if (isStandard() && name.equals("trim")) {
            return expressions.call("btrim", at, arguments);
        }
        if ((name.equalsIgnoreCase("in") || name.equals("notIn")) && arguments.size() == 2) {
            return expressions.measured(
                    new ExpressionSyntax.In(
                            arguments.getFirst(), arguments.getLast(), name.equals("notIn"), at));
        }
        if (!isStandard()
                && (name.equals("nullIn") || name.equals("notNullIn"))
                && arguments.size() == 2) {
            boolean negated = name.equals("notNullIn");
            return expressions.call(
                    "ifNull",
                    at,
                    expressions.measured(
                            new ExpressionSyntax.In(
                                    arguments.getFirst(), arguments.getLast(), negated, at)),
                    new ExpressionSyntax.IntegerLiteral(
                            negated ? BigInteger.ONE : BigInteger.ZERO, at));
        }
        // In quotes, as canonical text has it, the name is the standard's function.
        if (!(name.equals("date_part")
                        && (isStandard()
                                || context.getStart().getType() == SqlLexer.QUOTED_IDENTIFIER))
                && name.matches("(?i)date_?part")
                && arguments.size() == 2
                && arguments.getFirst() instanceof StringLiteral field) {
            return expressions.call(extractor(field.text(), at), at, arguments.getLast());
        }
        // In dateDiff(day, a, b), the unit may go without quotes.
        if (name.matches("(?i)(date|timestamp)_?(diff|add|sub)")
                && arguments.size() >= 3
                && arguments.getFirst() instanceof ExpressionSyntax.Name unit
                && (last.argument(0).getStart().getType() == SqlLexer.UNIT
                        || unit.last()
                                .matches("(?i)SQL_TSI_\\w+|mcs|ss|mi|hh|dd|wk|ww|mm|qq|yy|yyyy"))) {
            arguments.set(
                    0,
                    StringLiteral.of(
                            Objects.requireNonNullElse(
                                            IntervalUnits.named(unit.last()), unit.last())
                                    .toLowerCase(Locale.ROOT),
                            at));
        }
        return expressions.call(context.NOT() != null ? "not" : name, at, arguments);
    }

    private List<ExpressionSyntax> arguments(SqlParser.ArgumentsContext list) {
        List<ExpressionSyntax> arguments = new ArrayList<>();
        for (SqlParser.ArgumentContext argument : list.argument()) {
            arguments.add(expressions.build(argument));
        }
        return arguments;
    }

    /// `EXTRACT(unit FROM x)`, `SUBSTRING(x FROM a FOR b)`, `OVERLAY(x PLACING y FROM a FOR b)` and
    /// `TRIM(characters FROM x)`.
    private ExpressionSyntax keywordCall(
            String name, ExpressionSyntax first, SqlParser.ArgumentsContext context, Position at) {
        ExpressionSyntax from =
                context.from == null
                        ? new ExpressionSyntax.IntegerLiteral(BigInteger.ONE, at)
                        : expressions.build(context.from);
        if (context.placing != null) {
            if (!name.equals("overlay") || context.from == null) {
                throw misplacedKeyword(name, at);
            }
            ExpressionSyntax placed = expressions.build(context.placing);
            return context.length == null
                    ? expressions.call(name, at, first, placed, from)
                    : expressions.call(
                            name, at, first, placed, from, expressions.build(context.length));
        }
        if (name.equalsIgnoreCase("substring")) {
            return context.length == null
                    ? expressions.call("substring", at, first, from)
                    : expressions.call(
                            "substring", at, first, from, expressions.build(context.length));
        }
        if (context.length == null && name.equalsIgnoreCase("trim")) {
            return expressions.call(isStandard() ? "btrim" : "trimBoth", at, from, first);
        }
        if (context.length == null && name.equalsIgnoreCase("extract")) {
            String field = first instanceof StringLiteral text ? text.text() : SqlText.of(first);
            return isStandard()
                    ? expressions.call(name, at, StringLiteral.of(field, at), from)
                    : expressions.call(extractor(field, at), at, from);
        }
        throw misplacedKeyword(name, at);
    }

    private static String extractor(String field, Position at) {
        return switch (Objects.requireNonNullElse(IntervalUnits.named(field), field)
                .toUpperCase(Locale.ROOT)) {
            case "YEAR" -> "toYear";
            case "ISOYEAR" -> "toISOYear";
            case "QUARTER" -> "toQuarter";
            case "MONTH" -> "toMonth";
            case "WEEK" -> "toISOWeek";
            case "DAY" -> "toDayOfMonth";
            case "DOY" -> "toDayOfYear";
            case "ISODOW" -> "toDayOfWeek";
            case "HOUR" -> "toHour";
            case "MINUTE" -> "toMinute";
            case "SECOND" -> "toSecond";
            case "MILLISECOND" -> "toMillisecond";
            case "EPOCH" -> "toUnixTimestamp";
            default ->
                    throw at.error(
                            ErrorCode.SYNTAX_ERROR,
                            "Cannot extract "
                                    + field
                                    + ". The fields are YEAR, ISOYEAR, QUARTER, MONTH, WEEK, DAY, DOY, ISODOW, HOUR, MINUTE, SECOND, MILLISECOND and EPOCH.");
        };
    }

    private static CoppiceException misplacedKeyword(String name, Position at) {
        return at.error(
                ErrorCode.SYNTAX_ERROR,
                "Syntax error in the call of " + name + ": separate its arguments by commas.");
    }

    private static ExpressionSyntax placeholder(SqlParser.PlaceholderContext context) {
        Position at = Lexemes.position(context);
        String text = context.getText();
        int colon = text.indexOf(':');
        return new ExpressionSyntax.Cast(
                new ExpressionSyntax.Call(
                        ExpressionSyntax.VIEW_PARAMETER,
                        List.of(
                                ExpressionSyntax.StringLiteral.of(
                                        text.substring(1, colon).strip(), at)),
                        at),
                Parser.type(text.substring(colon + 1, text.length() - 1)),
                at);
    }
}
