package io.coppice.core.function.date;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.CompactTimes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/// Dates and times from their parts, and from text of several forms.
public final class DateMakingFunctions {
    private static final Parameter SCALE = INTEGER.named("scale").constant().optional();

    private DateMakingFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions = new ArrayList<>();
        functions.add(fromParts("makeDate", DataType.DATE));
        functions.add(fromParts("makeDate32", DataType.DATE32));
        for (String suffix : List.of("", "OrNull", "OrZero")) {
            String meaning =
                    switch (suffix) {
                        case "OrNull" -> "The same, or NULL.";
                        case "OrZero" -> "The same, or zero.";
                        default ->
                                "Reads a time in any usual form that has a year, with the day before the month; or Unix seconds or milliseconds.";
                    };
            functions.add(
                    function("parseDateTimeBestEffort" + suffix)
                            .is(meaning)
                            .takes(TEXT, TIME_ZONE)
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            parse(
                                                    call,
                                                    DataType.dateTime(
                                                            call.namedZone(1, call.type(0))),
                                                    suffix)));
        }
        for (String suffix : List.of("", "OrNull", "OrZero")) {
            functions.add(
                    function("parseDateTime64BestEffort" + suffix)
                            .is(
                                    "Like `parseDateTimeBestEffort"
                                            + suffix
                                            + "`, to 3 or so many digits of a second.")
                            .takes(TEXT, SCALE, TIME_ZONE)
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            parse(
                                                    call,
                                                    DataType.dateTime64(
                                                            Math.clamp(
                                                                    call.constantLong(1, 3),
                                                                    -1,
                                                                    1000),
                                                            call.namedZone(2, call.type(0))),
                                                    suffix)));
        }
        return functions;
    }

    private static ScalarFunction fromParts(String name, DataType type) {
        return function(name)
                .is("The " + type + " of a year, month and day, or 1970-01-01 if there is none.")
                .takes(INTEGER.named("year"), INTEGER.named("month"), INTEGER.named("day"))
                .binds(
                        FEW_VALUES,
                        call ->
                                call.returns(type)
                                        .costs(5)
                                        .computes((arguments, rows, scratch) -> {
                                            long[] years = arguments[0].longs(scratch);
                                            long[] months = arguments[1].longs(scratch);
                                            long[] days = arguments[2].longs(scratch);
                                            return RowKernels.longs(
                                                    rows,
                                                    scratch,
                                                    row ->
                                                            day(
                                                                    type,
                                                                    years[row],
                                                                    months[row],
                                                                    days[row]));
                                        })
                                        .unbounded());
    }

    /// A day past the end of its month runs on into the next, as in ClickHouse.
    private static long day(DataType type, long year, long month, long day) {
        if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) {
            return 0;
        }
        long number = Civil.epochDay(year, (int) month, 1) + day - 1;
        return number < type.base().firstStop() || number > type.base().lastStop() ? 0 : number;
    }

    private static Expression parse(CallSite call, DataType time, String suffix) {
        DataType type = time.withNullable(suffix.equals("OrNull"));
        ZoneId zone = call.sessionZoneFor(type);
        String name = call.name();
        boolean loose = !call.isFirstEdition();
        ZoneOffsets offsets = call.offsets(type.zone());
        return call.returns(type)
                .mayThrow(suffix.isEmpty())
                .costs(30)
                .computes((arguments, rows, scratch) -> {
                    ValueReader reader = ValueReader.of(type, zone);
                    Texts texts = Texts.of(arguments[0], scratch);
                    VectorBuilder out = new VectorBuilder(type, rows, scratch);
                    TextBuffer text = new TextBuffer();
                    LooseTimes others = new LooseTimes(false);
                    TimeFields fields = new TimeFields();
                    for (int row = 0; row < rows; row++) {
                        text.clear();
                        if (CompactTimes.spellOut(
                                        texts.bytes(), texts.start(row), texts.end(row), text)
                                && reader.read(text.bytes(), 0, text.size(), out)) {
                            continue;
                        }
                        fields.clear();
                        if (loose
                                && others.read(
                                        texts.bytes(), texts.start(row), texts.end(row), fields)
                                && fields.appendTo(out, offsets)) {
                            continue;
                        }
                        if (suffix.isEmpty()) {
                            throw new CoppiceException(
                                    ErrorCode.CANNOT_PARSE_DATETIME,
                                    "Function "
                                            + name
                                            + " cannot read '"
                                            + new String(
                                                    texts.bytes(),
                                                    texts.start(row),
                                                    Math.min(texts.length(row), 60),
                                                    UTF_8)
                                            + "' as "
                                            + type
                                            + ". It needs a year, and a time that the type holds. For a rare form, give parseDateTime a format");
                        }
                        out.appendDefault();
                    }
                    return out.build();
                })
                .readingTime(zone);
    }
}
