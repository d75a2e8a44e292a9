package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.text.JsonText.ABSENT;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.json.JsonKeys;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.function.array.Cells;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Collation;
import java.util.Arrays;
import java.util.List;

/// Containment and the existence of keys, on the text of `jsonb`. Equal strings are spelled alike
/// there, and keys come in one order.
public final class JsonSearches {
    private JsonSearches() {}

    public static List<Routine> all() {
        Routine contains =
                routine("@>(jsonb, jsonb) bool")
                        .is("Whether the first contains the second.")
                        .binds(FEW_VALUES, JsonSearches::contains);
        Routine contained =
                routine("<@(jsonb, jsonb) bool")
                        .is("Whether the second contains the first.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "@>(jsonb,jsonb)",
                                                call.argument(1),
                                                call.argument(0)));
        Routine exists =
                routine("?(jsonb, text) bool")
                        .is(
                                "Whether the text is a key of the object, an element of the array, or the string.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    List<String> key = ConstantPaths.keys(call.argument(1));
                                    return key != null
                                            ? ConstantPaths.exist(call, key, "or")
                                            : call.returns(DataType.TRUTH)
                                                    .costs(40)
                                                    .computes(JsonSearches::exist)
                                                    .unbounded();
                                });
        Routine any =
                routine("?|(jsonb, text[]) bool")
                        .is("Whether `?` holds for any of the texts.")
                        .binds(FEW_VALUES, call -> existAll(call, false));
        Routine every =
                routine("?&(jsonb, text[]) bool")
                        .is("Whether `?` holds for all the texts.")
                        .binds(FEW_VALUES, call -> existAll(call, true));
        Routine order =
                routine("_jsonb_order(jsonb, text) bytea")
                        .is("What the order goes by where strings have a collation.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    Collation collation = Collation.named(call.constantText(1));
                                    return JsonKeys.bind(
                                            call,
                                            Likeness.ORDER,
                                            () -> new Collation.Keys(collation)::append);
                                });
        return List.of(
                order,
                contains,
                contains.alias("jsonb_contains"),
                contained,
                contained.alias("jsonb_contained"),
                exists,
                exists.alias("jsonb_exists"),
                any,
                any.alias("jsonb_exists_any"),
                every,
                every.alias("jsonb_exists_all"));
    }

    static Vector exist(Vector[] arguments, int rows, Scratch scratch) {
        Texts documents = Texts.of(arguments[0], scratch);
        Texts keys = Texts.of(arguments[1], scratch);
        JsonText json = new JsonText(documents.bytes());
        TextBuffer spare = new TextBuffer();
        return RowKernels.truths(
                rows,
                scratch,
                row ->
                        has(
                                json.endingAt(documents.end(row)),
                                documents.start(row),
                                keys.bytes(),
                                keys.start(row),
                                keys.end(row),
                                spare));
    }

    private static Expression existAll(CallSite call, boolean every) {
        List<String> keys = ConstantPaths.keys(call.argument(1));
        return keys != null && !keys.isEmpty() && keys.size() <= ConstantPaths.MOST_SOUGHT
                ? ConstantPaths.exist(call, keys, every ? "and" : "or")
                : Rowwise.bind(call, DataType.BOOL, () -> hasKeys(every));
    }

    private static Row.Function hasKeys(boolean every) {
        TextBuffer spare = new TextBuffer();
        return (row, out) -> {
            JsonText json = Documents.text(row, 0);
            Cells cells = Cells.of(row, 1);
            BytesVector keys = (BytesVector) cells.values();
            boolean result = every;
            for (int i = cells.from(); i < cells.to() && result == every; i++) {
                result =
                        keys.isNull(i)
                                ? every
                                : has(
                                        json,
                                        row.start(0),
                                        keys.bytes(),
                                        keys.offsets()[i],
                                        keys.offsets()[i + 1],
                                        spare);
            }
            out.appendLong(result ? 1 : 0);
        };
    }

    private static boolean has(
            JsonText json, int value, byte[] key, int from, int to, TextBuffer spare) {
        if (json.at(value) == '{') {
            return json.member(value, key, from, to, false, spare) != ABSENT;
        }
        for (int item = json.at(value) == '[' ? json.first(value) : value;
                item != ABSENT;
                item = json.next(item)) {
            if (json.at(item) == '"' && json.spells(item, json.end(item), key, from, to, spare)) {
                return true;
            }
        }
        return false;
    }

    private static Expression contains(CallSite call) {
        Expression byPaths = ConstantPaths.contains(call);
        return byPaths != null
                ? byPaths
                : call.returns(DataType.TRUTH)
                        .costs(50)
                        .computes((arguments, rows, scratch) ->
                                contain(arguments, rows, scratch, true))
                        .unbounded();
    }

    /// @param atTop whether these are whole documents, where an array also contains each of its
    ///   scalars
    static Vector contain(Vector[] arguments, int rows, Scratch scratch, boolean atTop) {
        Texts wholes = Texts.of(arguments[0], scratch);
        Texts parts = Texts.of(arguments[1], scratch);
        JsonText whole = new JsonText(wholes.bytes());
        JsonText part = new JsonText(parts.bytes());
        return RowKernels.truths(
                rows,
                scratch,
                row -> {
                    int a = wholes.start(row);
                    int b = parts.start(row);
                    int opening = part.endingAt(parts.end(row)).at(b);
                    boolean scalar = opening != '[' && opening != '{';
                    whole.endingAt(wholes.end(row));
                    return (atTop && scalar && whole.at(a) == '[')
                            ? inElement(whole, a, part, b)
                            : contains(whole, a, part, b);
                });
    }

    private static boolean inElement(JsonText whole, int array, JsonText part, int value) {
        int item = whole.first(array);
        while (item != ABSENT && !contains(whole, item, part, value)) {
            item = whole.next(item);
        }
        return item != ABSENT;
    }

    private static boolean contains(JsonText whole, int a, JsonText part, int b) {
        int opening = part.at(b);
        if (opening != '[' && opening != '{') {
            return isNumber(opening)
                    ? isNumber(whole.at(a)) && sameNumber(whole, a, part, b)
                    : opening != 0 && sameToken(whole, a, part, b, part.end(b));
        }
        if (whole.at(a) != opening) {
            return false;
        }
        int key = whole.first(a);
        for (int item = part.first(b); item != ABSENT; item = part.next(item)) {
            for (int end = opening == '{' ? part.end(item) : ABSENT;
                    end != ABSENT && key != ABSENT && !sameToken(whole, key, part, item, end); ) {
                key = whole.next(key);
            }
            if (opening == '['
                    ? !inElement(whole, a, part, item)
                    : key == ABSENT
                            || !contains(whole, whole.valueOf(key), part, part.valueOf(item))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isNumber(int firstByte) {
        return firstByte == '-' || (firstByte >= '0' && firstByte <= '9');
    }

    /// No string or word starts with another.
    private static boolean sameToken(JsonText whole, int a, JsonText part, int b, int end) {
        int length = 0;
        while (b + length < end && whole.at(a + length) == part.at(b + length)) {
            length++;
        }
        return b + length == end;
    }

    private static boolean sameNumber(JsonText whole, int a, JsonText part, int b) {
        return Arrays.equals(
                whole.bytes(),
                a,
                significantEnd(whole, a),
                part.bytes(),
                b,
                significantEnd(part, b));
    }

    /// Where a number ends without the zeros that end its fraction.
    private static int significantEnd(JsonText json, int number) {
        int end = json.end(number);
        int significant = end;
        for (int at = number; at < end; at++) {
            significant =
                    json.at(at) == '.'
                            ? at
                            : json.at(at) > '0' && significant < end ? at + 1 : significant;
        }
        return significant;
    }
}
