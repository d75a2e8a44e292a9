package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.json.JsonPaths.Dialect;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.type.JsonType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.JsonValueWriter;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/// PostgreSQL's `->` and `->>`, and ClickHouse's `JSONExtract` family. Text that is not JSON has no
/// values.
public final class JsonFunctions {
    static final Parameter DOCUMENT =
            Parameter.of("json", type -> type.isDocument() || type.kind() == Kind.STRING);
    private static final Parameter STEP = TEXT.or(INTEGER).named("key or position");
    private static final DataType KINDS =
            DataType.enumeration(
                    Kind.ENUM8,
                    List.of(
                            new DataType.Label("Null", 0),
                            new DataType.Label("String", '"'),
                            new DataType.Label("Array", '['),
                            new DataType.Label("Bool", 'b'),
                            new DataType.Label("Double", 'd'),
                            new DataType.Label("Int64", 'i'),
                            new DataType.Label("UInt64", 'u'),
                            new DataType.Label("Object", '{')));

    private JsonFunctions() {}

    public static List<ScalarFunction> all() {
        return Stream.of(
                        named(),
                        JsonQueries.all(),
                        SimpleJson.all(),
                        JsonKeys.all(),
                        DocumentFunctions.all(),
                        DynamicFunctions.all(),
                        SnowflakeFunctions.all())
                .flatMap(List::stream)
                .toList();
    }

    private static List<ScalarFunction> named() {
        DataType strings = DataType.array(DataType.STRING);
        return List.of(
                function("jsonField", "json_extract_path", "jsonb_extract_path")
                        .is(
                                "The operator `->`: the JSON at a key, or at a position from 0; else NULL.")
                        .takes(DOCUMENT, STEP, STEP.repeated())
                        .binds(
                                FEW_VALUES,
                                call -> field(call, jsonType(call), JsonValues::verbatim)),
                function("jsonFieldText", "json_extract_path_text", "jsonb_extract_path_text")
                        .is("The operator `->>`: the same as text, without a string's quotes.")
                        .takes(DOCUMENT, STEP, STEP.repeated())
                        .binds(FEW_VALUES, call -> field(call, DataType.STRING, JsonValues::text)),
                function("jsonElements")
                        .is("The elements of a JSON array, as an array of JSON.")
                        .takes(DOCUMENT)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        JsonPaths.bind(
                                                call,
                                                1,
                                                Dialect.POSTGRESQL,
                                                DataType.array(jsonType(call)),
                                                JsonValues.list('[', JsonValues::verbatim))),
                function("json_build_object")
                        .is("An object of keys and values in turn.")
                        .takes(Parameter.ANY.repeated())
                        .seeingNulls()
                        .binds(FEW_VALUES, JsonObjects::bind),
                function("jsonb_build_object")
                        .is("The same as `jsonb`.")
                        .takes(Parameter.ANY.repeated())
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.cast(
                                                call.environment()
                                                        .call(
                                                                "json_build_object",
                                                                call.arguments()),
                                                DataType.JSONB)),
                function("isValidJSON")
                        .is("Whether the text is JSON.")
                        .takes(DOCUMENT)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        JsonPaths.bind(
                                                call,
                                                1,
                                                Dialect.CLICKHOUSE,
                                                DataType.TRUTH,
                                                JsonFunctions::isPresent)),
                function("JSONHas")
                        .is("Whether the path leads to a value. Positions start at 1.")
                        .takes(DOCUMENT, STEP.repeated())
                        .binds(
                                FEW_VALUES,
                                call ->
                                        JsonPaths.bind(
                                                call,
                                                1,
                                                Dialect.CLICKHOUSE,
                                                DataType.TRUTH,
                                                JsonFunctions::isPresent,
                                                path -> path.withLeaves(Literal.of(true)))),
                atPath(
                        "JSONLength",
                        "The number of elements or members at the path, or 0.",
                        DataType.UINT64,
                        (json, value, _, out) -> out.appendLong(json.length(value))),
                atPath("JSONType", "The kind of value at the path.", KINDS, JsonValues::kind),
                typed(
                        "JSONExtractString",
                        "The text at the path, or an empty string.",
                        DataType.STRING),
                typed("JSONExtractInt", "The Int64 at the path, or 0.", DataType.INT64),
                typed("JSONExtractUInt", "The UInt64 at the path, or 0.", DataType.UINT64),
                typed("JSONExtractFloat", "The Float64 at the path, or 0.", DataType.FLOAT64),
                function("JSONExtractBool")
                        .is("Whether the value at the path is `true`, or an integer other than 0.")
                        .takes(DOCUMENT, STEP.repeated())
                        .binds(
                                FEW_VALUES,
                                call ->
                                        JsonPaths.bind(
                                                call,
                                                1,
                                                Dialect.CLICKHOUSE,
                                                DataType.TRUTH,
                                                call.isFirstEdition()
                                                        ? JsonValues.as(
                                                                DataType.BOOL, ZoneOffset.UTC)
                                                        : JsonValues::truth)),
                atPath(
                        "JSONExtractRaw",
                        "The JSON at the path, without blanks.",
                        DataType.STRING,
                        JsonValues::compact),
                atPath(
                        "JSONExtractKeys",
                        "The keys of the object at the path.",
                        strings,
                        JsonValues.list('{', JsonValues::text)),
                atPath(
                        "JSONExtractArrayRaw",
                        "The JSON of each element of the array at the path.",
                        strings,
                        JsonValues.list('[', JsonValues::compact)),
                atPath(
                        "JSONExtractKeysAndValuesRaw",
                        "The key and the JSON of each member of the object at the path.",
                        DataType.array(DataType.tuple(List.of(DataType.STRING, DataType.STRING))),
                        JsonValues.list(
                                '{',
                                (json, item, spare, out) -> {
                                    JsonValues.text(json, item, spare, out.child(0));
                                    JsonValues.compact(
                                            json, json.valueOf(item), spare, out.child(1));
                                    out.endRow();
                                })),
                function("JSONArrayLength", "JSON_ARRAY_LENGTH")
                        .is("The number of elements of a JSON array; else NULL.")
                        .takes(DOCUMENT)
                        .binds(call ->
                                JsonPaths.bind(
                                        call,
                                        1,
                                        Dialect.CLICKHOUSE,
                                        DataType.UINT64.withNullable(true),
                                        (json, value, _, out) -> {
                                            if (json.at(value) == '[') {
                                                out.appendLong(json.length(value));
                                            } else {
                                                out.appendNull();
                                            }
                                        })),
                function("JSONKey")
                        .is("The key of the member at a position of the object.")
                        .takes(DOCUMENT, STEP, STEP.repeated())
                        .binds(call -> {
                            Expression last = call.arguments().removeLast();
                            return last.type().isInteger()
                                    ? call.call("arrayElement", call.as("JSONExtractKeys"), last)
                                    : call.call(
                                            "if",
                                            call.call("has", call.as("JSONExtractKeys"), last),
                                            last,
                                            Literal.of(""));
                        }),
                function("toJSONString")
                        .is("Any value as JSON.")
                        .takes(Parameter.ANY)
                        .binds(call -> {
                            JsonValueWriter writer =
                                    JsonValueWriter.shown(
                                            call.argument(0).type(),
                                            call.sessionZoneFor(call.type(0)));
                            return call.byRow()
                                    .text(in -> (row, out) -> writer.write(in.flat(0), row, out));
                        }),
                function("_JSONExtract")
                        .is("The value at the path, as the element type of the second argument.")
                        .takes(DOCUMENT, ARRAY.constant(), STEP.repeated())
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    DataType type = call.type(1).element();
                                    return extract(call, 2, type, call.sessionZoneFor(type));
                                }));
    }

    private static DataType jsonType(CallSite call) {
        return call.type(0).base() instanceof JsonType ? call.type(0) : DataType.JSON;
    }

    private static void isPresent(JsonText json, int value, TextBuffer spare, VectorBuilder out) {
        out.appendLong(value == JsonText.ABSENT ? 0 : 1);
    }

    private static ScalarFunction typed(String name, String summary, DataType type) {
        return function(name)
                .is(summary)
                .takes(DOCUMENT, STEP.repeated())
                .binds(FEW_VALUES, call -> extract(call, 1, type, ZoneOffset.UTC));
    }

    private static Expression extract(CallSite call, int firstStep, DataType type, ZoneId zone) {
        return JsonPaths.bind(
                call,
                firstStep,
                Dialect.CLICKHOUSE,
                type,
                JsonValues.as(type, zone),
                path ->
                        path.with(
                                        ValueForm.INTEGER,
                                        value ->
                                                switch (type.kind()) {
                                                    case INT64, FLOAT64 -> call.cast(value, type);
                                                    case INT8,
                                                            INT16,
                                                            INT32,
                                                            UINT8,
                                                            UINT16,
                                                            UINT32,
                                                            UINT64 ->
                                                            call.call(
                                                                    "if",
                                                                    call.call(
                                                                            "and",
                                                                            call.call(
                                                                                    "greaterOrEquals",
                                                                                    value,
                                                                                    Literal.of(
                                                                                            DataType
                                                                                                    .INT64,
                                                                                            type
                                                                                                    .minValue())),
                                                                            call.call(
                                                                                    "lessOrEquals",
                                                                                    value,
                                                                                    Literal.of(
                                                                                            type
                                                                                                    .bare(),
                                                                                            type
                                                                                                    .maxValue()))),
                                                                    call.cast(value, type),
                                                                    DynamicCall.defaultOf(
                                                                            type.withLowCardinality(
                                                                                    false)));
                                                    default -> null;
                                                })
                                .with(
                                        ValueForm.FLOAT,
                                        value -> type.kind() == Kind.FLOAT64 ? value : null)
                                .withStrings(value ->
                                        type.bare().equals(DataType.STRING) ? value : null));
    }

    /// `doc -> 'a' -> 'b'` is one path.
    private static Expression field(CallSite call, DataType type, JsonPaths.Reader reader) {
        if (call.argument(0) instanceof Call inner
                && inner.name().equals("jsonField")
                && inner.arguments().getFirst().type().isDocument()) {
            return Call.fused(
                    call.environment()
                            .call(
                                    call.name(),
                                    Stream.concat(
                                                    inner.arguments().stream(),
                                                    call.arguments().stream().skip(1))
                                            .toList()),
                    () ->
                            JsonPaths.bind(
                                    call, 1, Dialect.POSTGRESQL, type.withNullable(true), reader));
        }
        return JsonPaths.bind(
                call,
                1,
                Dialect.POSTGRESQL,
                type.withNullable(true),
                reader,
                path -> {
                    if (!type.isDocument()) {
                        path.withStrings(value -> value)
                                .with(ValueForm.INTEGER, value -> call.call("toString", value));
                    }
                });
    }

    private static ScalarFunction atPath(
            String name, String summary, DataType type, JsonPaths.Reader reader) {
        return function(name)
                .is(summary)
                .takes(DOCUMENT, STEP.repeated())
                .binds(
                        FEW_VALUES,
                        call -> JsonPaths.bind(call, 1, Dialect.CLICKHOUSE, type, reader));
    }
}
