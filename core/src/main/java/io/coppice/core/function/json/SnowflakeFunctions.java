package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueReader;
import java.time.ZoneOffset;
import java.util.List;

/// Snowflake's functions of `VARIANT`.
final class SnowflakeFunctions {
    private static final Parameter VARIANT =
            Parameter.of("VARIANT", type -> type.kind() == Kind.SEMI_STRUCTURED);

    private SnowflakeFunctions() {}

    static List<ScalarFunction> all() {
        return List.of(
                function("parse_json")
                        .is("Reads JSON text as a `VARIANT`. Blank text gives NULL.")
                        .takes(Parameter.TEXT)
                        .binds(call -> parse(call, true)),
                function("try_parse_json")
                        .is("The same, but NULL for text that is no JSON.")
                        .takes(Parameter.TEXT)
                        .binds(call -> parse(call, false)),
                function("to_variant")
                        .is("Any value as a `VARIANT`. A string stays a string.")
                        .takes(Parameter.ANY)
                        .binds(call ->
                                call.call(
                                        "_cast",
                                        call.argument(0),
                                        CallSite.witness(
                                                DataType.SEMI_STRUCTURED.withNullable(
                                                        call.argument(0).type().nullable())))),
                function("to_json")
                        .is("The JSON text of a `VARIANT`.")
                        .takes(VARIANT)
                        .binds(call -> call.returns(DataType.STRING).unbounded()),
                function("typeof")
                        .is("What a `VARIANT` holds, such as `INTEGER`, `VARCHAR` or `NULL_VALUE`.")
                        .takes(VARIANT)
                        .binds(call ->
                                call.byRow()
                                        .changing((text, from, to, out) ->
                                                out.append(kind(text, from, to)))));
    }

    private static Expression parse(CallSite call, boolean strict) {
        return call.byRow()
                .failing(strict)
                .built(
                        DataType.SEMI_STRUCTURED.withNullable(true),
                        in -> {
                            ValueReader reader =
                                    ValueReader.of(DataType.SEMI_STRUCTURED, ZoneOffset.UTC);
                            return (row, out) -> {
                                if (!reader.read(
                                        in.bytes(0), in.start(0, row), in.end(0, row), out)) {
                                    if (strict && !in.string(0, row).isBlank()) {
                                        throw reader.refusal(
                                                in.bytes(0), in.start(0, row), in.end(0, row));
                                    }
                                    out.appendNull();
                                }
                            };
                        });
    }

    private static String kind(byte[] text, int from, int to) {
        return switch (from == to ? 'n' : text[from]) {
            case '{' -> "OBJECT";
            case '[' -> "ARRAY";
            case '"' -> "VARCHAR";
            case 't', 'f' -> "BOOLEAN";
            case 'n' -> "NULL_VALUE";
            default ->
                    Words.indexOf(text, from, to, (byte) 'e') < to
                                    || Words.indexOf(text, from, to, (byte) 'E') < to
                            ? "DOUBLE"
                            : Words.indexOf(text, from, to, (byte) '.') < to
                                    ? "DECIMAL"
                                    : "INTEGER";
        };
    }
}
