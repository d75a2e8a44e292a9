package io.coppice.core.type;

import io.coppice.core.text.NumberParser;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TimeParser;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;

/// The text of the standard's dates and timestamps outside the years 1 to 9999: `infinity`,
/// `-infinity`, or a year with a sign, as in ISO 8601. There `+0000` is 1 BC.
final class FarTimes {
    private FarTimes() {}

    private static long ticksPerDay(BaseType type) {
        return type.kind() == Kind.DATE32
                ? 1
                : Civil.SECONDS_PER_DAY * PowersOfTen.of(type.scale());
    }

    /// Reads what the parser of the usual years refuses.
    static ValueParser parser(BaseType type, ZoneOffsets zone, ValueParser usual) {
        TimeParser times = TimeParser.ofSignedYears();
        long day = ticksPerDay(type);
        return (text, from, to, out) -> {
            if (usual.parse(text, from, to, out)) {
                return true;
            }
            if (NumberParser.isWord(text, from, to, "infinity")) {
                return ValueParser.taken(type.maxValue(), out);
            }
            if (from < to
                    && text[from] == '-'
                    && NumberParser.isWord(text, from + 1, to, "infinity")) {
                return ValueParser.taken(type.minValue(), out);
            }
            return (day == 1
                            ? times.date(text, from, to)
                            : times.timestamp(text, from, to, type.scale(), zone))
                    && ValueParser.takenWithin(
                            times.value(),
                            StandardDays.FIRST * day,
                            StandardDays.END * day - 1,
                            out);
        };
    }

    static ValuePrinter printer(BaseType type, ZoneOffsets zone, ValuePrinter usual) {
        long day = ticksPerDay(type);
        long first = type.firstStop();
        long last = type.lastStop();
        return (_, value, out) -> {
            if (value < first || value > last) {
                if (value <= type.minValue() || value >= type.maxValue()) {
                    out.append(value < 0 ? "-infinity" : "infinity");
                    return;
                }
                long shown =
                        day == 1
                                ? value
                                : zone.localDay(Math.floorDiv(value, PowersOfTen.of(type.scale())));
                out.append(Civil.year(shown) < 0 ? "" : "+");
            }
            usual.print(0, value, out);
        };
    }
}
