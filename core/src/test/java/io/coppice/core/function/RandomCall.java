package io.coppice.core.function;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Zone;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.comparison.Items;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A random call of one function over a random zone, made from the function's declared parameters
/// alone.
final class RandomCall {
    static final int ROWS = 12;

    private static final List<ScalarFunction> ALL =
            FunctionRegistry.builtIn().families().values().stream().flatMap(List::stream).toList();
    private static final Map<String, List<String>> CONSTANTS =
            Map.of(
                    "time zone",
                    AwkwardValues.ZONES,
                    "unit",
                    Stream.of(IntervalUnit.values()).map(IntervalUnit::title).toList(),
                    "format",
                    List.of(
                            "%F",
                            "%F %T",
                            "%d/%m/%Y",
                            "%H:%i",
                            "%Y%m",
                            "%m-%d %H",
                            "%M %y",
                            "%W",
                            "%G-%V",
                            "%j %p",
                            "%S.%f",
                            "%R%z",
                            "%Y",
                            "%i",
                            "%C %Q",
                            "x"),
                    "pattern",
                    List.of(
                            "^a",
                            "^ab*",
                            "^a.b",
                            "^ab$",
                            "^a|b",
                            "^a(b|a)",
                            "ab?",
                            "b$",
                            "^\\%a",
                            "(?i)^a",
                            "^a{0}",
                            "[^a]+",
                            "^(a)(b)?",
                            ""),
                    "template",
                    List.of("{}", "a{0}{0}", "{}-{}", "{{}}"),
                    "separator",
                    List.of("a", " ", "ab", ""),
                    "token",
                    List.of("a", "ab", "12"),
                    "tokenizer",
                    List.of(
                            "splitByNonAlpha",
                            "splitByString",
                            "ngrams",
                            "ngrams(1)",
                            "asciiCJK",
                            "array"),
                    "aggregate",
                    List.of("min", "uniq", "groupArray", "maxState", "count"));

    /// Text that a parameter of this name must have for its function to give anything.
    private static final Map<String, List<String>> WELL_FORMED =
            Map.ofEntries(
                    Map.entry("JSON path", List.of("$", "$.a[*]", "$.a[0 to 2]", "$[1].a")),
                    Map.entry("network", List.of("10.0.0.0/8", "::/1", "128.0.0.0/1")),
                    Map.entry(
                            "ULID",
                            List.of("01GNB2S2FGN2P93QPXDNB4EN2R", "7ZZZZZZZZZZZZZZZZZZZZZZZZZ")),
                    Map.entry(
                            "url",
                            List.of(
                                    "http://u:p@www.a.co.uk:80/p/?a=1&b#c",
                                    "//a.b",
                                    "a.",
                                    "?=",
                                    "http://[",
                                    "www.")),
                    Map.entry("encoded", List.of("", "MFRA====", "YWI=", "YWJj")),
                    Map.entry("hexadecimal", List.of("85283473fffffff", "0x1L")),
                    Map.entry("pooling", List.of("pooled", "unpooled")),
                    Map.entry("Point text", List.of("POINT(1 2)")),
                    Map.entry(
                            "LineString text", List.of("LINESTRING(1 2, 3 4)", "linestring empty")),
                    Map.entry("Polygon text", List.of("POLYGON((0 0, 0 2, 2 2))", "POLYGON EMPTY")),
                    Map.entry("MultiPolygon text", List.of("MULTIPOLYGON(((0 0, 0 2, 2 2, 0 0)))")),
                    Map.entry("charset", List.of("UTF-8", "latin1", "UTF-16LE")),
                    Map.entry("units", List.of("hours", "", "nanoseconds")),
                    Map.entry("span", List.of("1h 30min", "2.5 days")),
                    Map.entry("readable size", List.of("1.5 KiB", "16 EiB", "3MB")),
                    Map.entry("geohash", List.of("ezs42", "", "zzzzzzzzzzzzz")),
                    Map.entry(
                            "written time",
                            List.of(
                                    "2024-02-29",
                                    "2024-02-29 10:00:00",
                                    "2024-02-29 10:00:00.5",
                                    "1/2/2300 3 PM",
                                    "1700000000",
                                    "9999-12-31")),
                    Map.entry("MySQL format", List.of("%F", "%F %T")),
                    Map.entry("Joda format", List.of("yyyy-MM-dd", "y-M-d H:m:s.SSS")));

    /// The same for numbers.
    private static final Map<String, List<Long>> MEANINGFUL =
            Map.of(
                    "cell",
                    List.of(
                            599686042433355775L,
                            599686043507097599L,
                            599686042433355775L,
                            599686043507097599L,
                            585961082523222015L),
                    "directed edge",
                    List.of(1248204388774707199L, 1320261982812635135L),
                    "resolution",
                    List.of(0L, 4L, 5L, 6L),
                    "steps",
                    List.of(0L, 1L, 2L),
                    "characters in each",
                    List.of(1L, 2L),
                    "times",
                    List.of(0L, 3L));

    static final List<String> DOCUMENTS =
            List.of(
                    "{\"a\": [1, -2.5e3, \"\\u00e9\", null], \"\": {\"ab\": true}}",
                    "[[], {\"a\": 18446744073709551615}, \"2024-01-31\"]",
                    "7",
                    "{\"a\": 7, \"b\": \"2024-01-31\"}",
                    "{\"a\":",
                    "[1,]");

    final List<Column> columns = new ArrayList<>();
    final List<Vector> vectors = new ArrayList<>();
    final List<Expression> arguments;
    final FunctionContext context;

    private final Random random;
    private final AwkwardValues values;

    RandomCall(ScalarFunction declared, Random random) {
        this(declared, random, AwkwardValues.TYPES);
    }

    RandomCall(ScalarFunction declared, Random random, List<DataType> types) {
        this.random = random;
        this.values = new AwkwardValues(random, types);
        this.context =
                new FunctionContext(
                        ZoneId.of(values.pick(AwkwardValues.ZONES)),
                        Instant.ofEpochSecond(1_700_000_000),
                        "default");
        this.arguments = arguments(declared, true);
    }

    private List<Expression> arguments(ScalarFunction declared, boolean mayNest) {
        List<Expression> chosen = new ArrayList<>();
        for (Parameter parameter : declared.parameters()) {
            int count =
                    parameter.isRepeated()
                            ? random.nextInt(3)
                            : parameter.isOptional() ? random.nextInt(2) : 1;
            for (int i = 0; i < count; i++) {
                // Wider bounds would only make arrays of millions of elements.
                Parameter sized =
                        declared.name().equals("range")
                                        || Set.of("size", "last key").contains(parameter.name())
                                ? Parameter.of("byte", type -> type.bits() == 8)
                                : parameter;
                chosen.add(argument(sized, chosen, mayNest));
            }
            if (count == 0) {
                break;
            }
        }
        return chosen;
    }

    private Expression argument(Parameter parameter, List<Expression> earlier, boolean mayNest) {
        if (parameter.name().matches("ring|point|shape|ranges")) {
            DataType point = DataType.tuple(List.of(DataType.INT8, DataType.INT8));
            DataType type = parameter.name().equals("point") ? point : DataType.array(point);
            return column(type, values.column(type, ROWS));
        }
        if (CONSTANTS.containsKey(parameter.name())
                || (parameter.name().equals("value")
                        && earlier.isEmpty()
                        && random.nextInt(20) == 0)) {
            return Literal.of(
                    values.pick(CONSTANTS.getOrDefault(parameter.name(), CONSTANTS.get("unit"))));
        }
        if (parameter.name().equals("integers")) {
            DataType integers = DataType.array(DataType.INT16);
            return column(integers, values.column(integers, ROWS));
        }
        if (WELL_FORMED.containsKey(parameter.name())) {
            VectorBuilder texts = new VectorBuilder(DataType.STRING, ROWS);
            IntStream.range(0, ROWS)
                    .forEach(_ ->
                            texts.appendString(values.pick(WELL_FORMED.get(parameter.name()))));
            return parameter.isConstant()
                    ? Literal.ofRow(DataType.STRING, texts.build(), 0)
                    : column(DataType.STRING, texts.build());
        }
        if (MEANINGFUL.containsKey(parameter.name()) && parameter.accepts().test(DataType.UINT64)) {
            long[] numbers =
                    IntStream.range(0, ROWS)
                            .mapToLong(_ -> values.pick(MEANINGFUL.get(parameter.name())))
                            .toArray();
            return parameter.isConstant()
                    ? Literal.of(DataType.UINT64, numbers[0])
                    : column(DataType.UINT64, LongVector.of(numbers));
        }
        if (parameter.name().equals("chance")) {
            return Literal.of(random.nextDouble());
        }
        if (parameter.name().equals("intervals")) {
            return Literal.of(DataType.interval(IntervalUnit.DAY), random.nextInt(-3, 4));
        }
        if (parameter.name().equals("NULL")) {
            return Literal.nullOf(DataType.NOTHING);
        }
        if (parameter.name().equals("to")) {
            return earlier.getLast();
        }
        if (parameter.name().matches("state|bitmap")) {
            BoundAggregate states =
                    AggregateRegistry.bind(
                            parameter.name().equals("state") ? "maxState" : "groupBitmapState",
                            List.of(),
                            List.of(DataType.INT16),
                            false);
            return column(
                    states.type(),
                    states.ofEachRow(values.column(DataType.INT16, ROWS), ROWS, Scratch.HEAP));
        }
        Expression ofDocuments = ofDocuments(parameter.name());
        if (ofDocuments != null) {
            return ofDocuments;
        }
        if (parameter.name().equals("json")) {
            VectorBuilder documents = new VectorBuilder(DataType.STRING, ROWS);
            IntStream.range(0, ROWS).forEach(_ -> documents.appendString(values.pick(DOCUMENTS)));
            return column(DataType.STRING, documents.build());
        }
        Expression sibling = earlier.isEmpty() ? null : earlier.getLast();
        if (parameter.isConstant() && parameter.accepts().test(DataType.array(DataType.INT8))) {
            return constantArray(sibling);
        }
        boolean alike =
                sibling != null
                        && sibling.type().kind() != Kind.NOTHING
                        && parameter.accepts().test(sibling.type())
                        && random.nextBoolean();
        DataType type = alike ? sibling.type().bare() : values.type(parameter.accepts());
        if (parameter.isConstant() || random.nextInt(earlier.isEmpty() ? 12 : 2) == 0) {
            return constant(type, alike ? sibling : null);
        }
        if (alike && random.nextInt(6) == 0) {
            return sibling;
        }
        for (int attempt = 0;
                mayNest && attempt < 4 && random.nextInt(attempt == 0 ? 5 : 1) == 0;
                attempt++) {
            ScalarFunction inner = values.pick(ALL);
            try {
                Expression nested =
                        FunctionRegistry.builtIn()
                                .call(inner.name(), arguments(inner, false), context);
                if (nested.deterministic() && parameter.accepts().test(nested.type())) {
                    return nested;
                }
            } catch (CoppiceException unfitArguments) {
                // Another function is tried.
            }
        }
        DataType columnType = type.withNullable(random.nextInt(4) == 0);
        return column(columnType, values.column(columnType, ROWS));
    }

    /// An argument of the functions of documents and of dynamic values, if the parameter is one.
    private Expression ofDocuments(String parameter) {
        DataType variant = DynamicType.variant(List.of(DataType.INT64, DataType.STRING));
        return switch (parameter) {
            case "JSON" -> documents(DataType.DOCUMENT);
            case "VARIANT" -> documents(DataType.SEMI_STRUCTURED);
            case "document" ->
                    documents(
                            values.pick(
                                    List.of(
                                            DataType.DOCUMENT,
                                            DataType.SEMI_STRUCTURED,
                                            DataType.JSONB)));
            case "Dynamic", "Dynamic or Variant", "Dynamic or other" -> documents(DataType.DYNAMIC);
            case "Variant" -> documents(variant);
            case "function" ->
                    Literal.of(
                            values.pick(List.of("toString", "negate", "length", "plus", "less")));
            case "place of the path" -> Literal.of(DataType.UINT8, 0);
            case "keys of the path" ->
                    Items.asArray(
                            DataType.STRING,
                            Literal.of(values.pick(List.of("a", "", "b"))).value());
            default -> null;
        };
    }

    private Column documents(DataType type) {
        return column(type, values.column(type, ROWS));
    }

    private Column column(DataType type, Vector rows) {
        columns.add(new Column(columns.size(), "c" + columns.size(), type));
        vectors.add(rows);
        return columns.getLast();
    }

    /// Often one of the sibling's own values, since that is where comparisons turn.
    private Literal constant(DataType type, Expression sibling) {
        if (random.nextInt(40) == 0) {
            return Literal.nullOf(random.nextBoolean() ? DataType.NOTHING : type);
        }
        if (sibling instanceof Column column && random.nextBoolean()) {
            Literal row =
                    Literal.ofRow(column.type(), vectors.get(column.id()), random.nextInt(ROWS));
            if (type.kind() != Kind.STRING || row.isNull() || random.nextInt(3) == 0) {
                return row;
            }
            byte[] start =
                    Arrays.copyOf(row.bytesValue(), random.nextInt(row.bytesValue().length + 1));
            return new Literal(
                    type,
                    BytesVector.of(
                            new TextBuffer()
                                    .append(values.pick(List.of("", "", "", "%", "_")))
                                    .append(start)
                                    .append(values.pick(List.of("", "%", "%", "_%", "%a")))
                                    .toByteArray()));
        }
        if ((type.isInteger() || type.kind() == Kind.INTERVAL) && random.nextBoolean()) {
            return Literal.of(
                    type,
                    Math.clamp(
                            random.nextInt(-3, 10),
                            type.minValue(),
                            type.ordersUnsigned() ? 9 : type.maxValue()));
        }
        return new Literal(type, values.column(type, 1));
    }

    private Literal constantArray(Expression sibling) {
        boolean alike = sibling instanceof Column && random.nextInt(4) == 0;
        DataType type = alike ? sibling.type() : values.type(_ -> true);
        type = type.withNullable(type.nullable() || random.nextInt(4) == 0);
        VectorBuilder items = new VectorBuilder(type, 8);
        items.append(values.column(type, random.nextInt(6)), Scratch.HEAP);
        if (alike) {
            items.appendFlat(vectors.get(((Column) sibling).id()), 0, random.nextInt(ROWS + 1));
        }
        return Items.asArray(type, items.build());
    }

    Zone zone() {
        List<Bounds> statistics =
                columns.stream()
                        .map(column -> values.statistics(column.type(), vectors.get(column.id())))
                        .toList();
        return statistics::get;
    }

    /// One row's inputs, for a failure's message.
    String show(int row) {
        return columns.stream()
                        .map(column ->
                                column
                                        + " "
                                        + column.type()
                                        + " = "
                                        + ValueWriter.of(column.type(), ZoneId.of("UTC"))
                                                .show(vectors.get(column.id()), row))
                        .toList()
                + " in "
                + context.sessionZone();
    }
}
