package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.declaration.VaryingConstants;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Searches for several strings or patterns at once, and searches in any case. A name's suffix says
/// whether case is ignored, and whether the text counts as bytes or as UTF-8.
public final class MultiSearchFunctions {
    private static final Parameter NEEDLES =
            Parameter.of(
                    "array of strings",
                    type ->
                            type.kind() == Kind.ARRAY
                                    && !type.element().nullable()
                                    && (type.element().kind() == Kind.STRING
                                            || type.element().kind() == Kind.NOTHING));
    private static final Parameter START = INTEGER.named("start").optional();
    private static final DataType STRINGS = DataType.array(DataType.STRING);

    private MultiSearchFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("positionCaseInsensitive")
                                        .is("The same, from a start.")
                                        .takes(TEXT, TEXT, INTEGER.named("start"))
                                        .binds(
                                                RANGE_TEST,
                                                call -> lowered(call, "lower").as("position")),
                                function("positionCaseInsensitiveUTF8")
                                        .is("Like `positionUTF8`, in any case.")
                                        .takes(TEXT, TEXT, START)
                                        .binds(
                                                RANGE_TEST,
                                                call ->
                                                        lowered(call, "lowerUTF8")
                                                                .as("positionUTF8")),
                                function("locate")
                                        .is("As `position`, with the sought string first.")
                                        .takes(TEXT, TEXT, START)
                                        .binds(
                                                RANGE_TEST,
                                                call -> {
                                                    call.arguments()
                                                            .add(1, call.arguments().removeFirst());
                                                    return call.as("position");
                                                }),
                                function("multiSearchAny")
                                        .is("The same, for strings that vary.")
                                        .takes(TEXT, NEEDLES)
                                        .binds(call ->
                                                call.call(
                                                        "arrayExists",
                                                        call.as("multiSearchAllPositions"))),
                                function("multiSearchAnyUTF8")
                                        .is("As `multiSearchAny`.")
                                        .takes(TEXT, NEEDLES)
                                        .binds(RANGE_TEST, call -> call.as("multiSearchAny")),
                                function("countSubstrings")
                                        .is(
                                                "How often the second string lies in the first, without overlap.")
                                        .takes(TEXT, TEXT, START)
                                        .binds(MultiSearchFunctions::count),
                                function("multiMatchAny")
                                        .is("Whether any of the regular expressions matches.")
                                        .takes(TEXT, NEEDLES)
                                        .binds(
                                                RANGE_TEST,
                                                call ->
                                                        call.constant(1) == null
                                                                ? VaryingConstants.bind(
                                                                        call, DataType.TRUTH, 1)
                                                                : call.environment()
                                                                        .call(
                                                                                "or",
                                                                                Stream.concat(
                                                                                                matches(
                                                                                                        call),
                                                                                                Stream
                                                                                                        .of(
                                                                                                                Literal
                                                                                                                        .of(
                                                                                                                                DataType
                                                                                                                                        .TRUTH,
                                                                                                                                0),
                                                                                                                Literal
                                                                                                                        .of(
                                                                                                                                DataType
                                                                                                                                        .TRUTH,
                                                                                                                                0)))
                                                                                        .toList())),
                                function("multiMatchAllIndices")
                                        .is("The positions of the regular expressions that match.")
                                        .takes(TEXT, NEEDLES)
                                        .binds(call -> {
                                            if (call.constant(1) == null) {
                                                return VaryingConstants.bind(
                                                        call, DataType.array(DataType.UINT64), 1);
                                            }
                                            Expression matched =
                                                    call.environment()
                                                            .call("array", matches(call).toList());
                                            return call.cast(
                                                    call.call(
                                                            "_arrayWhere",
                                                            call.call("arrayEnumerate", matched),
                                                            matched),
                                                    DataType.array(DataType.UINT64));
                                        }),
                                function("multiMatchAnyIndex")
                                        .is("The first of those, or 0.")
                                        .takes(TEXT, NEEDLES)
                                        .binds(call ->
                                                call.call(
                                                        "arrayElement",
                                                        call.as("multiMatchAllIndices"),
                                                        Literal.of(DataType.UINT8, 1))),
                                function("_arrayLower")
                                        .is("Each string in lower ASCII case.")
                                        .takes(NEEDLES)
                                        .binds(call ->
                                                Elementwise.bind(
                                                        call.coerced(STRINGS),
                                                        text -> call.call("lower", text))),
                                function("_arrayLowerUTF8")
                                        .is("Each string in lower case.")
                                        .takes(NEEDLES)
                                        .binds(call ->
                                                Elementwise.bind(
                                                        call.coerced(STRINGS),
                                                        text -> call.call("lowerUTF8", text)))));
        for (String utf8 : List.of("", "UTF8")) {
            String unit = utf8.isEmpty() ? "bytes" : "characters";
            String positions = "multiSearchAllPositions" + utf8;
            functions.add(
                    function(positions)
                            .is("The first position of each string, in " + unit + ", or 0.")
                            .takes(TEXT, NEEDLES)
                            .binds(call -> positions(call, !utf8.isEmpty())));
            functions.add(
                    function("multiSearchFirstPosition" + utf8)
                            .is("The least of those that is not 0, or 0.")
                            .takes(TEXT, NEEDLES)
                            .binds(call ->
                                    call.call(
                                            "arrayMin",
                                            call.call(
                                                    "_arrayWhere",
                                                    call.as(positions),
                                                    call.as(positions)))));
            functions.add(
                    function("multiSearchFirstIndex" + utf8)
                            .is("The number of the first string that is found, or 0.")
                            .takes(TEXT, NEEDLES)
                            .binds(call ->
                                    call.call(
                                            "toUInt64",
                                            call.call("arrayFirstIndex", call.as(positions)))));
            functions.add(
                    function("hasSubsequence" + utf8)
                            .is(
                                    "Whether the first string holds the second's "
                                            + unit
                                            + " in their order.")
                            .takes(TEXT, TEXT)
                            .binds(call -> subsequence(call, !utf8.isEmpty())));
            for (String name :
                    List.of(
                            "multiSearchAllPositions",
                            "multiSearchFirstPosition",
                            "multiSearchFirstIndex",
                            "multiSearchAny")) {
                functions.add(inAnyCase(name, utf8, name + utf8, TEXT, NEEDLES));
            }
            functions.add(inAnyCase("hasSubsequence", utf8, "hasSubsequence" + utf8, TEXT, TEXT));
            functions.add(inAnyCase("startsWith", utf8, "startsWith", TEXT, TEXT));
            functions.add(inAnyCase("endsWith", utf8, "endsWith", TEXT, TEXT));
            functions.add(inAnyCase("countSubstrings", utf8, "countSubstrings", TEXT, TEXT, START));
        }
        functions.add(inAnyCase("hasToken", "", "hasToken", TEXT, TEXT.named("token").constant()));
        for (String name : List.of("startsWith", "endsWith")) {
            functions.add(
                    function(name + "UTF8")
                            .is("As `" + name + "`.")
                            .takes(TEXT, TEXT)
                            .binds(RANGE_TEST, call -> call.as(name)));
        }
        return functions;
    }

    private static ScalarFunction inAnyCase(
            String name, String utf8, String exact, Parameter... parameters) {
        return function(name + "CaseInsensitive" + utf8)
                .is("Like `" + exact + "`, in any " + (utf8.isEmpty() ? "ASCII case." : "case."))
                .takes(parameters)
                .binds(call -> {
                    if (!utf8.isEmpty() && call.count() > 2) {
                        // The start counts characters.
                        call.arguments()
                                .set(
                                        0,
                                        call.call(
                                                "substringUTF8",
                                                call.argument(0),
                                                call.call(
                                                        "greatest",
                                                        call.arguments().removeLast(),
                                                        Literal.of(DataType.UINT8, 1))));
                    }
                    return lowered(call, "lower" + utf8).as(exact);
                });
    }

    private static CallSite lowered(CallSite call, String lower) {
        for (int i = 0; i < 2; i++) {
            call.arguments()
                    .set(
                            i,
                            call.call(
                                    call.type(i).kind() == Kind.ARRAY
                                            ? "_arrayL" + lower.substring(1)
                                            : lower,
                                    call.argument(i)));
        }
        return call;
    }

    private static Stream<Expression> matches(CallSite call) {
        ListVector patterns = (ListVector) requireNonNull(call.constant(1)).value();
        return IntStream.range(0, patterns.length(0))
                .mapToObj(i ->
                        call.call(
                                "match",
                                call.argument(0),
                                Literal.ofRow(DataType.STRING, patterns.elements(), i)));
    }

    private static Expression positions(CallSite call, boolean inCharacters) {
        Literal constant = call.coerced(1, STRINGS).constant(1);
        int mask = constant == null ? -1 : 0;
        return call.byRow()
                .arrays(
                        DataType.UINT64,
                        in -> {
                            ListVector lists =
                                    constant == null ? in.list(1) : (ListVector) constant.value();
                            BytesVector needles = lists.elements().asBytes(in.scratch());
                            return (row, out) -> {
                                int start = in.start(0, row);
                                for (int i = lists.offsets()[row & mask];
                                        i < lists.offsets()[(row & mask) + 1];
                                        i++) {
                                    int found =
                                            SubstringSearch.find(
                                                    in.bytes(0),
                                                    start,
                                                    in.end(0, row),
                                                    needles.bytes(),
                                                    needles.offsets()[i],
                                                    needles.offsets()[i + 1]);
                                    out.appendLong(
                                            found < 0
                                                    ? 0
                                                    : 1
                                                            + (inCharacters
                                                                    ? Utf8.count(
                                                                            in.bytes(0),
                                                                            start,
                                                                            found)
                                                                    : found - start));
                                }
                            };
                        });
    }

    private static Expression count(CallSite call) {
        return call.byRow()
                .integers(
                        DataType.UINT64,
                        in ->
                                row -> {
                                    int length = in.text(1).length(row);
                                    long count = 0;
                                    int at =
                                            in.start(0, row)
                                                    + (in.count() > 2
                                                            ? Math.clamp(
                                                                    in.small(2, row) - 1L,
                                                                    0,
                                                                    in.text(0).length(row))
                                                            : 0);
                                    while (length > 0
                                            && (at =
                                                            SubstringSearch.find(
                                                                    in.bytes(0),
                                                                    at,
                                                                    in.end(0, row),
                                                                    in.bytes(1),
                                                                    in.start(1, row),
                                                                    in.end(1, row)))
                                                    >= 0) {
                                        count++;
                                        at += length;
                                    }
                                    return count;
                                });
    }

    private static Expression subsequence(CallSite call, boolean inCharacters) {
        return call.byRow()
                .truths(in ->
                        row -> {
                            int at = in.start(0, row);
                            for (int next = in.start(1, row); next < in.end(1, row); ) {
                                int after =
                                        inCharacters
                                                ? Utf8.next(in.bytes(1), next, in.end(1, row))
                                                : next + 1;
                                int found =
                                        SubstringSearch.find(
                                                in.bytes(0),
                                                at,
                                                in.end(0, row),
                                                in.bytes(1),
                                                next,
                                                after);
                                if (found < 0) {
                                    return false;
                                }
                                at = found + after - next;
                                next = after;
                            }
                            return true;
                        });
    }
}
