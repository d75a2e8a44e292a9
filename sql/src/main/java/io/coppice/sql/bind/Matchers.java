package io.coppice.sql.bind;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Expression;
import io.coppice.core.regex.Regex;
import io.coppice.core.regex.RegexMatcher;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Transformer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Binds what stands for several values: `*`, `COLUMNS(...)` and `tuple.*` with their transformers,
/// and `untuple(x)`.
record Matchers(Binding binding, ExpressionBinder binder) {
    /// @param column the name by which transformers know it
    /// @param title its name in a result
    record Match(String column, String title, Expression value) {}

    static boolean isMatcher(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Star
                || (syntax instanceof ExpressionSyntax.Aliased aliased
                        && isUntuple(aliased.value()))
                || isUntuple(syntax);
    }

    private static boolean isUntuple(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Call call
                && call.name().equals("untuple")
                && call.arguments().size() == 1;
    }

    List<Match> expand(ExpressionSyntax matcher) {
        if (!(matcher instanceof ExpressionSyntax.Star star)) {
            ExpressionSyntax tuple =
                    (matcher instanceof ExpressionSyntax.Aliased aliased
                                    ? aliased.value()
                                    : matcher)
                            .children()
                            .getFirst();
            return fields(
                    binder.bind(tuple),
                    field ->
                            matcher instanceof ExpressionSyntax.Aliased aliased
                                    ? aliased.alias() + "." + field
                                    : "tupleElement("
                                            + ColumnNames.of(tuple)
                                            + ", "
                                            + Quoting.string(field)
                                            + ")",
                    matcher.position());
        }
        List<Match> matches = chosen(star);
        for (Transformer transformer : star.transformers()) {
            matches =
                    switch (transformer) {
                        case Transformer.Except except -> without(matches, except, star.position());
                        case Transformer.Replace replace ->
                                replaced(matches, replace, star.position());
                        case Transformer.Apply(ExpressionSyntax function) ->
                                matches.stream().map(match -> applied(function, match)).toList();
                    };
        }
        binding.count(matches.size(), star.position());
        return matches;
    }

    /// Binds something with a list in which names stand in the place of the matchers.
    <T> T within(List<ExpressionSyntax> list, Function<List<ExpressionSyntax>, T> work) {
        Map<String, Expression> values = new HashMap<>();
        List<ExpressionSyntax> expanded = new ArrayList<>();
        for (ExpressionSyntax item : list) {
            if (!isMatcher(item)) {
                expanded.add(item);
                continue;
            }
            for (Match match : expand(item)) {
                // The number keeps it from hiding what another item names.
                String name = match.title + "#" + values.size();
                values.put(name, match.value);
                expanded.add(new ExpressionSyntax.Name(List.of(name), item.position()));
            }
        }
        return binder.names().withValues(values, () -> work.apply(expanded));
    }

    private List<Match> chosen(ExpressionSyntax.Star star) {
        if (!star.chosen().isEmpty()
                && !(star.chosen().size() == 1
                        && star.chosen().getFirst() instanceof ExpressionSyntax.StringLiteral)) {
            return star.chosen().stream()
                    .map(column ->
                            new Match(
                                    ColumnNames.of(column),
                                    ColumnNames.of(column),
                                    binder.bind(column)))
                    .toList();
        }
        List<Match> all = all(star);
        return star.chosen().isEmpty()
                ? all
                : all.stream()
                        .filter(matching((ExpressionSyntax.StringLiteral) star.chosen().getFirst()))
                        .toList();
    }

    private List<Match> all(ExpressionSyntax.Star star) {
        NameResolver names = binder.names();
        if (!star.qualifier().isEmpty()
                && !binding.dialect().isStandard()
                && names.scope().ofTable(star.qualifier(), false).isEmpty()) {
            ExpressionSyntax.Name tuple =
                    new ExpressionSyntax.Name(star.qualifier(), star.position());
            if (names.knows(tuple)
                    || names.knows(
                            new ExpressionSyntax.Name(
                                    star.qualifier().subList(0, 1), star.position()))) {
                return fields(
                        binder.bind(tuple),
                        field -> ColumnNames.of(tuple) + "." + field,
                        star.position());
            }
        }
        return names.expand(star).stream()
                .map(entry ->
                        new Match(
                                entry.name(),
                                binding.dialect().isStandard()
                                        ? entry.name()
                                        : names.scope().resultName(entry),
                                entry.column()))
                .toList();
    }

    private List<Match> fields(Expression tuple, UnaryOperator<String> title, Position position) {
        List<String> own = tuple.type().fieldNames();
        List<Assignment> fields = WholeRows.fields(tuple, binding, position);
        return IntStream.range(0, fields.size())
                .mapToObj(i -> {
                    String name = own.isEmpty() ? String.valueOf(i + 1) : own.get(i);
                    return new Match(name, title.apply(name), fields.get(i).value());
                })
                .toList();
    }

    private static Predicate<Match> matching(ExpressionSyntax.StringLiteral pattern) {
        RegexMatcher matcher =
                ErrorPositions.at(pattern.position(), () -> Regex.compile(pattern.text(), 0))
                        .matcher();
        return match -> {
            byte[] name = match.column.getBytes(UTF_8);
            return matcher.matches(name, 0, name.length);
        };
    }

    private List<Match> without(List<Match> matches, Transformer.Except except, Position position) {
        List<String> names =
                except.names().stream()
                        .map(name ->
                                binder.names().scope().names().contains(name)
                                        ? name
                                        : known(name, matches, "EXCEPT", position))
                        .toList();
        Predicate<Match> gone =
                except.pattern() == null
                        ? match -> names.contains(match.column)
                        : matching(except.pattern());
        return matches.stream().filter(gone.negate()).toList();
    }

    private static String known(
            String name, List<Match> matches, String clause, Position position) {
        List<String> names = matches.stream().map(Match::column).toList();
        return Names.match(name, names)
                .orElseThrow(() ->
                        position.error(
                                ErrorCode.UNKNOWN_IDENTIFIER,
                                "Unknown column "
                                        + name
                                        + " in "
                                        + clause
                                        + "."
                                        + Suggestions.hint(name, names)));
    }

    private List<Match> replaced(
            List<Match> matches, Transformer.Replace replace, Position position) {
        List<Match> result = new ArrayList<>(matches);
        for (ExpressionSyntax.Aliased value : replace.values()) {
            String column =
                    replace.strict()
                            ? known(value.alias(), matches, "REPLACE", position)
                            : value.alias();
            result.replaceAll(match ->
                    match.column.equals(column)
                            ? new Match(
                                    column,
                                    column,
                                    binder.names()
                                            .withValues(
                                                    Map.of(column, match.value),
                                                    () -> binder.bind(value.value())))
                            : match);
        }
        return result;
    }

    private Match applied(ExpressionSyntax function, Match match) {
        Position at = function.position();
        List<ExpressionSyntax> argument =
                List.of(new ExpressionSyntax.Name(List.of(match.title), at));
        ExpressionSyntax.Lambda lambda =
                function instanceof ExpressionSyntax.Lambda own
                        ? own
                        : function instanceof ExpressionSyntax.Call call
                                        && call.name().equals("lambda")
                                        && call.arguments().size() == 2
                                ? new ExpressionSyntax.Lambda(
                                        call.arguments().getFirst().children().stream()
                                                .map(ColumnNames::of)
                                                .toList(),
                                        call.arguments().getLast(),
                                        at)
                                : null;
        if (lambda != null) {
            return new Match(
                    match.column,
                    ColumnNames.of(lambda.body())
                            .replaceAll(
                                    "\\b"
                                            + Pattern.quote(String.join("", lambda.parameters()))
                                            + "\\b(?!\\()",
                                    Matcher.quoteReplacement(match.title)),
                    binder.applyLambda(lambda, List.of(match.value), at));
        }
        ExpressionSyntax call =
                function instanceof ExpressionSyntax.Call parametric
                        ? new ExpressionSyntax.AggregateCall(
                                parametric.name(),
                                parametric.arguments(),
                                false,
                                argument,
                                List.of(),
                                false,
                                null,
                                at)
                        : new ExpressionSyntax.Call(ColumnNames.of(function), argument, at);
        return new Match(
                match.column,
                ColumnNames.of(call),
                binder.names()
                        .withValues(Map.of(match.title, match.value), () -> binder.bind(call)));
    }
}
