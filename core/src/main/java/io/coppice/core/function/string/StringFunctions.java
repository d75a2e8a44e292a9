package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Arcs;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Lengths, letter case, and functions that build strings.
public final class StringFunctions {
    private static final long MOST_REPEATS = 1_000_000;
    private static final Parameter SEQUENCE = TEXT.or(Parameter.ARRAY);
    private static final Parameter SIZED = SEQUENCE.or(Parameter.MAP);
    private static final Parameter SIZED_OR_FIXED =
            Parameter.of(
                    SIZED.name(), SIZED.accepts().or(type -> type.kind() == Kind.FIXED_STRING));

    private StringFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("length", "octet_length")
                        .is("The bytes of a string, or the elements of an array or a map.")
                        .takes(SIZED)
                        .binds(RANGE_TEST, StringFunctions::length),
                function("lengthUTF8", "char_length", "character_length")
                        .is("The characters of a string.")
                        .takes(TEXT)
                        .binds(RANGE_TEST, StringFunctions::characterCount),
                function("empty")
                        .is("Whether the length is 0.")
                        .takes(SIZED_OR_FIXED)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "equals",
                                                call.call("length", unpadded(call)),
                                                Literal.of(DataType.UINT8, 0))),
                function("notEmpty")
                        .is("Whether the length is not 0.")
                        .takes(SIZED_OR_FIXED)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "greater",
                                                call.call("length", unpadded(call)),
                                                Literal.of(DataType.UINT8, 0))),
                function("concat")
                        .is("The arguments' text, joined: the operator `||`.")
                        .takes(ANY, ANY.repeated())
                        .binds(PIECEWISE, StringFunctions::concat),
                function("concatWithSeparator", "concat_ws", "concatWithSeparatorAssumeInjective")
                        .is("The other arguments' text, with the first between them.")
                        .takes(TEXT, ANY, ANY.repeated())
                        .binds(PIECEWISE, StringFunctions::concatWithSeparator),
                function("lower", "lcase")
                        .is("With ASCII letters in lower case.")
                        .takes(TEXT)
                        .binds(PIECEWISE, call -> LetterCase.bind(call, false, false)),
                function("upper", "ucase")
                        .is("With ASCII letters in upper case.")
                        .takes(TEXT)
                        .binds(PIECEWISE, call -> LetterCase.bind(call, true, false)),
                function("lowerUTF8")
                        .is("With all letters in lower case.")
                        .takes(TEXT)
                        .binds(PIECEWISE, call -> LetterCase.bind(call, false, true)),
                function("upperUTF8")
                        .is("With all letters in upper case.")
                        .takes(TEXT)
                        .binds(PIECEWISE, call -> LetterCase.bind(call, true, true)),
                pad(
                        function("leftPad", "lpad")
                                .is("Filled at the start, or cut, to so many bytes."),
                        true,
                        false),
                pad(
                        function("rightPad", "rpad")
                                .is("Filled at the end, or cut, to so many bytes."),
                        false,
                        false),
                pad(
                        function("leftPadUTF8")
                                .is("Filled at the start, or cut, to so many characters."),
                        true,
                        true),
                pad(
                        function("rightPadUTF8")
                                .is("Filled at the end, or cut, to so many characters."),
                        false,
                        true),
                function("repeat")
                        .is("The string so many times, up to a million.")
                        .takes(TEXT, INTEGER)
                        .binds(FEW_VALUES, StringFunctions::repeat),
                function("space")
                        .is("So many spaces.")
                        .takes(INTEGER)
                        .binds(
                                FEW_VALUES,
                                call -> call.call("repeat", Literal.of(" "), call.argument(0))),
                function("reverse")
                        .is("The bytes of a string, or the elements of an array, backwards.")
                        .takes(SEQUENCE)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.type(0).kind() == Kind.ARRAY
                                                ? call.call("arrayReverse", call.argument(0))
                                                : reverse(call, false)),
                function("reverseUTF8")
                        .is("The characters backwards.")
                        .takes(TEXT)
                        .binds(FEW_VALUES, call -> reverse(call, true)));
    }

    /// A FixedString is empty if it is all padding.
    private static Expression unpadded(CallSite call) {
        return call.type(0).kind() == Kind.FIXED_STRING
                ? call.call("_unpadded", call.argument(0))
                : call.argument(0);
    }

    private static Expression length(CallSite call) {
        return call.returns(DataType.UINT64)
                .computes((arguments, rows, scratch) -> {
                    Vector flat = arguments[0].flat(scratch);
                    int[] offsets =
                            flat instanceof ListVector list
                                    ? list.offsets()
                                    : ((BytesVector) flat).offsets();
                    return RowKernels.longs(rows, scratch, row -> offsets[row + 1] - offsets[row]);
                })
                .bounds(arguments ->
                        arguments[0].range() instanceof Range.Lists lists
                                ? StepChain.between(lists.minLength(), lists.maxLength())
                                : StepChain.between(
                                        Rules.text(arguments[0]).minLength(),
                                        Rules.text(arguments[0]).maxLength()));
    }

    private static Expression characterCount(CallSite call) {
        return call.returns(DataType.UINT64)
                .costs(15)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    return Utf8.isAscii(texts.bytes(), 0, texts.end(rows - 1))
                            ? RowKernels.longs(rows, scratch, row -> texts.length(row))
                            : RowKernels.longs(
                                    rows,
                                    scratch,
                                    row ->
                                            Utf8.count(
                                                    texts.bytes(),
                                                    texts.start(row),
                                                    texts.end(row)));
                })
                .bounds(arguments ->
                        StepChain.between(
                                (Rules.text(arguments[0]).minLength() + 3L) / 4,
                                Rules.text(arguments[0]).maxLength()));
    }

    private static Expression concatWithSeparator(CallSite call) {
        List<Expression> parts = new ArrayList<>();
        for (int i = 1; i < call.count(); i++) {
            parts.addAll(
                    i == 1
                            ? List.of(call.argument(i))
                            : List.of(call.argument(0), call.argument(i)));
        }
        return call.environment().call("concat", parts);
    }

    private static Expression concat(CallSite call) {
        if (call.arguments().stream().allMatch(argument -> argument.type().kind() == Kind.ARRAY)) {
            return call.environment().call("arrayConcat", call.arguments());
        }
        call.arguments()
                .replaceAll(argument ->
                        argument.type().kind() == Kind.FIXED_STRING
                                ? call.call("_padded", argument)
                                : argument);
        return call.coerced(DataType.STRING)
                .returns(DataType.STRING)
                .costs(4 * call.count())
                .computes((arguments, rows, scratch) -> {
                    Texts[] parts = new Texts[arguments.length];
                    long total = 0;
                    for (int i = 0; i < parts.length; i++) {
                        parts[i] = Texts.of(arguments[i], scratch);
                        total += parts[i].totalLength(rows);
                    }
                    return Texts.joined(parts, rows, total, scratch);
                })
                .bounds(StringFunctions::concatenated);
    }

    /// The leading constants and the first part that varies give the order.
    private static Bounds concatenated(Bounds[] parts) {
        long minLength = 0;
        long maxLength = 0;
        for (Bounds part : parts) {
            minLength += Rules.text(part).minLength();
            maxLength += Rules.text(part).maxLength();
        }
        byte[] prefix = new byte[0];
        int varying = 0;
        while (varying < parts.length - 1 && Ranges.isSingle(parts[varying].range())) {
            prefix = Prefixes.join(prefix, Rules.text(parts[varying++]).min());
        }
        Range.Bytes range = Rules.text(parts[varying]);
        byte[] max = range.max();
        if (max != null && varying == parts.length - 1) {
            max = Prefixes.join(prefix, max);
        } else {
            // What follows a short value may carry it past a longer one, so only the bytes that all
            // have count.
            max =
                    Prefixes.above(
                            max == null
                                    ? prefix
                                    : Prefixes.join(
                                            prefix, Prefixes.slice(max, 0, range.minLength())));
        }
        return Prefixes.bounds(Prefixes.join(prefix, range.min()), max, minLength, maxLength);
    }

    private static long checkedCount(long count, boolean unsigned) {
        if (count > MOST_REPEATS || (count < 0 && unsigned)) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    "Cannot repeat or pad to "
                            + Long.toUnsignedString(count)
                            + ": the limit is "
                            + MOST_REPEATS);
        }
        return Math.max(count, 0);
    }

    private static boolean mayExceedLimit(CallSite call) {
        return call.constant(1) == null || call.constantLong(1, 0) > MOST_REPEATS;
    }

    private static ScalarFunction pad(
            ScalarFunction.Draft draft, boolean left, boolean characters) {
        return draft.takes(
                        TEXT, INTEGER.named("length"), TEXT.named("filling").constant().optional())
                .binds(
                        PIECEWISE,
                        call -> {
                            byte[] given =
                                    call.count() > 2
                                            ? requireNonNull(call.constant(2)).bytesValue()
                                            : new byte[0];
                            byte[] filling = given.length == 0 ? new byte[] {' '} : given;
                            boolean unsigned = call.type(1).ordersUnsigned();
                            Kernel kernel =
                                    (arguments, rows, scratch) -> {
                                        Texts texts = Texts.of(arguments[0], scratch);
                                        long[] lengths = arguments[1].longs(scratch);
                                        return RowKernels.text(
                                                rows,
                                                texts.totalLength(rows) + 16L * rows,
                                                scratch,
                                                (row, out) -> {
                                                    long length =
                                                            checkedCount(lengths[row], unsigned);
                                                    int from = texts.start(row);
                                                    int to =
                                                            characters
                                                                    ? Utf8.skip(
                                                                            texts.bytes(),
                                                                            from,
                                                                            texts.end(row),
                                                                            length)
                                                                    : from
                                                                            + (int)
                                                                                    Math.min(
                                                                                            length,
                                                                                            texts
                                                                                                    .length(
                                                                                                            row));
                                                    long missing =
                                                            length
                                                                    - (characters
                                                                            ? Utf8.count(
                                                                                    texts.bytes(),
                                                                                    from,
                                                                                    to)
                                                                            : to - from);
                                                    fill(
                                                            out,
                                                            filling,
                                                            left ? missing : 0,
                                                            characters);
                                                    fill(
                                                            out.append(texts.bytes(), from, to),
                                                            filling,
                                                            left ? 0 : missing,
                                                            characters);
                                                });
                                    };
                            BoundsRule ends = Rules.monotonic(kernel, DataType.STRING);
                            return call.returns(DataType.STRING)
                                    .costs(10)
                                    .mayThrow(mayExceedLimit(call))
                                    .computes(kernel)
                                    .bounds(arguments -> {
                                        Range.Bytes range = Rules.text(arguments[0]);
                                        Range.Longs lengths = Arcs.signed(arguments[1]);
                                        boolean oneLength =
                                                range.minLength() == range.maxLength()
                                                        && range.min().length == range.minLength()
                                                        && range.max() != null
                                                        && range.max().length == range.minLength();
                                        if (!characters
                                                && oneLength
                                                && lengths.min() == lengths.max()) {
                                            return ends.apply(arguments);
                                        }
                                        return Prefixes.lengths(
                                                lengths.min(),
                                                Exact.saturatedProduct(
                                                        lengths.max(), characters ? 4 : 1));
                                    });
                        });
    }

    private static void fill(TextBuffer out, byte[] filling, long count, boolean characters) {
        int at = 0;
        for (long i = 0; i < count; i++) {
            int next = characters ? Utf8.next(filling, at, filling.length) : at + 1;
            while (at < next) {
                out.append(filling[at++]);
            }
            at = at == filling.length ? 0 : at;
        }
    }

    private static Expression repeat(CallSite call) {
        boolean unsigned = call.type(1).ordersUnsigned();
        return call.returns(DataType.STRING)
                .costs(30)
                .mayThrow(mayExceedLimit(call))
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    long[] counts = arguments[1].longs(scratch);
                    long total = 0;
                    for (int row = 0; row < rows; row++) {
                        total =
                                BytesVector.checkedLength(
                                        total
                                                + checkedCount(counts[row], unsigned)
                                                        * texts.length(row));
                    }
                    return RowKernels.text(
                            rows,
                            total,
                            scratch,
                            (row, out) -> {
                                int start = out.size();
                                int size = (int) (Math.max(counts[row], 0) * texts.length(row));
                                if (size > 0 && texts.length(row) == 1) {
                                    Arrays.fill(
                                            out.reserve(size),
                                            start,
                                            start + size,
                                            texts.bytes()[texts.start(row)]);
                                    out.resize(start + size);
                                } else {
                                    for (long i = 0; i < counts[row]; i++) {
                                        texts.appendTo(out, row);
                                    }
                                }
                            });
                })
                .unbounded();
    }

    private static Expression reverse(CallSite call, boolean characters) {
        return call.returns(DataType.STRING)
                .costs(20)
                .computes((arguments, rows, scratch) -> {
                    BytesVector strings = arguments[0].asBytes(scratch);
                    int[] offsets = strings.offsets();
                    byte[] bytes = strings.bytes();
                    byte[] reversed = scratch.bytes(offsets[rows] + Long.BYTES);
                    boolean byBytes = !characters || Utf8.isAscii(bytes, 0, offsets[rows]);
                    for (int row = 0; row < rows; row++) {
                        int end = offsets[row + 1];
                        if (byBytes && offsets[row] >= Long.BYTES) {
                            // The last word runs into the next row, which is written later.
                            for (int at = offsets[row], source = end - Long.BYTES;
                                    at < end;
                                    at += Long.BYTES, source -= Long.BYTES) {
                                Words.putLong(
                                        reversed,
                                        at,
                                        Long.reverseBytes(Words.getLong(bytes, source)));
                            }
                            continue;
                        }
                        for (int at = offsets[row]; at < end; ) {
                            int next = characters ? Utf8.next(bytes, at, end) : at + 1;
                            for (int target = offsets[row] + end - next; at < next; ) {
                                reversed[target++] = bytes[at++];
                            }
                        }
                    }
                    return new BytesVector(reversed, offsets, rows);
                })
                .unbounded();
    }
}
