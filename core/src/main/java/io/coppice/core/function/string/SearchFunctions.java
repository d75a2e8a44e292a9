package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// Functions that look for one string in another.
public final class SearchFunctions {
    static final Parameter LABEL = TEXT.or(Parameter.of("enum", DataType::isEnum));

    private SearchFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("like")
                        .is("The operator `LIKE`: `%` is any text, and `_` any character.")
                        .takes(LABEL, TEXT)
                        .binds(RANGE_TEST, SearchFunctions::like),
                function("ilike")
                        .is("`LIKE`, in any case.")
                        .takes(LABEL, TEXT)
                        .binds(
                                RANGE_TEST,
                                call -> call.call("like", lowered(call, 0), lowered(call, 1))),
                function("notLike")
                        .is("The operator `NOT LIKE`.")
                        .takes(LABEL, TEXT)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "not",
                                                call.environment().call("like", call.arguments()))),
                function("notILike")
                        .is("The operator `NOT ILIKE`.")
                        .takes(LABEL, TEXT)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "not",
                                                call.environment()
                                                        .call("ilike", call.arguments()))),
                function("startsWith", "starts_with")
                        .is("Whether the string starts with the other.")
                        .takes(TEXT, TEXT)
                        .binds(RANGE_TEST, call -> affix(call, true)),
                function("endsWith", "ends_with")
                        .is("Whether the string ends with the other.")
                        .takes(TEXT, TEXT)
                        .binds(RANGE_TEST, call -> affix(call, false)),
                function("hasToken")
                        .is(
                                "Whether the token stands between separators, which are ASCII other than letters and digits.")
                        .takes(TEXT, TEXT.named("token").constant())
                        .binds(RANGE_TEST, SearchFunctions::hasToken),
                function("position", "strpos", "instr")
                        .is(
                                "The first byte, from 1, at which the second string lies in the first, or 0.")
                        .takes(TEXT, TEXT, INTEGER.named("start").optional())
                        .binds(RANGE_TEST, call -> position(call, false)),
                function("positionUTF8")
                        .is("Like `position`, in characters.")
                        .takes(TEXT, TEXT, INTEGER.named("start").optional())
                        .binds(RANGE_TEST, call -> position(call, true)),
                function("positionCaseInsensitive")
                        .is("Like `position`, in any ASCII case.")
                        .takes(TEXT, TEXT)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "position",
                                                call.call("lower", call.argument(0)),
                                                call.call("lower", call.argument(1)))),
                function("multiSearchAny")
                        .is("Whether the string holds any of the array's strings.")
                        .takes(TEXT, Parameter.ARRAY.constant())
                        .binds(RANGE_TEST, SearchFunctions::holdsAny),
                function("replaceOne")
                        .is("Replaces the first occurrence.")
                        .takes(TEXT, TEXT, TEXT)
                        .binds(FEW_VALUES, call -> replace(call, 1)),
                function("replaceAll", "replace")
                        .is("Replaces every occurrence.")
                        .takes(TEXT, TEXT, TEXT)
                        .binds(FEW_VALUES, call -> replace(call, Integer.MAX_VALUE)),
                function("splitByChar")
                        .is("The parts of the second string between occurrences of a character.")
                        .takes(TEXT.named("separator").constant(), TEXT)
                        .binds(FEW_VALUES, SearchFunctions::split),
                function("splitByString")
                        .is("The parts of the second string between occurrences of the first.")
                        .takes(TEXT.named("separator").constant(), TEXT)
                        .binds(FEW_VALUES, SearchFunctions::split));
    }

    private static Expression lowered(CallSite call, int index) {
        return call.call("lowerUTF8", call.cast(call.argument(index), DataType.STRING));
    }

    private static Expression like(CallSite call) {
        Literal pattern = call.coerced(0, DataType.STRING).constant(1);
        if (pattern != null) {
            return LikePattern.parse(pattern.bytesValue()).bind(call);
        }
        return call.returns(DataType.TRUTH)
                .costs(100)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    Texts patterns = Texts.of(arguments[1], scratch);
                    return RowKernels.truths(
                            rows, scratch, row -> LikePattern.matches(texts, patterns, row));
                })
                .unbounded();
    }

    private static Expression affix(CallSite call, boolean atStart) {
        Literal constant = call.constant(1);
        if (constant != null) {
            return LikePattern.around(!atStart, constant.bytesValue(), atStart).bind(call);
        }
        return call.returns(DataType.TRUTH)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    Texts affixes = Texts.of(arguments[1], scratch);
                    return RowKernels.truths(
                            rows,
                            scratch,
                            row -> {
                                int length = affixes.length(row);
                                int from = atStart ? texts.start(row) : texts.end(row) - length;
                                return length <= texts.length(row)
                                        && Arrays.equals(
                                                texts.bytes(),
                                                from,
                                                from + length,
                                                affixes.bytes(),
                                                affixes.start(row),
                                                affixes.end(row));
                            });
                })
                .unbounded();
    }

    private static Expression holdsAny(CallSite call) {
        ListVector list =
                call.coerced(1, DataType.array(DataType.STRING)).argument(1)
                                instanceof Literal literal
                        ? (ListVector) literal.value()
                        : null;
        if (list == null) {
            throw call.illegalTypes();
        }
        BytesVector needles = list.elements().asBytes(Scratch.HEAP);
        List<LikePattern> patterns =
                IntStream.range(0, list.length(0))
                        .mapToObj(i -> LikePattern.around(true, needles.get(i), true))
                        .toList();
        return call.returns(DataType.TRUTH)
                .costs(5 + 10 * patterns.size())
                .computes((arguments, rows, scratch) -> {
                    long[] any = scratch.clearBits(rows);
                    for (LikePattern pattern : patterns) {
                        long[] holding = pattern.apply(arguments, rows, scratch).bits();
                        for (int word = 0; word < Bits.words(rows); word++) {
                            any[word] |= holding[word];
                        }
                    }
                    return new BitVector(any, rows);
                })
                .bounds(arguments ->
                        Truths.of(
                                patterns.stream()
                                        .anyMatch(pattern -> pattern.mayMatch(arguments[0])),
                                true));
    }

    private static boolean isSeparator(byte value) {
        return value >= 0 && !Character.isLetterOrDigit(value);
    }

    private static Expression hasToken(CallSite call) {
        byte[] token = requireNonNull(call.constant(1)).bytesValue();
        if (token.length == 0
                || IntStream.range(0, token.length).anyMatch(i -> isSeparator(token[i]))) {
            throw call.badArgument(
                    "a token is not empty and holds no separator. Use LIKE for other text");
        }
        return call.returns(DataType.TRUTH)
                .costs(15)
                .computes((arguments, _, scratch) -> {
                    BytesVector strings = arguments[0].asBytes(scratch);
                    return SubstringSearch.rowsHolding(
                            strings,
                            token,
                            (row, _) ->
                                    holdsToken(
                                            strings.bytes(),
                                            strings.offsets()[row],
                                            strings.offsets()[row + 1],
                                            token),
                            scratch);
                })
                .bounds(arguments -> {
                    Probe probe = arguments[0].probe();
                    return Truths.of(
                            Rules.text(arguments[0]).maxLength() >= token.length
                                    && (probe == null || probe.mayContain(token, true, true)),
                            true);
                });
    }

    private static boolean holdsToken(byte[] text, int from, int to, byte[] token) {
        for (int at = SubstringSearch.find(text, from, to, token);
                at >= 0;
                at = SubstringSearch.find(text, at + token.length, to, token)) {
            if ((at == from || isSeparator(text[at - 1]))
                    && (at + token.length == to || isSeparator(text[at + token.length]))) {
                return true;
            }
        }
        return false;
    }

    private static Expression position(CallSite call, boolean characters) {
        Literal needle = call.constant(1);
        byte[] sought = needle == null ? new byte[0] : needle.bytesValue();
        LikePattern holding = LikePattern.around(true, sought, true);
        return call.returns(DataType.UINT64)
                .costs(15)
                .computes((arguments, rows, scratch) -> {
                    if (sought.length > 0 && arguments.length == 2 && !characters) {
                        return SubstringSearch.positions(
                                arguments[0].asBytes(scratch), sought, scratch);
                    }
                    Texts texts = Texts.of(arguments[0], scratch);
                    Texts needles = Texts.of(arguments[1], scratch);
                    long[] starts = arguments.length > 2 ? arguments[2].longs(scratch) : null;
                    return RowKernels.longs(
                            rows,
                            scratch,
                            row -> {
                                int from = texts.start(row);
                                long skipped = starts == null ? 0 : Math.max(starts[row], 1) - 1;
                                if (skipped > texts.length(row)) {
                                    return 0;
                                }
                                int start =
                                        characters
                                                ? Utf8.skip(
                                                        texts.bytes(),
                                                        from,
                                                        texts.end(row),
                                                        skipped)
                                                : from + (int) skipped;
                                int found =
                                        SubstringSearch.find(
                                                texts.bytes(),
                                                start,
                                                texts.end(row),
                                                needles.bytes(),
                                                needles.start(row),
                                                needles.end(row));
                                return found < 0
                                        ? 0
                                        : 1
                                                + (characters
                                                        ? Utf8.count(texts.bytes(), from, found)
                                                        : found - from);
                            });
                })
                .bounds(arguments ->
                        StepChain.between(
                                0,
                                holding.mayMatch(arguments[0])
                                        ? Rules.text(arguments[0]).maxLength() + 1L
                                        : 0));
    }

    private static Expression replace(CallSite call, int most) {
        return call.returns(DataType.STRING)
                .costs(30)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    Texts needles = Texts.of(arguments[1], scratch);
                    Texts replacements = Texts.of(arguments[2], scratch);
                    boolean searchedAtOnce =
                            arguments[1] instanceof ConstantVector && needles.length(0) > 0;
                    long[] firsts =
                            searchedAtOnce
                                    ? SubstringSearch.positions(
                                                    arguments[0].asBytes(scratch),
                                                    needles.get(0),
                                                    scratch)
                                            .values()
                                    : null;
                    return RowKernels.text(
                            rows,
                            texts.totalLength(rows),
                            scratch,
                            (row, out) -> {
                                int at = texts.start(row);
                                for (int done = 0; done < most && needles.length(row) > 0; done++) {
                                    int found =
                                            done == 0 && firsts != null
                                                    ? (firsts[row] == 0
                                                            ? -1
                                                            : at + (int) firsts[row] - 1)
                                                    : SubstringSearch.find(
                                                            texts.bytes(),
                                                            at,
                                                            texts.end(row),
                                                            needles.bytes(),
                                                            needles.start(row),
                                                            needles.end(row));
                                    if (found < 0) {
                                        break;
                                    }
                                    replacements.appendTo(
                                            out.append(texts.bytes(), at, found), row);
                                    at = found + needles.length(row);
                                }
                                out.append(texts.bytes(), at, texts.end(row));
                            });
                })
                .unbounded();
    }

    private static Expression split(CallSite call) {
        byte[] separator = requireNonNull(call.constant(0)).bytesValue();
        if (separator.length != 1 && call.name().equals("splitByChar")) {
            throw call.badArgument(
                    "the separator must be one byte. Use splitByString for a longer one");
        }
        DataType type = DataType.array(DataType.STRING);
        return call.returns(type)
                .costs(40)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[1], scratch);
                    VectorBuilder lists = new VectorBuilder(type, rows, scratch);
                    VectorBuilder parts = lists.child(0);
                    parts.reserveBytes(texts.totalLength(rows));
                    for (int row = 0; row < rows; row++) {
                        int end = texts.end(row);
                        for (int at = texts.start(row);
                                at < end + Math.min(1, separator.length); ) {
                            int found =
                                    separator.length == 0
                                            ? at + 1
                                            : SubstringSearch.find(
                                                    texts.bytes(), at, end, separator);
                            int partEnd = found < 0 ? end : found;
                            parts.appendBytes(texts.bytes(), at, partEnd - at);
                            at = partEnd + separator.length;
                        }
                        lists.endRow();
                    }
                    return lists.build();
                })
                .unbounded();
    }
}
