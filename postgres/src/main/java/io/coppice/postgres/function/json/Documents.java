package io.coppice.postgres.function.json;

import static io.coppice.core.text.JsonText.ABSENT;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.TextReader;
import io.coppice.postgres.value.JsonInput;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What the routines share that read JSON text in place.
final class Documents {
    static final List<String> TYPES = List.of("json", "jsonb");

    private static final Pattern INDEX = Pattern.compile("\\s*[-+]?0*\\d{1,10}");

    private Documents() {}

    static DataType type(String name) {
        return PostgresType.named(name).usual();
    }

    /// An argument whose strings will be read.
    static JsonText text(Row row, int argument) {
        if (row.type(argument).kind() == Kind.JSON) {
            JsonInput.checkEscapes(row.bytes(argument), row.start(argument), row.end(argument));
        }
        return new JsonText(row.bytes(argument)).endingAt(row.end(argument));
    }

    /// Where an argument's value starts.
    static int root(Row row, int argument) {
        return TextReader.start(row.bytes(argument), row.start(argument), row.end(argument));
    }

    /// The first argument's value, which must be an array or an object.
    static int root(Row row, char opening) {
        int value = root(row, 0);
        if (row.bytes(0)[value] != opening) {
            throw Rowwise.invalid(
                    "This function takes a JSON "
                            + typeName(opening)
                            + ", but got a value of type "
                            + typeName(row.bytes(0)[value]));
        }
        return value;
    }

    static String typeName(int firstByte) {
        return switch (firstByte) {
            case '{' -> "object";
            case '[' -> "array";
            case '"' -> "string";
            case 'n' -> "null";
            case 't', 'f' -> "boolean";
            default -> "number";
        };
    }

    static String string(JsonText json, int string) {
        TextBuffer plain = new TextBuffer(json.end(string) - string);
        json.unquote(string, plain);
        return plain.toString();
    }

    /// Appends a value as JSON, or as text: a string unquoted, and JSON's null as NULL.
    static void append(
            JsonText json, int value, boolean asText, TextBuffer spare, VectorBuilder out) {
        if (value == ABSENT || (asText && json.at(value) == 'n')) {
            out.appendNull();
        } else if (asText && json.at(value) == '"') {
            spare.clear();
            json.unquote(value, spare);
            out.appendBytes(spare.bytes(), 0, spare.size());
        } else {
            out.appendBytes(json.bytes(), value, json.end(value) - value);
        }
    }

    /// The index that a step of a path spells, if any.
    static @Nullable Integer index(String step) {
        long index = INDEX.matcher(step).matches() ? Long.parseLong(step.strip()) : Long.MAX_VALUE;
        return index == (int) index ? (Integer) (int) index : null;
    }

    /// JSON as a value of type `json` or `jsonb`.
    static Expression as(CallSite call, String type, Expression json) {
        return as(call.environment(), type, json);
    }

    static Expression as(FunctionEnvironment environment, String type, Expression json) {
        return type.equals("json") ? json : Routine.call(environment, "_jsonb(json)", json);
    }

    /// The context in which values of some types are read or written.
    static FunctionContext context(CallSite call, DataType type) {
        boolean zoned =
                type.holds(part ->
                        part.isDateTime()
                                || (part.kind() == Kind.PROVIDED
                                        && !(part.base() instanceof NumericType)));
        FunctionEnvironment environment = call.environment();
        return new FunctionContext(
                zoned ? call.sessionZone() : environment.sessionZone(),
                environment.now(),
                environment.database());
    }
}
