package io.coppice.bench.sweep;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Makes calls of every declared function. A parameter gets the columns whose types it accepts, and
/// the usual constants for its name. A call is kept if its results vary over the first rows: one
/// for each type of the first column, with constants where it can have them, and one of columns
/// alone.
final class ScalarCalls {
    private record Argument(String sql, Expression value) {}

    /// What has no declaration, since the binder makes it, and what people write more often than
    /// one call would show.
    private static final List<String> WRITTEN =
            List.of(
                    "arrayMap(x -> x * 2, numbers)",
                    "arrayMap(x -> x + amount, numbers)",
                    "arrayFilter(x -> x > 20, numbers)",
                    "arrayFilter(x -> x LIKE '%1', tags)",
                    "arrayExists(x -> x = word, tags)",
                    "arraySum(x -> x * x, numbers)",
                    "arrayFirst(x -> x > 20, numbers)",
                    "arraySort(x -> -x, numbers)",
                    "JSONExtract(document, 'tags', 'Array(String)')",
                    "JSONExtractString(document, 'user', 'name')",
                    "CAST(price AS Float64)",
                    "toInt64(digits)",
                    "toFloat64(fraction)",
                    "toDecimal64(fraction, 2)",
                    "multiSearchAny(url, ['site77.', 'forum/ab', 'id=99'])",
                    "format('{} and {}', word, digits)",
                    "arrayCount(x -> x > 20, numbers)",
                    "arrayAll(x -> x > 2, numbers)",
                    "arrayFirstIndex(x -> x > 20, numbers)",
                    "concatWithSeparator('-', word, digits)",
                    "map('a', amount, 'b', other)",
                    "dateAdd(day, small, seen)",
                    "hasAny(numbers, range(20, 300))",
                    "toDateTime(time_text)",
                    "toHour(seen, 'Europe/Rome')",
                    "toStartOfDay(exact, 'America/New_York')",
                    "like(url, '%forum/%id=12%')",
                    "like(url, 'http://www.%')",
                    "ilike(url, '%SHOP/ab%')",
                    "match(url, '(?i)shop/[a-f]{4}')",
                    "match(url, 'site(12|77)[0-9]|news/ff')",
                    "match(word, '^[a-z]+\\\\d{6}$')",
                    "replaceRegexpOne(url, '^https?://(?:www\\\\.)?([^/]+)/.*$', '\\\\1')",
                    "replaceRegexpAll(url, '[^a-z]+', ' ')");

    private static final Map<String, List<Object>> CONSTANTS =
            Map.ofEntries(
                    Map.entry("unit", List.of("month", "day")),
                    Map.entry("format", List.of("%Y-%m-%d %H:%i")),
                    Map.entry("pattern", List.of("e([12][0-9]+)[.]")),
                    Map.entry("template", List.of("{} and {}")),
                    Map.entry("separator", List.of("/")),
                    Map.entry("token", List.of("forum")),
                    Map.entry("tokenizer", List.of("splitByString", "ngrams", "asciiCJK")),
                    Map.entry("characters", List.of("htp0123")),
                    Map.entry("aggregate", List.of("max")),
                    Map.entry("network", List.of("128.0.0.0/2")),
                    Map.entry("time zone", List.of("Europe/Rome")),
                    Map.entry("length", List.of(12)),
                    Map.entry("key or position", List.of("name", "score", "id", "ok", "tags")));
    private static final List<Object> ANY_CONSTANTS =
            List.of(2, 500_000, "forum", "name", "k3", "site7", "%forum%", "http://www");
    private static final Set<String> RARELY_GIVEN =
            Set.of("time zone", "mode", "start", "ignored", "seed");
    private static final int MOST_TRIES = 300;
    private static final int MOST_REFUSALS = 12;
    private static final FunctionContext CONTEXT = FunctionContext.inZone(ZoneOffset.UTC);

    private final Batch rows;
    private final Predicate<String> peerTakes;
    private final List<Column> columns = new ArrayList<>();

    /// @param peerTakes whether ClickHouse can compute a call
    ScalarCalls(Batch rows, Predicate<String> peerTakes) {
        this.peerTakes = peerTakes;
        this.rows = rows;
        SampleTable.COLUMNS.forEach(
                source -> columns.add(new Column(columns.size(), source.name(), source.type())));
    }

    /// The calls of the functions whose names pass a test. Those that get none go to `untimed`.
    List<String> all(Predicate<String> wanted, List<String> untimed) {
        List<String> calls = new ArrayList<>();
        FunctionRegistry.builtIn().families().values().stream()
                .flatMap(List::stream)
                .filter(function ->
                        !function.isInternal()
                                && !function.parameters().isEmpty()
                                && wanted.test(function.name()))
                .forEach(function -> {
                    Collection<String> made = of(function, 2);
                    made = made.isEmpty() ? of(function, 1).stream().limit(1).toList() : made;
                    calls.addAll(made);
                    if (made.isEmpty()
                            && written()
                                    .noneMatch(call ->
                                            call.matches("(.*\\W)?" + function.name() + "\\(.*"))) {
                        untimed.add(function.name());
                    }
                });
        written()
                .filter(call -> wanted.test(call.substring(0, call.indexOf('('))))
                .forEach(calls::add);
        return calls;
    }

    private static Stream<String> written() {
        return Stream.concat(WRITTEN.stream(), ComposedCalls.all().stream());
    }

    /// @param fewestResults how many different results a call must have
    private Collection<String> of(ScalarFunction function, int fewestResults) {
        List<Parameter> parameters =
                function.parameters().stream()
                        .filter(parameter ->
                                !(parameter.isOptional()
                                        && RARELY_GIVEN.contains(parameter.name())))
                        .toList();
        int required =
                (int) parameters.stream().filter(parameter -> !parameter.isOptional()).count();
        Map<String, String> calls = new LinkedHashMap<>();
        Set<String> refused = new HashSet<>();
        for (int count = parameters.size(); count >= required && calls.isEmpty(); count--) {
            for (Column first : columns) {
                for (boolean constants : new boolean[] {true, false}) {
                    String kind =
                            constants
                                    ? family(first.type())
                                    : "columns of "
                                            + (first.type().lane() == Lane.DOUBLE
                                                    ? Lane.LONG
                                                    : first.type().lane());
                    if (!calls.containsKey(kind) && refused.size() < MOST_REFUSALS) {
                        combinations(parameters.subList(0, count), first, constants)
                                .limit(MOST_TRIES)
                                .filter(arguments -> results(function, arguments) >= fewestResults)
                                .findFirst()
                                .map(arguments ->
                                        arguments.stream()
                                                .map(Argument::sql)
                                                .collect(
                                                        Collectors.joining(
                                                                ", ", function.name() + "(", ")")))
                                .filter(call -> !refused.contains(call))
                                .ifPresent(call -> {
                                    if (calls.containsValue(call) || peerTakes.test(call)) {
                                        calls.put(kind, call);
                                    } else {
                                        refused.add(call);
                                    }
                                });
                    }
                }
            }
        }
        return new LinkedHashSet<>(calls.values());
    }

    private static String family(DataType type) {
        return type.isInteger() ? "integer" : type.bare().toString();
    }

    /// The first parameter that may vary gets the given column.
    private Stream<List<Argument>> combinations(
            List<Parameter> parameters, Column first, boolean constants) {
        Stream<List<Argument>> made = Stream.of(List.of());
        boolean placed = false;
        for (Parameter parameter : parameters) {
            Stream<Argument> offered =
                    !placed && !parameter.isConstant()
                            ? Stream.of(new Argument(first.name(), first))
                            : parameter.isConstant()
                                    ? constants(parameter)
                                    : constants
                                            ? Stream.concat(
                                                    constants(parameter), columnsBeside(first))
                                            : columnsBeside(first);
            placed |= !parameter.isConstant();
            List<Argument> choices =
                    offered.filter(argument -> parameter.accepts().test(argument.value.type()))
                            .toList();
            made =
                    made.flatMap(before ->
                            choices.stream()
                                    .filter(next -> !before.contains(next))
                                    .map(next ->
                                            Stream.concat(before.stream(), Stream.of(next))
                                                    .toList()));
        }
        return made;
    }

    /// Those of the same type come first, but small numbers before large ones, since they may be
    /// counts.
    private Stream<Argument> columnsBeside(Column first) {
        return columns.stream()
                .filter(column -> !column.type().nullable())
                .sorted(
                        Comparator.comparing((Column column) -> !column.type().equals(first.type()))
                                .thenComparing(column -> !column.name().equals("small")))
                .map(column -> new Argument(column.name(), column));
    }

    private static Stream<Argument> constants(Parameter parameter) {
        List<Argument> plain =
                CONSTANTS.getOrDefault(parameter.name(), ANY_CONSTANTS).stream()
                        .map(value ->
                                value instanceof Integer number
                                        ? new Argument(
                                                number.toString(),
                                                Literal.of(
                                                        number < 256
                                                                ? DataType.UINT8
                                                                : DataType.UINT32,
                                                        number))
                                        : new Argument(
                                                "'" + value + "'", Literal.of(value.toString())))
                        .toList();
        return Stream.concat(
                plain.stream(),
                Stream.of(
                        called("toIntervalHour", Literal.of(DataType.UINT8, 6), "6"),
                        called("array", Literal.of(DataType.UINT8, 7), "7"),
                        called("array", Literal.of("site7"), "'site7'")));
    }

    private static Argument called(String function, Literal argument, String sql) {
        return new Argument(
                function.equals("array") ? "[" + sql + "]" : function + "(" + sql + ")",
                FunctionRegistry.builtIn().call(function, List.of(argument), CONTEXT));
    }

    /// How many different results a call has over the first rows, or 0 if it is unsuitable.
    private long results(ScalarFunction function, List<Argument> arguments) {
        try {
            Expression call =
                    FunctionRegistry.builtIn()
                            .call(
                                    function.identity(),
                                    arguments.stream().map(Argument::value).toList(),
                                    CONTEXT);
            // A function of large counts makes large values, which tell nothing of its usual speed.
            if (new Evaluator(List.of(call), columns)
                            .evaluate(firstRow(), Scratch.HEAP)
                            .column(0)
                            .byteSize()
                    > 1000) {
                return 0;
            }
            Vector results =
                    new Evaluator(List.of(call), columns).evaluate(rows, Scratch.HEAP).column(0);
            ValueWriter writer = ValueWriter.of(call.type(), ZoneOffset.UTC);
            return results.byteSize() > 1000L * results.size()
                    ? 0
                    : IntStream.range(0, results.size())
                            .mapToObj(row -> writer.show(results, row))
                            .distinct()
                            .count();
        } catch (CoppiceException unsuitable) {
            return 0;
        }
    }

    private Batch firstRow() {
        return new Batch(
                rows.columns().stream().map(column -> column.slice(0, 1, Scratch.HEAP)).toList(),
                1);
    }
}
