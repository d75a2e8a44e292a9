package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.IsoTimes;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Functions that take a part of a string. Positions start at 1, and negative ones count from the
/// end.
public final class SubstringFunctions {
    /// Longer than any string, and safe to add to.
    private static final long FAR = 1L << 40;

    private static final Parameter CHARACTERS = TEXT.named("characters").constant().optional();

    private SubstringFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions = new ArrayList<>();
        for (boolean characters : new boolean[] {false, true}) {
            String suffix = characters ? "UTF8" : "";
            String unit = characters ? "characters" : "bytes";
            String substring = "substring" + suffix;
            functions.add(
                    function(substring, characters ? new String[0] : new String[] {"substr", "mid"})
                            .is("So many " + unit + " from a position, or all.")
                            .takes(
                                    TEXT,
                                    INTEGER.named("position"),
                                    INTEGER.named("length").optional())
                            .binds(PIECEWISE, call -> substring(call, characters)));
            functions.add(
                    function("left" + suffix)
                            .is("The first so many " + unit + ".")
                            .takes(TEXT, INTEGER)
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            call.call(
                                                    substring,
                                                    call.argument(0),
                                                    Literal.of(DataType.UINT8, 1),
                                                    call.argument(1))));
            functions.add(
                    function("right" + suffix)
                            .is("The last so many " + unit + ".")
                            .takes(TEXT, INTEGER)
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            call.call(
                                                    substring,
                                                    call.argument(0),
                                                    call.call(
                                                            "minus",
                                                            call.call(
                                                                    "less",
                                                                    call.argument(1),
                                                                    Literal.of(DataType.UINT8, 0)),
                                                            call.argument(1)))));
        }
        functions.add(
                function("trimLeft", "ltrim")
                        .is("Without spaces, or these characters, at the start.")
                        .takes(TEXT, CHARACTERS)
                        .binds(PIECEWISE, call -> trim(call, true, false)));
        functions.add(
                function("trimRight", "rtrim")
                        .is("Without spaces, or these characters, at the end.")
                        .takes(TEXT, CHARACTERS)
                        .binds(PIECEWISE, call -> trim(call, false, true)));
        functions.add(
                function("trimBoth", "trim", "btrim")
                        .is("Without spaces, or these characters, at either end.")
                        .takes(TEXT, CHARACTERS)
                        .binds(PIECEWISE, call -> trim(call, true, true)));
        return functions;
    }

    private static long limited(long value, boolean unsigned) {
        return unsigned && value < 0 ? FAR : Math.clamp(value, -FAR, FAR);
    }

    private static Expression substring(CallSite call, boolean characters) {
        boolean unsignedPosition = call.type(1).ordersUnsigned();
        boolean unsignedLength = call.count() > 2 && call.type(2).ordersUnsigned();
        CallSite.Result result =
                call.returns(DataType.STRING)
                        .costs(characters ? 20 : 5)
                        .computes((arguments, rows, scratch) -> {
                            Texts texts = Texts.of(arguments[0], scratch);
                            byte[] bytes = texts.bytes();
                            boolean decodes =
                                    characters && !Utf8.isAscii(bytes, 0, texts.end(rows - 1));
                            long[] positions = arguments[1].longs(scratch);
                            long[] lengths =
                                    arguments.length > 2 ? arguments[2].longs(scratch) : null;
                            return RowKernels.text(
                                    rows,
                                    texts.totalLength(rows),
                                    scratch,
                                    (row, out) -> {
                                        int from = texts.start(row);
                                        int size =
                                                decodes
                                                        ? Utf8.count(bytes, from, texts.end(row))
                                                        : texts.length(row);
                                        long position = limited(positions[row], unsignedPosition);
                                        long length =
                                                lengths == null
                                                        ? 2 * FAR
                                                        : limited(lengths[row], unsignedLength);
                                        long start = position > 0 ? position - 1 : size + position;
                                        int first = Math.clamp(start, 0, size);
                                        int count =
                                                Math.clamp(
                                                                length < 0
                                                                        ? size + length
                                                                        : start + length,
                                                                first,
                                                                size)
                                                        - first;
                                        int at =
                                                decodes
                                                        ? Utf8.skip(
                                                                bytes, from, texts.end(row), first)
                                                        : from + first;
                                        out.append(
                                                bytes,
                                                at,
                                                decodes
                                                        ? Utf8.skip(
                                                                bytes, at, texts.end(row), count)
                                                        : at + count);
                                    });
                        });
        if (call.constant(1) == null || (call.count() > 2 && call.constant(2) == null)) {
            return result.bounds(
                    arguments -> Prefixes.lengths(0, Rules.text(arguments[0]).maxLength()));
        }
        long position = limited(call.constantLong(1, 0), false);
        long length = limited(call.constantLong(2, FAR), false);
        return result.bounds(
                arguments -> slice(Rules.text(arguments[0]), position, length, characters));
    }

    /// Dropping a prefix that all strings share keeps their order, and so does cutting all at one
    /// length.
    private static Bounds slice(Range.Bytes range, long position, long length, boolean characters) {
        if (range.isoTimes() && position == 1 && IsoTimes.endsField(range.min(), length)) {
            int kept = (int) length;
            return Bounds.of(
                    new Range.Bytes(
                            Arrays.copyOf(range.min(), kept),
                            Arrays.copyOf(requireNonNull(range.max()), kept),
                            kept,
                            kept,
                            true),
                    false);
        }
        boolean oneLength = !characters && range.minLength() == range.maxLength();
        long start = position > 0 ? position - 1 : oneLength ? range.maxLength() + position : -1;
        if (start < 0 || (length < 0 && !oneLength)) {
            return Prefixes.lengths(0, range.maxLength());
        }
        long end = length < 0 ? range.maxLength() + length : start + length;
        long minLength = characters ? 0 : Math.min(range.minLength(), end) - start;
        long maxLength =
                (characters ? range.maxLength() : Math.min(range.maxLength(), end)) - start;
        byte[] common = Prefixes.common(range);
        if (maxLength <= 0) {
            return Prefixes.bounds(new byte[0], new byte[0], 0, 0);
        }
        if (start > common.length || (characters && !Utf8.isAscii(common, 0, (int) start))) {
            return Prefixes.lengths(minLength, maxLength);
        }
        byte[] max = range.max() == null ? null : Prefixes.slice(range.max(), start, end);
        if (characters && max != null && !Utf8.isAscii(max)) {
            max = Prefixes.above(max);
        }
        return Prefixes.bounds(Prefixes.slice(range.min(), start, end), max, minLength, maxLength);
    }

    private static Expression trim(CallSite call, boolean left, boolean right) {
        boolean[] trimmed = new boolean[256];
        for (byte value :
                call.count() > 1
                        ? requireNonNull(call.constant(1)).bytesValue()
                        : new byte[] {' '}) {
            trimmed[value & 0xFF] = true;
        }
        return call.returns(DataType.STRING)
                .costs(8)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    byte[] bytes = texts.bytes();
                    return RowKernels.text(
                            rows,
                            texts.totalLength(rows),
                            scratch,
                            (row, out) -> {
                                int from = texts.start(row);
                                int to = texts.end(row);
                                while (left && from < to && trimmed[bytes[from] & 0xFF]) {
                                    from++;
                                }
                                while (right && from < to && trimmed[bytes[to - 1] & 0xFF]) {
                                    to--;
                                }
                                out.append(bytes, from, to);
                            });
                })
                .bounds(arguments -> {
                    // Where nothing goes at the start, a result is a prefix of its string, and
                    // keeps the common prefix as far as that is not trimmed.
                    Range.Bytes range = Rules.text(arguments[0]);
                    byte[] common = Prefixes.common(range);
                    if (left && (common.length == 0 || trimmed[common[0] & 0xFF])) {
                        return Prefixes.lengths(0, range.maxLength());
                    }
                    int kept = range.min().length;
                    if (right) {
                        kept = common.length;
                        while (kept > 0 && trimmed[common[kept - 1] & 0xFF]) {
                            kept--;
                        }
                    }
                    return Prefixes.bounds(
                            Arrays.copyOf(range.min(), kept),
                            range.max(),
                            right ? kept : range.minLength(),
                            range.maxLength());
                });
    }
}
