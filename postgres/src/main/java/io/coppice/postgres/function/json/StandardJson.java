package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.text.JsonText.ABSENT;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.text.JsonText;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextReader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// The constructors of SQL/JSON, and IS JSON. The parser gives each call its options as text, and
/// then a NULL of the type after RETURNING, or else FALSE.
public final class StandardJson {
    private StandardJson() {}

    public static List<Routine> all() {
        return List.of(
                routine("json_object(options text, returning any, key any, variadic any) any")
                        .is("`JSON_OBJECT(key: value, ...)`.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> built(call, true)),
                routine("json_object(options text, returning any) any")
                        .is("`JSON_OBJECT()`.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> built(call, true)),
                routine("json_array(options text, variadic any) any")
                        .is("`JSON_ARRAY(value, ...)` and `JSON_ARRAY(query)`.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> built(call, false)),
                routine("json_objectagg(options text, returning any, key any, value any) any")
                        .is("`JSON_OBJECTAGG(key: value)`.")
                        .gathers(call ->
                                gathered(
                                        call.environment(),
                                        call.arguments(),
                                        true,
                                        call.collected(
                                                call.engine(
                                                        "tuple",
                                                        call.argument(2),
                                                        call.argument(3))))),
                routine("json_arrayagg(options text, returning any, value any) any")
                        .is("`JSON_ARRAYAGG(value)`.")
                        .gathers(call ->
                                gathered(
                                        call.environment(),
                                        call.arguments(),
                                        false,
                                        call.collected(call.argument(2)))),
                routine("json(options text, returning any, value any) any")
                        .is("`JSON(text)` and `text FORMAT JSON`.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    Set<String> options = options(call.arguments());
                                    return options.contains("format") && call.type(2).isJson()
                                            ? call.argument(2)
                                            : Routine.call(
                                                    call.environment(),
                                                    "_parsed(text,bool)",
                                                    text(call, 2),
                                                    Literal.of(options.contains("unique")));
                                }),
                routine("json_scalar(any) json")
                        .is("A value as JSON.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "to_json(any)",
                                                call.argument(0))),
                routine("json_serialize(options text, returning any, value any) any")
                        .is("`JSON_SERIALIZE(json)`.")
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        as(
                                                call.environment(),
                                                Routine.call(
                                                        call.environment(),
                                                        "_parsed(text,bool)",
                                                        text(call, 2),
                                                        Literal.of(false)),
                                                returned(call.arguments(), DataType.STRING))),
                routine("?json(any, text) bool")
                        .is("`IS JSON`, with its words as text.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "_is_json(text,text)",
                                                text(call, 0),
                                                call.argument(1))),
                rowwise(
                        "_is_json(text, text) bool",
                        "Whether a text is JSON as some words ask.",
                        (row, out) -> {
                            JsonText json = new JsonText(row.bytes(0)).endingAt(row.end(0));
                            int value = json.start(row.start(0));
                            String words = row.text(1);
                            String shape =
                                    json.at(value) == '['
                                            ? "ARRAY"
                                            : json.at(value) == '{' ? "OBJECT" : "SCALAR";
                            boolean anyShape =
                                    Stream.of("ARRAY", "OBJECT", "SCALAR")
                                            .noneMatch(words::contains);
                            out.appendLong(
                                    value != ABSENT
                                                    && (anyShape || words.contains(shape))
                                                    && (!words.contains("WITH ")
                                                            || hasUniqueKeys(json, value))
                                            ? 1
                                            : 0);
                        }),
                rowwise(
                        "_parsed(text, bool) json",
                        "A text that must be JSON, perhaps with unique keys.",
                        (row, out) -> {
                            JsonText json = new JsonText(row.bytes(0)).endingAt(row.end(0));
                            int value = json.start(row.start(0));
                            if (value == ABSENT) {
                                throw TextReader.invalid(
                                        "json", row.bytes(0), row.start(0), row.end(0));
                            }
                            if (row.truth(1) && !hasUniqueKeys(json, value)) {
                                throw Rowwise.invalid("A JSON object has a key twice");
                            }
                            out.appendRow(row.vector(0), row.index(0));
                        }));
    }

    static Set<String> options(List<Expression> arguments) {
        if (!(arguments.getFirst() instanceof Literal options) || options.isNull()) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR, "Write this call in the syntax of SQL/JSON");
        }
        return Set.copyOf(List.of(options.stringValue().split(",", -1)));
    }

    static DataType returned(List<Expression> arguments, DataType absent) {
        return arguments.get(1) instanceof Literal witness && witness.isNull()
                ? witness.type().bare()
                : absent;
    }

    private static Expression text(CallSite call, int argument) {
        if (PostgresType.of(call.type(argument)).base() == Base.BYTEA) {
            return Routine.call(
                    call.environment(),
                    "convert_from(bytea,name)",
                    call.argument(argument),
                    Literal.of("UTF8"));
        }
        if (call.type(argument).kind() != Kind.STRING && !call.type(argument).isJson()) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH,
                    "A value of type "
                            + PostgresType.of(call.type(argument)).sqlName()
                            + " cannot hold JSON");
        }
        return Rowwise.plain(call, argument);
    }

    private static boolean hasUniqueKeys(JsonText json, int value) {
        Set<String> keys = new HashSet<>();
        for (int item = json.first(value); item != ABSENT; item = json.next(item)) {
            if ((json.at(value) == '{' && !keys.add(Documents.string(json, item)))
                    || !hasUniqueKeys(json, json.valueOf(item))) {
                return false;
            }
        }
        return true;
    }

    private static Expression built(CallSite call, boolean object) {
        Set<String> options = options(call.arguments());
        if (options.contains("rows")) {
            Expression rows = call.argument(call.count() - 1);
            return gathered(
                    call.environment(),
                    call.arguments(),
                    false,
                    call.call(
                            "if", call.call("notEmpty", rows), rows, Literal.nullOf(rows.type())));
        }
        return returning(
                call.environment(),
                call.arguments(),
                JsonBuilders.built(
                        call,
                        object,
                        Literal.of(options.contains("absent")),
                        Literal.of(options.contains("unique")),
                        call.arguments().subList(2, call.count())));
    }

    private static Expression gathered(
            FunctionEnvironment environment,
            List<Expression> arguments,
            boolean object,
            Expression items) {
        Set<String> options = options(arguments);
        return returning(
                environment,
                arguments,
                Routine.call(
                        environment,
                        "_gathered(bool,bool,bool,any)",
                        Literal.of(object),
                        Literal.of(options.contains("absent")),
                        Literal.of(options.contains("unique")),
                        items));
    }

    /// Without RETURNING, the result is `jsonb` if a value is.
    private static Expression returning(
            FunctionEnvironment environment, List<Expression> arguments, Expression json) {
        boolean rows = options(arguments).contains("rows");
        boolean normal =
                arguments.stream()
                        .anyMatch(value ->
                                (rows ? PostgresType.innermost(value.type()) : value.type()).kind()
                                        == Kind.JSONB);
        return as(environment, json, returned(arguments, normal ? DataType.JSONB : DataType.JSON));
    }

    private static Expression as(FunctionEnvironment environment, Expression json, DataType type) {
        if (type.isJson()) {
            return Documents.as(environment, type.kind() == Kind.JSON ? "json" : "jsonb", json);
        }
        if (type.kind() != Kind.STRING) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH,
                    "JSON is returned as json, jsonb, bytea or a string, and not as "
                            + PostgresType.of(type).sqlName());
        }
        return PostgresType.of(type).base() == Base.BYTEA
                ? Relabelling.as(environment, json, type)
                : Routine.call(environment, "_input(text,any)", json, CallSite.witness(type));
    }
}
