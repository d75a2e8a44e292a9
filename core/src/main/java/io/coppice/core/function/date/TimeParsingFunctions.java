package io.coppice.core.function.date;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.declaration.VaryingConstants;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/// Times from text, by a format or in any usual form.
public final class TimeParsingFunctions {
    private static final Parameter SCALE = INTEGER.named("scale").constant();
    private static final Parameter WRITTEN = TEXT.named("written time");
    private static final Parameter JODA = TEXT.named("Joda format").constant();

    private static final Pattern MYSQL_ISO =
            Pattern.compile("(%F|%Y-%m-%d)([ T](%T|%H:%i:%[sS])(\\.%f)?(Z|%z)?)?");
    private static final Pattern JODA_ISO =
            Pattern.compile("yyyy-MM-dd(( |'T')HH:mm:ss(\\.S+)?('Z'|Z{1,2})?)?");

    private TimeParsingFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions = new ArrayList<>();
        for (String suffix : List.of("", "OrNull", "OrZero")) {
            String otherwise =
                    suffix.isEmpty()
                            ? "."
                            : suffix.equals("OrNull") ? "; else NULL." : "; else zero.";
            functions.add(
                    function("parseDateTimeBestEffort" + suffix)
                            .is("The same, with a scale.")
                            .takes(WRITTEN, SCALE, TIME_ZONE)
                            .binds(call ->
                                    withScale(
                                            call,
                                            "parseDateTimeBestEffort" + suffix,
                                            "parseDateTime64BestEffort" + suffix)));
            functions.add(
                    function("parseDateTime32BestEffort" + suffix)
                            .is("As `parseDateTimeBestEffort" + suffix + "`.")
                            .takes(WRITTEN, TIME_ZONE)
                            .binds(call -> call.as("parseDateTimeBestEffort" + suffix)));
            functions.add(
                    function("parseDateTimeBestEffortUS" + suffix)
                            .is(
                                    "Reads a time in any usual form, with the month before the day"
                                            + otherwise)
                            .takes(WRITTEN, TIME_ZONE)
                            .binds(call ->
                                    bind(
                                            call,
                                            DataType.dateTime(
                                                    call.namedZone(1, DataType.DATE_TIME)),
                                            suffix,
                                            true,
                                            () -> new LooseTimes(true))));
            functions.add(
                    function("parseDateTime64BestEffortUS" + suffix)
                            .is("The same, to 3 or so many digits of a second.")
                            .takes(WRITTEN, SCALE.optional(), TIME_ZONE)
                            .binds(call ->
                                    bind(
                                            call,
                                            DataType.dateTime64(
                                                    Math.clamp(call.constantLong(1, 3), -1, 1000),
                                                    call.namedZone(2, DataType.DATE_TIME)),
                                            suffix,
                                            true,
                                            () -> new LooseTimes(true))));
            for (String wide : List.of("", "64")) {
                String result = wide.isEmpty() ? "a DateTime" : "a DateTime64";
                String name = "parseDateTime" + wide + suffix;
                functions.add(
                        (name.equals("parseDateTime")
                                        ? function(name, "TO_UNIXTIME")
                                        : name.equals("parseDateTimeOrNull")
                                                ? function(name, "str_to_date")
                                                : function(name))
                                .is(
                                        "Reads "
                                                + result
                                                + " by a format such as `'%d/%m/%Y %H:%i'`"
                                                + otherwise)
                                .takes(
                                        WRITTEN,
                                        TEXT.named("MySQL format").constant().optional(),
                                        TIME_ZONE)
                                .binds(call ->
                                        byFormat(
                                                call,
                                                TimePatterns.ofMySql(
                                                        call,
                                                        call.count() > 1
                                                                ? call.constantText(1)
                                                                : wide.isEmpty()
                                                                        ? "%F %T"
                                                                        : "%F %T.%f"),
                                                call.count() < 2
                                                        || MYSQL_ISO
                                                                .matcher(call.constantText(1))
                                                                .matches(),
                                                wide.isEmpty() ? -1 : 6,
                                                suffix)));
                functions.add(
                        function("parseDateTime" + wide + "InJodaSyntax" + suffix)
                                .is(
                                        "Reads "
                                                + result
                                                + " by a format such as `'dd/MM/yyyy HH:mm'`"
                                                + otherwise)
                                .takes(WRITTEN, JODA.optional(), TIME_ZONE)
                                .binds(call -> {
                                    String pattern =
                                            call.count() > 1
                                                    ? call.constantText(1)
                                                    : "yyyy-MM-dd HH:mm:ss";
                                    return byFormat(
                                            call,
                                            TimePatterns.ofJoda(call, pattern, true),
                                            JODA_ISO.matcher(pattern).matches(),
                                            wide.isEmpty()
                                                    ? -1
                                                    : pattern.replaceAll("'[^']*'|[^S]", "")
                                                            .length(),
                                            suffix);
                                }));
            }
        }
        functions.add(
                function("formatDateTimeInJodaSyntax")
                        .is("The time as text, by a format such as `'yyyy-MM-dd HH:mm'`.")
                        .takes(TIME, JODA, TIME_ZONE)
                        .binds(TimeParsingFunctions::format));
        functions.add(
                function("fromUnixTimestampInJodaSyntax")
                        .is("The same, of Unix seconds.")
                        .takes(INTEGER.or(TIME), JODA, TIME_ZONE)
                        .binds(call ->
                                (call.type(0).isInteger()
                                                ? call.coerced(0, DataType.DATE_TIME)
                                                : call)
                                        .as("formatDateTimeInJodaSyntax")));
        functions.add(
                function("formatDateTime")
                        .is("The same, for a format or a zone that varies.")
                        .takes(TIME, TEXT.named("format"), TEXT.named("time zone").optional())
                        .binds(call -> VaryingConstants.bind(call, DataType.STRING, 1)));
        functions.add(
                function("toString")
                        .is("A time as text, in a zone that varies.")
                        .takes(TIME, TEXT.named("time zone"))
                        .binds(call -> VaryingConstants.bind(call, DataType.STRING, 1)));
        return functions;
    }

    /// A scale of 0 means the function that gives a DateTime.
    static Expression withScale(CallSite call, String narrow, String wide) {
        if (call.constantLong(1, 0) != 0) {
            return call.as(wide);
        }
        call.arguments().remove(1);
        return call.as(narrow);
    }

    /// @param scale negative for a DateTime
    private static Expression byFormat(
            CallSite call, DateTimeFormatter format, boolean inIsoOrder, int scale, String suffix) {
        ZoneId zone = call.count() > 2 ? call.namedZone(2, DataType.DATE_TIME) : call.sessionZone();
        return bind(
                call,
                scale < 0 ? DataType.dateTime(zone) : DataType.dateTime64(scale, zone),
                suffix,
                inIsoOrder,
                () ->
                        (text, from, to, fields) ->
                                TimePatterns.read(
                                        format, new String(text, from, to - from, UTF_8), fields));
    }

    private static Expression bind(
            CallSite call,
            DataType type,
            String suffix,
            boolean inIsoOrder,
            Supplier<TimeFields.Reader> readers) {
        ZoneOffsets zone = call.offsets(type.zone());
        return call.byRow()
                .failing(suffix.isEmpty())
                .readingTimes(inIsoOrder ? zone.zone() : null)
                .built(
                        type.withNullable(suffix.equals("OrNull")),
                        in -> {
                            TimeFields.Reader reader = readers.get();
                            TimeFields fields = new TimeFields();
                            return (row, out) -> {
                                fields.clear();
                                if (reader.read(
                                                in.bytes(0),
                                                in.start(0, row),
                                                in.end(0, row),
                                                fields)
                                        && fields.appendTo(out, zone)) {
                                    return;
                                }
                                if (suffix.isEmpty()) {
                                    String text = in.string(0, row);
                                    throw new CoppiceException(
                                            ErrorCode.CANNOT_PARSE_DATETIME,
                                            "Function "
                                                    + call.name()
                                                    + " cannot read '"
                                                    + text.substring(0, Math.min(60, text.length()))
                                                    + "' as "
                                                    + type
                                                    + ". Use "
                                                    + call.name()
                                                    + "OrNull to pass over such text");
                                }
                                out.appendDefault();
                            };
                        });
    }

    private static Expression format(CallSite call) {
        DateTimeFormatter format = TimePatterns.ofJoda(call, call.constantText(1), false);
        Clock clock = Clock.of(call, 0, 2);
        StepChain seconds = clock.toSeconds();
        ZoneId zone = clock.offsets().zone();
        long ticks = PowersOfTen.of(clock.type().scale());
        return call.byRow()
                .text(in ->
                        (row, out) -> {
                            long time =
                                    Math.clamp(
                                            in.integer(0, row),
                                            clock.type().minValue(),
                                            clock.type().maxValue());
                            out.append(
                                    format.format(
                                            Instant.ofEpochSecond(
                                                            seconds.apply(time),
                                                            Math.floorMod(time, ticks)
                                                                    * (1_000_000_000 / ticks))
                                                    .atZone(zone)));
                        });
    }
}
