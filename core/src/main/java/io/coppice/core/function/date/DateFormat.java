package io.coppice.core.function.date;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimePrinter;
import io.coppice.core.time.Civil;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// A format of `formatDateTime`, with its bounds rule.
///
/// Where a zone spans few of the format's finest units, each is printed, so `'%d/%m/%Y'` is as
/// tight as a date. Else a format whose fields run from coarse to fine orders as the clock's
/// reading does.
final class DateFormat {
    private static final int MOST_PRINTED = 32;

    /// The fields that print in order and at a fixed width, from the year (level 0) to the second.
    private static final String ORDERED_FIELDS = "YmdHiS";

    /// All fields, by the level at which they change. The last are not set by the clock's reading.
    private static final List<String> FIELDS_BY_LEVEL =
            List.of("YyC", "mbMQ", "dejaWuwVGg", "HIp", "i", "S", "fz");

    private static final Map<Character, String> SHORTHANDS =
            Map.of(
                    'F',
                    "%Y-%m-%d",
                    'T',
                    "%H:%i:%S",
                    'R',
                    "%H:%i",
                    'D',
                    "%m/%d/%y",
                    'r',
                    "%I:%i %p",
                    'c',
                    "%m",
                    'k',
                    "%H",
                    'l',
                    "%I",
                    'h',
                    "%I",
                    's',
                    "%S");
    private static final String[] MONTHS = {
        "January",
        "February",
        "March",
        "April",
        "May",
        "June",
        "July",
        "August",
        "September",
        "October",
        "November",
        "December"
    };
    private static final String[] WEEKDAYS = {
        "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
    };

    /// Bytes to copy, and fields as their letter plus 256.
    private final int[] items;

    private final int finestLevel;

    /// For a format of only [#ORDERED_FIELDS], its text with room for them, and else nothing.
    private final byte[] template;

    /// Each of the template's fields: its place, times 8, plus its level.
    private final int[] slots;

    /// The level of the first field if the fields are a run of [#ORDERED_FIELDS], else -1.
    private final int orderedFrom;

    private DateFormat(CallSite call) {
        IntStream.Builder parsed = IntStream.builder();
        parse(requireNonNull(call.constant(1)).bytesValue(), parsed, call);
        items = parsed.build().toArray();
        String fields =
                Arrays.stream(items)
                        .filter(item -> item > 255)
                        .mapToObj(item -> Character.toString(item - 256))
                        .collect(Collectors.joining());
        finestLevel = fields.chars().map(DateFormat::level).max().orElse(0);
        orderedFrom = ORDERED_FIELDS.indexOf(fields);
        TextBuffer text = new TextBuffer();
        IntStream.Builder places = IntStream.builder();
        boolean fixed = fields.chars().allMatch(field -> ORDERED_FIELDS.indexOf(field) >= 0);
        for (int i = 0; fixed && i < items.length; i++) {
            if (items[i] > 255) {
                places.add(8 * text.size() + ORDERED_FIELDS.indexOf(items[i] - 256));
                text.append(items[i] == 256 + 'Y' ? "0000" : "00");
            } else {
                text.append((byte) items[i]);
            }
        }
        template = text.toByteArray();
        slots = places.build().toArray();
    }

    private static int level(int field) {
        return IntStream.range(0, FIELDS_BY_LEVEL.size())
                .filter(level -> FIELDS_BY_LEVEL.get(level).indexOf(field) >= 0)
                .findFirst()
                .orElse(-1);
    }

    private static void parse(byte[] format, IntStream.Builder items, CallSite call) {
        for (int i = 0; i < format.length; i++) {
            if (format[i] != '%') {
                items.add(format[i] & 0xFF);
                continue;
            }
            char field = ++i < format.length ? (char) (format[i] & 0xFF) : ' ';
            String shorthand = SHORTHANDS.get(field);
            if (shorthand != null) {
                parse(shorthand.getBytes(UTF_8), items, call);
            } else if (field == '%' || field == 'n' || field == 't') {
                items.add(field == '%' ? '%' : field == 'n' ? '\n' : '\t');
            } else if (level(field) >= 0) {
                items.add(256 + field);
            } else {
                throw call.badArgument(
                        "the format has no field '%" + field + "'. Write %% for a percent sign");
            }
        }
    }

    static Expression bind(CallSite call) {
        DateFormat format = new DateFormat(call);
        Clock clock = Clock.of(call, 0, 2);
        StepChain toLocal = clock.toLocalSeconds();
        StepChain toSeconds =
                format.finestLevel < ORDERED_FIELDS.length() ? toLocal : clock.toSeconds();
        int scale = clock.type().scale();
        return call.returns(DataType.STRING)
                .costs(40)
                .computes((arguments, rows, scratch) -> {
                    long[] ticks = arguments[0].longs(scratch);
                    long[] local = toLocal.apply(arguments, rows, scratch).longs(scratch);
                    long[] seconds =
                            format.finestLevel < ORDERED_FIELDS.length()
                                    ? local
                                    : toSeconds.apply(arguments, rows, scratch).longs(scratch);
                    return RowKernels.text(
                            rows,
                            2L * format.items.length * rows,
                            scratch,
                            (row, out) ->
                                    format.print(
                                            local[row],
                                            (int) (local[row] - seconds[row]),
                                            ticks[row],
                                            scale,
                                            out));
                })
                .bounds(arguments ->
                        format.bounds(Rules.longs(toLocal.image(Rules.longs(arguments[0])))));
    }

    private void print(long local, int offset, long ticks, int scale, TextBuffer out) {
        long day = Civil.dayOfSecond(local);
        long date = Civil.split(day);
        int second = Civil.secondOfDay(local);
        if (template.length > 0 && Civil.yearOf(date) >= 0 && Civil.yearOf(date) <= 9999) {
            fillTemplate(date, second, out);
        } else {
            printItems(day, date, second, offset, ticks, scale, out);
        }
    }

    private void fillTemplate(long date, int second, TextBuffer out) {
        int start = out.size();
        byte[] bytes = out.append(template).bytes();
        int year = (int) Civil.yearOf(date);
        // A byte for each level.
        long values =
                year / 100
                        | Civil.monthOf(date) << 8
                        | Civil.dayOf(date) << 16
                        | (second / 3600) << 24
                        | (long) (second / 60 % 60) << 32
                        | (long) (second % 60) << 40;
        for (int slot : slots) {
            NumberPrinter.pair(
                    bytes, start + (slot >> 3), (int) (values >> (8 * (slot & 7))) & 0xFF);
            if ((slot & 7) == 0) {
                NumberPrinter.pair(bytes, start + (slot >> 3) + 2, year % 100);
            }
        }
    }

    private void printItems(
            long day, long date, int second, int offset, long ticks, int scale, TextBuffer out) {
        for (int item : items) {
            switch (item - 256) {
                case 'Y' -> TimePrinter.year(out, Civil.yearOf(date));
                case 'y' -> twoDigits(out, Civil.yearOf(date));
                case 'C' -> twoDigits(out, Civil.yearOf(date) / 100);
                case 'm' -> twoDigits(out, Civil.monthOf(date));
                case 'M' -> out.append(MONTHS[Math.floorMod(Civil.monthOf(date) - 1, 12)]);
                case 'b' -> abbreviation(out, MONTHS[Math.floorMod(Civil.monthOf(date) - 1, 12)]);
                case 'Q' -> NumberPrinter.signed(out, Civil.quarter(day));
                case 'd' -> twoDigits(out, Civil.dayOf(date));
                case 'e' -> NumberPrinter.signed(out, Civil.dayOf(date));
                case 'j' -> NumberPrinter.padded(out, Math.floorMod(Civil.dayOfYear(day), 1000), 3);
                case 'W' -> out.append(WEEKDAYS[Civil.dayOfWeek(day) - 1]);
                case 'a' -> abbreviation(out, WEEKDAYS[Civil.dayOfWeek(day) - 1]);
                case 'u' -> NumberPrinter.signed(out, Civil.dayOfWeek(day));
                case 'w' -> NumberPrinter.signed(out, Civil.dayOfWeek(day) % 7);
                case 'V' -> twoDigits(out, Civil.isoWeek(day));
                case 'G' -> TimePrinter.year(out, Civil.isoYear(day));
                case 'g' -> twoDigits(out, Civil.isoYear(day));
                case 'H' -> twoDigits(out, second / 3600);
                case 'I' -> twoDigits(out, (second / 3600 + 11) % 12 + 1);
                case 'p' -> out.append(second < 12 * 3600 ? "AM" : "PM");
                case 'i' -> twoDigits(out, second / 60 % 60);
                case 'S' -> twoDigits(out, second % 60);
                case 'f' ->
                        NumberPrinter.padded(
                                out,
                                Math.floorMod(ticks, PowersOfTen.of(scale))
                                        * PowersOfTen.of(9 - scale)
                                        / 1000,
                                6);
                case 'z' -> {
                    twoDigits(out.append(offset < 0 ? '-' : '+'), Math.abs(offset / 3600));
                    twoDigits(out, Math.abs(offset / 60 % 60));
                }
                default -> out.append((byte) item);
            }
        }
    }

    private static void twoDigits(TextBuffer out, long value) {
        NumberPrinter.padded(out, Math.floorMod(value, 100), 2);
    }

    private static void abbreviation(TextBuffer out, String name) {
        out.append(name.charAt(0)).append(name.charAt(1)).append(name.charAt(2));
    }

    private Bounds bounds(Range.Longs local) {
        if (finestLevel == ORDERED_FIELDS.length()) {
            return Rules.ANY_VALUE;
        }
        long first = period(finestLevel, local.min());
        long count = period(finestLevel, local.max()) - first + 1;
        boolean ordered =
                orderedFrom == 0
                        ? period(0, local.min()) >= 0 && period(0, local.max()) <= 9999
                        : orderedFrom > 0
                                && period(orderedFrom - 1, local.min())
                                        == period(orderedFrom - 1, local.max());
        if (count <= (ordered ? 4 : MOST_PRINTED)) {
            return Ranges.exactly(
                    DataType.STRING,
                    RowKernels.text(
                            (int) count,
                            32 * count,
                            Scratch.HEAP,
                            (row, out) ->
                                    print(startOfPeriod(finestLevel, first + row), 0, 0, 0, out)));
        }
        return ordered
                ? Bounds.of(
                        Ranges.hull(
                                DataType.STRING,
                                RowKernels.text(
                                        2,
                                        64,
                                        Scratch.HEAP,
                                        (row, out) ->
                                                print(
                                                        row == 0 ? local.min() : local.max(),
                                                        0,
                                                        0,
                                                        0,
                                                        out))),
                        false)
                : Rules.ANY_VALUE;
    }

    private static long period(int level, long local) {
        return switch (level) {
            case 0 -> Civil.year(Civil.dayOfSecond(local));
            case 1 -> Civil.monthNumber(Civil.dayOfSecond(local));
            default -> Math.floorDiv(local, seconds(level));
        };
    }

    private static long startOfPeriod(int level, long period) {
        return level > 1
                ? period * seconds(level)
                : Civil.startOfMonthNumber(level == 0 ? period * 12 : period)
                        * Civil.SECONDS_PER_DAY;
    }

    private static long seconds(int level) {
        return switch (level) {
            case 2 -> Civil.SECONDS_PER_DAY;
            case 3 -> 3600;
            case 4 -> 60;
            default -> 1;
        };
    }
}
