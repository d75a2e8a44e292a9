package io.coppice.core.function.conversion;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.function.kernel.TimeTextRule;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ValueParser;
import io.coppice.core.value.ValueReader;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;

/// Conversions to and from strings.
final class TextConversions {
    private TextConversions() {}

    /// @param rounds whether digits that a decimal has no room for are rounded, or cut off
    static Conversion parsing(
            DataType to, Conversion.Mode mode, boolean rounds, ZoneId sessionZone) {

        boolean lenient = mode == Conversion.Mode.OR_DEFAULT;
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    ValueReader reader =
                            rounds
                                    ? ValueReader.of(to, sessionZone)
                                    : ValueReader.cutting(to, sessionZone);
                    Texts texts = Texts.of(arguments[0], scratch);
                    VectorBuilder out = new VectorBuilder(to, rows, scratch);
                    for (int i = 0; i < rows; i++) {
                        if (!reader.readText(texts.bytes(), texts.start(i), texts.end(i), out)) {
                            if (!lenient) {
                                throw reader.refusal(texts.bytes(), texts.start(i), texts.end(i));
                            }
                            out.appendDefault();
                        }
                    }
                    return out.build();
                };
        return to.kind() == Kind.STRING
                        && to.base().parser(sessionZone, rounds).equals(ValueParser.VERBATIM)
                ? Conversion.NONE
                : new Conversion(
                        kernel,
                        to.isInteger() && to.kind() != Kind.BOOL
                                ? arguments -> ofDigits(arguments[0], to, lenient)
                                : TimeTextRule.of(kernel, to, sessionZone, lenient),
                        !lenient,
                        20);
    }

    /// Between two strings of n digits, every string of n bytes starts with a digit. So it is a
    /// number only if it is n digits too, and among those the order of the text is that of the
    /// numbers.
    private static Bounds ofDigits(Bounds texts, DataType to, boolean lenient) {
        if (texts.range()
                        instanceof Range.Bytes(byte[] min, byte[] max, int shortest, int longest, _)
                && max != null
                && shortest == longest) {
            long least = digits(min, longest);
            long greatest = digits(max, longest);
            if (least >= 0
                    && greatest >= least
                    && Long.compareUnsigned(greatest, to.maxValue()) <= 0) {
                return Bounds.of(
                        new Range.Longs(lenient && !to.nullable() ? 0 : least, greatest), lenient);
            }
        }
        return Bounds.unknown(to);
    }

    /// The number that exactly `length` digits spell, or -1.
    private static long digits(byte[] text, int length) {
        String spelled = new String(text, UTF_8);
        return text.length == length
                        && length > 0
                        && length <= DataType.MAX_LONG_PRECISION
                        && spelled.chars().allMatch(c -> c >= '0' && c <= '9')
                ? Long.parseLong(spelled)
                : -1;
    }

    static Conversion printing(DataType from, ZoneId sessionZone) {
        ValueWriter writer = ValueWriter.of(from, sessionZone);
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    Vector values = arguments[0].flat(scratch);
                    if (!from.isInteger() || from.kind() == Kind.BOOL) {
                        return RowKernels.text(
                                rows,
                                24L * rows,
                                scratch,
                                (row, out) -> writer.write(values, row, out));
                    }
                    long[] longs = values.longs(scratch);
                    return from.ordersUnsigned()
                            ? RowKernels.text(
                                    rows,
                                    20L * rows,
                                    scratch,
                                    (row, out) -> NumberPrinter.unsigned(out, longs[row]))
                            : RowKernels.text(
                                    rows,
                                    20L * rows,
                                    scratch,
                                    (row, out) -> NumberPrinter.signed(out, longs[row]));
                };
        return new Conversion(kernel, printingRule(from, kernel, sessionZone), false, 20);
    }

    private static BoundsRule printingRule(DataType from, Kernel kernel, ZoneId sessionZone) {
        BoundsRule ends = Rules.monotonic(kernel, DataType.STRING);
        if (from.kind() == Kind.UUID) {
            return ends;
        }
        if (from.isDate() || from.isDateTime()) {
            // Infinities and far years have texts of other shapes.
            return Rules.when(
                    arguments ->
                            Rules.longs(arguments[0]).min() >= from.base().firstStop()
                                    && Rules.longs(arguments[0]).max() <= from.base().lastStop(),
                    from.isDate()
                            ? ends
                            : timestampRule(
                                    from,
                                    ZoneOffsets.of(
                                            from.zone() == null ? sessionZone : from.zone())));
        }
        if (!from.isInteger() || from.kind() == Kind.BOOL) {
            return BoundsRule.UNKNOWN;
        }
        // Integers of one sign and one length order as their text does, or the other way round.
        return arguments -> {
            Bounds printed = ends.apply(arguments);
            Range.Bytes text = Rules.text(printed);
            Range.Longs range = Rules.longs(arguments[0]);
            boolean oneSign = from.ordersUnsigned() || range.min() >= 0 || range.max() < 0;
            return oneSign && text.minLength() == text.maxLength()
                    ? printed
                    : Bounds.of(
                            Ranges.anyText(oneSign ? text.minLength() : 1, text.maxLength()),
                            false);
        };
    }

    /// Text orders as the clock's reading does, which is not as the instants do when clocks go
    /// back.
    private static BoundsRule timestampRule(DataType from, ZoneOffsets zone) {
        long perSecond = PowersOfTen.of(from.scale());
        StepChain toLocal = StepChain.NONE.floorDivide(perSecond).toLocal(zone);
        return arguments -> {
            Range.Longs local = Rules.longs(toLocal.image(Rules.longs(arguments[0])));
            byte[] min = reading(local.min(), 0, from.scale());
            byte[] max = reading(local.max(), perSecond - 1, from.scale());
            return min[4] != '-' || max[4] != '-'
                    ? Rules.ANY_VALUE
                    : Bounds.of(new Range.Bytes(min, max, min.length, min.length), false);
        };
    }

    private static byte[] reading(long localSecond, long fraction, int scale) {
        TextBuffer out = new TextBuffer();
        TimePrinter.timestamp(out, localSecond, 0, ZoneOffsets.UTC);
        if (scale > 0) {
            NumberPrinter.padded(out.append('.'), fraction, scale);
        }
        return out.toByteArray();
    }
}
