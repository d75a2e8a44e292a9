package io.coppice.postgres.function.json;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.jsonpath.JsonPath;
import io.coppice.postgres.routine.Rowwise;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The dates and times of paths: the methods that read them from strings, and their order.
final class PathMoments {

    private static final String NUMBER = ">\\d{1,2})";
    private static final String OFFSET = " *(?<tzh>[-+]\\d{1,2})";
    private static final Pattern ZONE_NAME =
            Pattern.compile("(?<=:\\d\\d(?:\\.\\d{1,6})?) *([A-Za-z]+) *$");
    private static final Pattern ISO =
            Pattern.compile(
                    " *(?:(?<yyyy>\\d{1,9})-(?<mm"
                            + NUMBER
                            + "-(?<dd"
                            + NUMBER
                            + "(?: *$|[ T](?=\\d)))?(?:(?<hh24"
                            + NUMBER
                            + ":(?<mi"
                            + NUMBER
                            + ":(?<ss"
                            + NUMBER
                            + "(?:\\.(?<us>\\d{1,6}))?(?:"
                            + OFFSET
                            + "(?::(?<tzm"
                            + NUMBER
                            + ")?)?)? *");
    private static final Pattern TEMPLATE_PART =
            Pattern.compile(
                    "(?i)\\G(?:(yyyy|mm|dd|hh24|mi|ss|us|tzh|tzm)|([-./,':; ])|\"([^\"\\\\]*)\")");

    private PathMoments() {}

    /// @param zone the session's, unless the call must not depend on it
    static Json.Moment read(JsonPath.Method method, Json value, @Nullable ZoneId zone) {
        if (!(value instanceof Json.Text(String text))) {
            throw PathMethods.unfit(method, value);
        }
        JsonPath.Term argument =
                method.arguments().isEmpty() ? null : method.arguments().getFirst();
        Matcher fields =
                (argument instanceof JsonPath.Text(String template) ? template(template) : ISO)
                        .matcher(argument instanceof JsonPath.Text ? text : withoutZoneName(text));
        if (text.isBlank() || !fields.matches()) {
            throw new PathFailure("method ." + method.name() + "() cannot read \"" + text + "\"");
        }
        Json.Moment moment = converted(moment(fields), method, zone);
        if (argument instanceof JsonPath.Decimal(BigDecimal digits) && moment.time() != null) {
            long unit = Math.powExact(10L, 9 - Math.clamp(digits.intValue(), 0, 6));
            LocalDateTime rounded = local(moment).plusNanos(unit / 2);
            if (moment.date() == null && rounded.toLocalTime().isBefore(moment.time())) {
                throw unsupported("a time that is rounded to 24:00");
            }
            return new Json.Moment(
                    moment.date() == null ? null : rounded.toLocalDate(),
                    rounded.toLocalTime().minusNanos(rounded.toLocalTime().toNanoOfDay() % unit),
                    moment.offset());
        }
        return moment;
    }

    private static String withoutZoneName(String text) {
        return ZONE_NAME
                .matcher(text)
                .replaceFirst(name -> {
                    if (!name.group(1).matches("(?i)z|utc|gmt")) {
                        throw unsupported("the time zone " + name.group(1));
                    }
                    return "+00";
                });
    }

    /// A timestamp with a time zone as the clocks of another show it. Any other value stays.
    static Json.Moment inZone(Json.Moment moment, ZoneId zone) {
        if (moment.date() == null || moment.offset() == null) {
            return moment;
        }
        ZonedDateTime there = local(moment).atOffset(moment.offset()).atZoneSameInstant(zone);
        return new Json.Moment(there.toLocalDate(), there.toLocalTime(), there.getOffset());
    }

    private static CoppiceException unsupported(String what) {
        return new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED,
                "In a jsonpath, "
                        + what
                        + " is not supported. Take the value as text, and read it with to_timestamp");
    }

    private static Pattern template(String template) {
        StringBuilder pattern = new StringBuilder();
        Set<String> seen = new HashSet<>();
        Matcher part = TEMPLATE_PART.matcher(template);
        for (int at = 0; at < template.length(); at = part.end()) {
            if (!part.find()
                    || (part.group(1) != null
                            && !seen.add(part.group(1).toLowerCase(Locale.ROOT)))) {
                throw unsupported(
                        "a template with other fields than one each of YYYY, MM, DD, HH24, MI, SS, US, TZH and TZM");
            }
            String field = part.group(1) == null ? "" : part.group(1).toLowerCase(Locale.ROOT);
            pattern.append(
                    switch (field) {
                        case "" ->
                                Pattern.quote(
                                        part.group(2) != null ? part.group(2) : part.group(3));
                        case "tzh" -> " *(?<tzh>[-+]?\\d{1,2}+)";
                        default ->
                                " *(?<"
                                        + field
                                        + ">\\d{1,"
                                        + (field.equals("yyyy") ? 4 : field.equals("us") ? 6 : 2)
                                        + "}+)";
                    });
        }
        return Pattern.compile(pattern + " *");
    }

    private static Json.Moment moment(Matcher found) {
        Map<String, String> fields = new HashMap<>();
        found.namedGroups().keySet().stream()
                .filter(name -> found.group(name) != null)
                .forEach(name -> fields.put(name, found.group(name)));
        Function<String, Integer> field = name -> Integer.valueOf(fields.getOrDefault(name, "0"));
        boolean dated = Stream.of("yyyy", "mm", "dd").anyMatch(fields::containsKey);
        boolean timed = Stream.of("hh24", "mi", "ss", "us").anyMatch(fields::containsKey);
        boolean zoned = fields.containsKey("tzh") || fields.containsKey("tzm");
        if ((dated && (field.apply("yyyy") == 0 || field.apply("yyyy") > 9999))
                || (!timed && (zoned || !dated))) {
            throw unsupported("a date outside the years 1 to 9999, or a zone without a time,");
        }
        try {
            int minutes =
                    fields.getOrDefault("tzh", "").startsWith("-")
                            ? -field.apply("tzm")
                            : field.apply("tzm");
            return new Json.Moment(
                    dated
                            ? LocalDate.of(
                                    field.apply("yyyy"),
                                    Math.max(1, field.apply("mm")),
                                    Math.max(1, field.apply("dd")))
                            : null,
                    timed
                            ? LocalTime.of(
                                    field.apply("hh24"),
                                    field.apply("mi"),
                                    field.apply("ss"),
                                    Integer.parseInt(
                                            (fields.getOrDefault("us", "") + "000000000")
                                                    .substring(0, 9)))
                            : null,
                    zoned ? ZoneOffset.ofHoursMinutes(field.apply("tzh"), minutes) : null);
        } catch (DateTimeException invalid) {
            throw new PathFailure("cannot read a date or a time: " + invalid.getMessage());
        }
    }

    private static LocalDateTime local(Json.Moment moment) {
        return LocalDateTime.of(
                moment.date() == null ? LocalDate.EPOCH : moment.date(),
                moment.time() == null ? LocalTime.MIDNIGHT : moment.time());
    }

    private static ZoneId needed(@Nullable ZoneId zone) {
        if (zone == null) {
            throw Rowwise.invalid(
                    "The jsonpath needs the session's time zone. Use the function whose name ends in _tz");
        }
        return zone;
    }

    /// A time without a date has the zone's offset of today. One that the clocks skip or repeat has
    /// the lesser offset, which is that of standard time.
    private static ZoneOffset offset(Json.Moment moment, @Nullable ZoneId zone) {
        if (moment.offset() != null) {
            return moment.offset();
        }
        LocalDateTime local =
                moment.date() == null
                        ? LocalDate.now(needed(zone)).atTime(local(moment).toLocalTime())
                        : local(moment);
        ZoneOffsetTransition change = needed(zone).getRules().getTransition(local);
        return change == null
                ? needed(zone).getRules().getOffset(local)
                : change.isGap() ? change.getOffsetBefore() : change.getOffsetAfter();
    }

    private static Json.Moment converted(
            Json.Moment moment, JsonPath.Method method, @Nullable ZoneId zone) {
        String name = method.name();
        if (name.equals("datetime")) {
            return moment;
        }
        boolean dated = !name.matches("time(_tz)?");
        boolean zoned = name.endsWith("_tz");
        if (dated
                ? moment.date() == null
                : moment.time() == null
                        || (zoned && moment.date() != null && moment.offset() == null)) {
            throw new PathFailure("method ." + name + "() cannot take a " + moment.typeName());
        }
        LocalDateTime local = local(moment);
        ZoneOffset offset = zoned ? offset(moment, zone) : null;
        if (moment.offset() != null && moment.date() != null && !name.equals("timestamp_tz")) {
            Json.Moment inSession = inZone(moment, needed(zone));
            local = local(inSession);
            offset = zoned ? inSession.offset() : null;
        } else if (moment.offset() != null && !zoned) {
            needed(zone);
        }
        return new Json.Moment(
                dated ? local.toLocalDate() : null,
                name.equals("date") ? null : local.toLocalTime(),
                offset);
    }

    /// Both have a date, or neither. Of equal times of day, the one further west is the greater.
    static int compare(Json.Moment a, Json.Moment b, @Nullable ZoneId zone) {

        if (a.offset() == null && b.offset() == null) {
            return local(a).compareTo(local(b));
        }
        int order =
                local(a).toInstant(offset(a, zone)).compareTo(local(b).toInstant(offset(b, zone)));
        return order != 0 || a.date() != null ? order : offset(a, zone).compareTo(offset(b, zone));
    }
}
