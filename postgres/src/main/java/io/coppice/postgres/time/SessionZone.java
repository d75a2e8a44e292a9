package io.coppice.postgres.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.sql.syntax.Quoting;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A value of the variable `TimeZone`.
///
/// @param shown as SHOW gives it, which reads back as the same zone
public record SessionZone(ZoneId zone, String shown) {
    private static final Pattern HOURS = Pattern.compile("[-+]?[0-9]{1,2}(\\.[0-9]{0,9})?");
    private static final Pattern INTERVAL =
            Pattern.compile("(?i)interval '\\s*([-+]?)([0-9]{1,2})(?::([0-5][0-9])| ?hours?)\\s*'");
    private static final int MOST_SECONDS = 18 * 3600;

    /// A number counts hours east of Greenwich, as an interval does. Any other offset is POSIX's,
    /// and counts west.
    public static SessionZone named(String text) {
        Matcher interval = INTERVAL.matcher(text);
        if (interval.matches()) {
            int seconds =
                    3600 * Integer.parseInt(interval.group(2))
                            + (interval.group(3) == null
                                    ? 0
                                    : 60 * Integer.parseInt(interval.group(3)));
            return east(interval.group(1).equals("-") ? -seconds : seconds, text);
        }
        if (HOURS.matcher(text).matches()) {
            return east((int) (Double.parseDouble(text) * 3600), text);
        }
        ZoneOffsets offsets = Zones.spelledOut(text.toLowerCase(Locale.ROOT));
        if (offsets == null) {
            throw unknown(text);
        }
        ZoneId zone = offsets.zone();
        return zone instanceof ZoneOffset offset
                ? new SessionZone(fixed(offset), text.toUpperCase(Locale.ROOT))
                : new SessionZone(zone, zone.getId());
    }

    private static SessionZone east(int seconds, String text) {
        if (Math.abs(seconds) > MOST_SECONDS) {
            throw unknown(text);
        }
        ZoneOffset offset = ZoneOffset.ofTotalSeconds(seconds);
        String size = seconds == 0 ? "00" : offset.getId().substring(1).replaceFirst(":00$", "");
        return new SessionZone(
                fixed(offset), seconds < 0 ? "<-" + size + ">+" + size : "<+" + size + ">-" + size);
    }

    private static ZoneId fixed(ZoneOffset offset) {
        return offset.equals(ZoneOffset.UTC) ? ZoneId.of("UTC") : offset;
    }

    private static CoppiceException unknown(String text) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "Unknown time zone "
                        + Quoting.string(text)
                        + "."
                        + Suggestions.hint(text, ZoneId.getAvailableZoneIds()));
    }
}
