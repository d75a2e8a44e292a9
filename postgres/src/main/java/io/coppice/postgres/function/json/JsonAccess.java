package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.text.JsonText.ABSENT;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;
import static io.coppice.postgres.routine.Rowwise.rowwiseOrNull;
import static io.coppice.postgres.routine.Rowwise.writing;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.function.array.Cells;
import io.coppice.postgres.function.array.Variadic;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.TextReader;
import io.coppice.postgres.value.JsonInput;
import java.util.ArrayList;
import java.util.List;

/// The routines that take values out of JSON, and the casts.
public final class JsonAccess {
    private JsonAccess() {}

    public static List<Routine> all() {
        List<Routine> routines = new ArrayList<>(ConstantPaths.all());
        for (String type : Documents.TYPES) {
            for (boolean asText : new boolean[] {false, true}) {
                String result = asText ? "text" : type;
                String manner = asText ? ", as text." : ".";
                String arrow = asText ? ">>(" : ">(";
                String suffix = asText ? "_text(" : "(";
                DataType single = Documents.type(result).withNullable(true);
                Routine field =
                        routine("-" + arrow + type + ", text) " + result)
                                .is("An object's value for a key" + manner)
                                .binds(FEW_VALUES, call -> step(call, single));
                Routine element =
                        routine("-" + arrow + type + ", int4) " + result)
                                .is(
                                        "An array's element, from 0, or from the end if negative"
                                                + manner)
                                .binds(FEW_VALUES, call -> step(call, single));
                routines.addAll(
                        List.of(
                                field,
                                field.alias(type + "_object_field" + suffix.replace("(", "")),
                                element,
                                element.alias(type + "_array_element" + suffix.replace("(", "")),
                                routine("#" + arrow + type + ", text[]) " + result)
                                        .is("The value at a path of keys and indexes" + manner)
                                        .binds(FEW_VALUES, call -> path(call, single)),
                                routine(
                                                type
                                                        + "_extract_path"
                                                        + suffix
                                                        + type
                                                        + ", record) "
                                                        + result)
                                        .is("The value at a path of keys and indexes" + manner)
                                        .binds(
                                                FEW_VALUES,
                                                call -> {
                                                    Expression path = Variadic.array(call, 1);
                                                    if (path == null
                                                            || path.type().element().kind()
                                                                    != Kind.STRING) {
                                                        throw call.illegalTypes();
                                                    }
                                                    return Routine.call(
                                                            call.environment(),
                                                            "#" + arrow + type + ",text[])",
                                                            call.argument(0),
                                                            path);
                                                }),
                                routine(
                                                type
                                                        + "_extract_path"
                                                        + suffix
                                                        + type
                                                        + ", variadic text) "
                                                        + result)
                                        .is("The value at a path of keys and indexes" + manner)
                                        .binds(
                                                FEW_VALUES,
                                                call ->
                                                        listedPath(
                                                                call,
                                                                "#" + arrow + type + ",text[])")),
                                Rowwise.declared(
                                        routine(
                                                        type
                                                                + "_array_elements"
                                                                + suffix
                                                                + type
                                                                + ") setof value "
                                                                + result)
                                                .is("A row for each element of an array" + manner),
                                        false,
                                        () -> items('[', asText)),
                                routine(type + "_each" + suffix + type + ") setof record")
                                        .is(
                                                "A row with `key` and `value` for each member of an object"
                                                        + manner)
                                        .binds(
                                                FEW_VALUES,
                                                call ->
                                                        Rowwise.bind(
                                                                call,
                                                                DataType.array(
                                                                        DataType.tuple(
                                                                                List.of(
                                                                                        DataType
                                                                                                .STRING,
                                                                                        single),
                                                                                List.of(
                                                                                        "key",
                                                                                        "value"))),
                                                                () -> items('{', asText)))));
            }
            routines.addAll(
                    List.of(
                            rowwise(
                                    type + "_object_keys(" + type + ") setof text",
                                    "A row for each key of an object.",
                                    (row, out) -> {
                                        JsonText json = Documents.text(row, 0);
                                        for (int key = json.first(Documents.root(row, '{'));
                                                key != ABSENT;
                                                key = json.next(key)) {
                                            out.child(0).appendString(Documents.string(json, key));
                                        }
                                        out.endRow();
                                    }),
                            rowwise(
                                    type + "_array_length(" + type + ") int4",
                                    "The number of elements of an array.",
                                    (row, out) ->
                                            out.appendLong(
                                                    new JsonText(row.bytes(0))
                                                            .endingAt(row.end(0))
                                                            .length(Documents.root(row, '[')))),
                            writing(
                                    type + "_typeof(" + type + ") text",
                                    "`object`, `array`, `string`, `number`, `boolean` or `null`.",
                                    (row, out) ->
                                            out.append(
                                                    Documents.typeName(
                                                            row.bytes(0)[
                                                                    Documents.root(row, 0)])))));
        }
        routines.addAll(
                List.of(
                        routine("arrayElement(jsonb, variadic any) jsonb")
                                .is("The subscripts `j['key'][0]`.")
                                .binds(
                                        FEW_VALUES,
                                        call -> {
                                            if (!call.arguments().stream()
                                                    .skip(1)
                                                    .allMatch(step ->
                                                            step.type().isInteger()
                                                                    || step.type().kind()
                                                                            == Kind.STRING)) {
                                                throw call.illegalTypes();
                                            }
                                            return listedPath(call, "#>(jsonb,text[])");
                                        }),
                        Routine.cast("json", "jsonb", CastContext.ASSIGNMENT)
                                .binds(
                                        FEW_VALUES,
                                        call -> Documents.as(call, "jsonb", call.argument(0))),
                        Routine.cast("jsonb", "json", CastContext.ASSIGNMENT)
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                Relabelling.as(
                                                        call.environment(),
                                                        call.argument(0),
                                                        DataType.JSON)),
                        Rowwise.declared(
                                routine("_jsonb(json) jsonb").is("In the normal form."),
                                false,
                                () -> {
                                    JsonInput input = new JsonInput();
                                    return (row, out) ->
                                            input.read(row.bytes(0), row.start(0), row.end(0), out);
                                }),
                        rowwiseOrNull(
                                "_scalar(jsonb, bool) text",
                                "The text of a boolean or else of a number. NULL for JSON's null.",
                                (row, out) -> {
                                    String found = Documents.typeName(row.bytes(0)[row.start(0)]);
                                    if (found.equals("null")) {
                                        out.appendNull();
                                    } else if (found.equals(row.truth(1) ? "boolean" : "number")) {
                                        out.appendRow(row.vector(0), row.index(0));
                                    } else {
                                        throw Rowwise.invalid(
                                                "A jsonb "
                                                        + found
                                                        + " cannot be cast to "
                                                        + (row.truth(1) ? "boolean" : "a number")
                                                        + ". Take it as text with ->> and cast that");
                                    }
                                })));
        for (String target :
                List.of("bool", "int2", "int4", "int8", "numeric", "float4", "float8")) {
            routines.add(
                    Routine.cast("jsonb", target, CastContext.EXPLICIT)
                            .binds(
                                    FEW_VALUES,
                                    call -> {
                                        Expression value =
                                                Routine.call(
                                                        call.environment(),
                                                        "_input(text,any)",
                                                        Routine.call(
                                                                call.environment(),
                                                                "_scalar(jsonb,bool)",
                                                                call.argument(0),
                                                                Literal.of(target.equals("bool"))),
                                                        CallSite.witness(
                                                                target.startsWith("int")
                                                                        ? NumericType.ANY
                                                                        : Documents.type(target)));
                                        return target.startsWith("int")
                                                ? Routine.call(
                                                        call.environment(),
                                                        "::(numeric," + target + ")",
                                                        value,
                                                        call.argument(1),
                                                        call.argument(2))
                                                : value;
                                    }));
        }
        return routines;
    }

    /// Of equal keys in `json` the last counts. `jsonb` has none, so its search ends at the first,
    /// and a scalar there is its own first element.
    private static Expression step(CallSite call, DataType type) {
        List<String> key = ConstantPaths.keys(call.argument(1));
        if (key != null) {
            return ConstantPaths.value(call, key, type);
        }
        boolean normal = call.type(0).kind() == Kind.JSONB;
        boolean byIndex = call.type(1).isInteger();
        boolean asText = !type.isJson();
        return call.returns(type)
                .costs(40)
                .mayThrow(!normal)
                .computes((arguments, rows, scratch) -> {
                    Texts documents = Texts.of(arguments[0], scratch);
                    Texts keys = byIndex ? documents : Texts.of(arguments[1], scratch);
                    long[] indexes = byIndex ? arguments[1].longs(scratch) : new long[0];
                    JsonText json = new JsonText(documents.bytes());
                    TextBuffer spare = new TextBuffer();
                    VectorBuilder out = new VectorBuilder(type, rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        int value = documents.start(row);
                        json.endingAt(documents.end(row));
                        if (!normal) {
                            JsonInput.checkEscapes(documents.bytes(), value, documents.end(row));
                            value = TextReader.start(documents.bytes(), value, documents.end(row));
                        }
                        if (!byIndex) {
                            value =
                                    json.member(
                                            value,
                                            keys.bytes(),
                                            keys.start(row),
                                            keys.end(row),
                                            !normal,
                                            spare);
                        } else if (json.at(value) == '[') {
                            value = json.element(value, indexes[row]);
                        } else if (!normal
                                || json.at(value) == '{'
                                || json.at(value) == 0
                                || indexes[row] > 0
                                || indexes[row] < -1) {
                            value = ABSENT;
                        }
                        Documents.append(json, value, asText, spare, out);
                    }
                    return out.build();
                })
                .unbounded();
    }

    private static Expression listedPath(CallSite call, String operator) {
        return Routine.call(
                call.environment(),
                operator,
                call.argument(0),
                call.environment()
                        .call(
                                "array",
                                call.arguments().stream()
                                        .skip(1)
                                        .map(step -> Rowwise.output(call, step))
                                        .toList()));
    }

    private static Expression path(CallSite call, DataType type) {
        List<String> keys = ConstantPaths.keys(call.argument(1));
        if (keys != null && keys.stream().allMatch(key -> Documents.index(key) == null)) {
            return ConstantPaths.value(call, keys, type);
        }
        boolean normal = call.type(0).kind() == Kind.JSONB;
        boolean asText = !type.isJson();
        return call.returns(type)
                .costs(60)
                .mayThrow(!normal)
                .computes(
                        Row.kernel(
                                call,
                                type,
                                () -> {
                                    TextBuffer spare = new TextBuffer();
                                    return (row, out) -> {
                                        JsonText json = Documents.text(row, 0);
                                        int value =
                                                row.start(0) == row.end(0)
                                                        ? ABSENT
                                                        : Documents.root(row, 0);
                                        Cells path = Cells.of(row, 1);
                                        BytesVector steps = (BytesVector) path.values();
                                        for (int i = path.from(); i < path.to(); i++) {
                                            if (steps.isNull(i)) {
                                                value = ABSENT;
                                            } else if (json.at(value) == '[') {
                                                Integer index = Documents.index(steps.string(i));
                                                value =
                                                        index == null
                                                                ? ABSENT
                                                                : json.element(value, index);
                                            } else {
                                                value =
                                                        json.member(
                                                                value,
                                                                steps.bytes(),
                                                                steps.offsets()[i],
                                                                steps.offsets()[i + 1],
                                                                !normal,
                                                                spare);
                                            }
                                        }
                                        Documents.append(json, value, asText, spare, out);
                                    };
                                }))
                .unbounded();
    }

    private static Row.Function items(char opening, boolean asText) {
        TextBuffer spare = new TextBuffer();
        return (row, out) -> {
            JsonText json = Documents.text(row, 0);
            VectorBuilder items = out.child(0);
            for (int item = json.first(Documents.root(row, opening));
                    item != ABSENT;
                    item = json.next(item)) {
                if (opening == '[') {
                    Documents.append(json, item, asText, spare, items);
                } else {
                    Documents.append(json, item, true, spare, items.child(0));
                    Documents.append(json, json.valueOf(item), asText, spare, items.child(1));
                    items.endRow();
                }
            }
            out.endRow();
        };
    }
}
