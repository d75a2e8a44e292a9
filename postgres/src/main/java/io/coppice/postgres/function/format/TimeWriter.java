package io.coppice.postgres.function.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Zones;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Prints finite timestamps or intervals by a picture, for one thread.
final class TimeWriter {
    private static final int NAME_WIDTH = 9;
    private static final Set<TimeCode> NOT_OF_INTERVALS =
            EnumSet.of(
                    TimeCode.ERA,
                    TimeCode.DOTTED_ERA,
                    TimeCode.DAY,
                    TimeCode.DY,
                    TimeCode.D,
                    TimeCode.ID,
                    TimeCode.IDDD,
                    TimeCode.IW,
                    TimeCode.ISO_YEAR,
                    TimeCode.J,
                    TimeCode.MONTH,
                    TimeCode.MON,
                    TimeCode.OF,
                    TimeCode.TZ,
                    TimeCode.TZH,
                    TimeCode.TZM);

    private final TimePicture.Node[] nodes;

    /// For each node, all the words that it can show.
    private final byte[][][] words;

    private final @Nullable ZoneOffsets zone;
    private boolean interval;
    private long instant;
    private int offset;
    private long epochDay;
    private long year;
    private int month;
    private int day;
    private long time;

    /// @param zone null for values without one
    TimeWriter(TimePicture picture, @Nullable ZoneOffsets zone) {
        this.zone = zone;
        nodes = picture.nodes().toArray(TimePicture.Node[]::new);
        words =
                Stream.of(nodes)
                        .map(node ->
                                words(node).stream()
                                        .map(word -> word.getBytes(UTF_8))
                                        .toArray(byte[][]::new))
                        .toArray(byte[][][]::new);
    }

    /// The words of a field in lower case, in their order.
    static List<String> choices(TimeCode code) {
        return switch (code) {
            case ERA -> List.of("ad", "bc");
            case DOTTED_ERA -> List.of("a.d.", "b.c.");
            case MERIDIEM -> List.of("am", "pm");
            case DOTTED_MERIDIEM -> List.of("a.m.", "p.m.");
            case DAY -> Times.WEEKDAYS;
            case MONTH -> Times.MONTHS;
            case DY, MON ->
                    (code == TimeCode.DY ? Times.WEEKDAYS : Times.MONTHS)
                            .stream().map(name -> name.substring(0, 3)).toList();
            case RM ->
                    IntStream.rangeClosed(1, 12)
                            .mapToObj(number -> NumberWriter.roman(number).toLowerCase(Locale.ROOT))
                            .toList();
            default -> List.of();
        };
    }

    private static List<String> words(TimePicture.Node node) {
        int width =
                node.filled()
                        ? 0
                        : node.code() == TimeCode.RM
                                ? 4
                                : !node.translated()
                                                && (node.code() == TimeCode.DAY
                                                        || node.code() == TimeCode.MONTH)
                                        ? NAME_WIDTH
                                        : 0;
        return !node.isField()
                ? List.of(node.text())
                : choices(node.code()).stream()
                        .map(word ->
                                inCase(word, node.text())
                                        + " ".repeat(Math.max(0, width - word.length())))
                        .toList();
    }

    private static String inCase(String word, String model) {
        int capitals =
                Character.isLowerCase(model.charAt(0))
                        ? 0
                        : Character.isLowerCase(model.charAt(1)) ? 1 : word.length();
        return word.substring(0, capitals).toUpperCase(Locale.ROOT)
                + word.substring(capitals).toLowerCase(Locale.ROOT);
    }

    void write(long timestamp, TextBuffer out) {
        instant = timestamp;
        offset = zone == null ? 0 : Zones.offsetAt(zone, timestamp);
        long local = timestamp + offset * Times.SECOND;
        epochDay = Times.day(local);
        time = local - epochDay * Times.DAY;
        long split = Civil.split(epochDay);
        year = Civil.yearOf(split);
        month = Civil.monthOf(split);
        day = Civil.dayOf(split);
        for (int i = 0; i < nodes.length; i++) {
            write(nodes[i], words[i], out);
        }
    }

    void write(Interval value, TextBuffer out) {
        interval = true;
        year = value.months() / 12;
        month = value.months() % 12;
        day = value.days();
        time = value.micros();
        for (int i = 0; i < nodes.length; i++) {
            if (NOT_OF_INTERVALS.contains(nodes[i].code())) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_PARSE_DATETIME,
                        "An interval is tied to no date, so its picture cannot have "
                                + nodes[i].text());
            }
            write(nodes[i], words[i], out);
        }
    }

    private long dayOfYear() {
        return interval
                ? (12 * year + month) * Interval.MONTH_DAYS + day
                : Civil.dayOfYear(epochDay);
    }

    private long shown(long anyYear) {
        return interval ? anyYear : Times.yearOfEra(anyYear);
    }

    private void write(TimePicture.Node node, byte[][] choices, TextBuffer out) {
        int width = node.filled() ? 0 : node.digits();
        switch (node.code()) {
            case LITERAL, SEPARATOR -> out.append(choices[0]);
            case FX -> {}
            case ERA, DOTTED_ERA -> out.append(choices[year <= 0 ? 1 : 0]);
            case MERIDIEM, DOTTED_MERIDIEM ->
                    out.append(choices[time % Times.DAY >= 12 * Times.HOUR ? 1 : 0]);
            case DAY, DY -> out.append(choices[Civil.dayOfWeek(epochDay) % 7]);
            case MONTH, MON -> out.append(choices[month - 1]);
            case RM ->
                    out.append(
                            month == 0 && year == 0
                                    ? new byte[0]
                                    : choices[
                                            month > 0
                                                    ? month - 1
                                                    : month < 0 ? 12 + month : year > 0 ? 11 : 0]);
            case YEAR, ISO_YEAR -> {
                long full = shown(node.code() == TimeCode.YEAR ? year : Civil.isoYear(epochDay));
                signed(
                        node,
                        node.digits() == 4 ? full : full % PowersOfTen.of(node.digits()),
                        node.digits() == 1 ? 0 : width,
                        full < 0,
                        out);
            }
            case COMMA_YEAR -> {
                NumberPrinter.signed(out, shown(year) / 1000);
                number(node, shown(year) % 1000, 3, out.append(','));
            }
            case CC -> {
                long century =
                        interval ? year / 100 : year > 0 ? (year + 99) / 100 : year / 100 - 1;
                signed(node, century, width, century < 0, out);
            }
            case Q -> {
                if (month != 0) {
                    number(node, (month - 1) / 3 + 1, 0, out);
                }
            }
            case MM -> signed(node, month, width, month < 0, out);
            case DD -> number(node, day, width, out);
            case DDD -> number(node, dayOfYear(), width, out);
            case IDDD -> number(node, epochDay - Civil.startOfIsoYear(epochDay) + 1, width, out);
            case D -> number(node, Civil.dayOfWeek(epochDay) % 7 + 1, 0, out);
            case ID -> number(node, Civil.dayOfWeek(epochDay), 0, out);
            case W -> number(node, (day - 1L) / 7 + 1, 0, out);
            case WW -> number(node, (dayOfYear() - 1) / 7 + 1, width, out);
            case IW -> number(node, Civil.isoWeek(epochDay), width, out);
            case J -> number(node, epochDay - StandardDays.FIRST, 0, out);
            case HH24 -> signed(node, time / Times.HOUR, width, time <= -Times.HOUR, out);
            case HH12 ->
                    signed(
                            node,
                            time / Times.HOUR % 12 == 0 ? 12 : time / Times.HOUR % 12,
                            width,
                            time <= -Times.HOUR,
                            out);
            case MI ->
                    signed(
                            node,
                            time / Times.MINUTE % 60,
                            width,
                            time / Times.MINUTE % 60 < 0,
                            out);
            case SS ->
                    signed(
                            node,
                            time / Times.SECOND % 60,
                            width,
                            time / Times.SECOND % 60 < 0,
                            out);
            case SSSS -> number(node, time / Times.SECOND, 0, out);
            case MS, US, FF ->
                    number(
                            node,
                            time % Times.SECOND / PowersOfTen.of(6 - node.digits()),
                            node.digits(),
                            out);
            case TZ ->
                    out.append(
                            zone == null
                                    ? ""
                                    : inCase(Zones.abbreviation(zone, instant), node.text()));
            case TZM -> NumberPrinter.padded(out, Math.abs(offset) / 60 % 60, 2);
            case TZH, OF -> {
                int hours = Math.abs(offset) / 3600;
                NumberPrinter.padded(
                        out.append(offset < 0 ? '-' : '+'),
                        hours,
                        node.code() == TimeCode.OF && node.filled() && hours < 10 ? 1 : 2);
                if (node.code() == TimeCode.OF && offset % 3600 != 0) {
                    NumberPrinter.padded(out.append(':'), Math.abs(offset) / 60 % 60, 2);
                }
            }
        }
    }

    /// Where the whole value is negative, the field is one wider.
    private static void signed(
            TimePicture.Node node, long value, int width, boolean negative, TextBuffer out) {
        number(node, value, negative && width > 0 ? width + 1 : width, out);
    }

    /// A sign counts toward the width.
    private static void number(TimePicture.Node node, long value, int width, TextBuffer out) {
        long size = Math.abs(value);
        if (value < 0) {
            out.append('-');
        }
        NumberPrinter.padded(
                out,
                size,
                Math.max(
                        Math.max(1, NumberPrinter.digitCount(size)),
                        value < 0 ? width - 1 : width));
        if (!node.ordinal().isEmpty()) {
            out.append(TimePicture.ordinal(value, node.ordinal().equals("TH")));
        }
    }
}
