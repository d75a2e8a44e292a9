package io.coppice.postgres.function.format;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.postgres.function.time.Infinities;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.SpanType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/// `to_char`, `to_date`, `to_timestamp` and `to_number`. A constant picture is compiled once.
public final class FormatRoutines {
    private FormatRoutines() {}

    public static List<Routine> all() {
        String ofTime = "A time as text, by a picture such as `'YYYY-MM-DD HH24:MI'`.";
        List<Routine> routines = new ArrayList<>();
        for (String type : List.of("timestamp", "timestamptz")) {
            routines.add(
                    routine("to_char(" + type + ", text) text")
                            .is(ofTime)
                            .binds(PIECEWISE, FormatRoutines::timestamps));
        }
        routines.add(
                routine("to_char(interval, text) text")
                        .is(ofTime)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        pictured(
                                                call,
                                                DataType.STRING,
                                                true,
                                                TimePicture::of,
                                                picture -> {
                                                    TimeWriter writer =
                                                            new TimeWriter(picture, null);
                                                    Row.Function text =
                                                            Rowwise.appending((row, out) ->
                                                                    writer.write(
                                                                            SpanType.at(
                                                                                    row.vector(0),
                                                                                    row.index(0)),
                                                                            out));
                                                    return (row, out) -> {
                                                        if (SpanType.at(row.vector(0), row.index(0))
                                                                .isFinite()) {
                                                            text.apply(row, out);
                                                        } else {
                                                            out.appendNull();
                                                        }
                                                    };
                                                })));
        for (String type : List.of("int4", "int8", "numeric", "float4", "float8")) {
            routines.add(
                    routine("to_char(" + type + ", text) text")
                            .is("A number as text, by a picture such as `'FM999,990.00'`.")
                            .binds(
                                    FEW_VALUES,
                                    call ->
                                            pictured(
                                                    call,
                                                    DataType.STRING,
                                                    false,
                                                    NumberPicture::new,
                                                    picture -> {
                                                        NumberWriter writer =
                                                                new NumberWriter(picture);
                                                        return Rowwise.appending(
                                                                type.startsWith("float")
                                                                        ? (row, out) ->
                                                                                writer.write(
                                                                                        row.real(0),
                                                                                        type.equals(
                                                                                                "float4"),
                                                                                        out)
                                                                        : (row, out) ->
                                                                                writer.write(
                                                                                        row.numeric(
                                                                                                0),
                                                                                        out));
                                                    })));
        }
        String read = "The value that a text spells, by a picture.";
        routines.add(
                routine("to_number(text, text) numeric")
                        .is(read)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        pictured(
                                                call,
                                                NumericType.ANY,
                                                true,
                                                NumberPicture::new,
                                                picture ->
                                                        (row, out) ->
                                                                row.append(
                                                                        new NumberReader(
                                                                                        picture,
                                                                                        row.text(0))
                                                                                .read(),
                                                                        out))));
        routines.add(
                routine("to_date(text, text) date")
                        .is(read)
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    ZoneOffsets zone = call.offsets(null);
                                    return pictured(
                                            call,
                                            DataType.STANDARD_DATE,
                                            false,
                                            TimePicture::of,
                                            picture ->
                                                    (row, out) ->
                                                            out.appendLong(
                                                                    new TimeReader(
                                                                                    picture,
                                                                                    row.text(0),
                                                                                    zone)
                                                                            .date()));
                                }));
        routines.add(
                routine("to_timestamp(text, text) timestamptz")
                        .is(read)
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    ZoneOffsets zone = call.offsets(null);
                                    return pictured(
                                            call,
                                            DataType.timestamp(6, null),
                                            false,
                                            TimePicture::of,
                                            picture ->
                                                    (row, out) ->
                                                            out.appendLong(
                                                                    new TimeReader(
                                                                                    picture,
                                                                                    row.text(0),
                                                                                    zone)
                                                                            .instant()));
                                }));
        return routines;
    }

    /// Binds a call whose second argument is a picture.
    ///
    /// @param nullable whether it may give NULL, as it then does for an empty picture
    private static <P> Expression pictured(
            CallSite call,
            DataType type,
            boolean nullable,
            Function<String, P> compiler,
            Function<P, Row.Function> function) {
        P known = call.constant(1) == null ? null : compiler.apply(call.constantText(1));
        return Rowwise.bind(
                call,
                type.withNullable(nullable),
                () -> {
                    Row.Function constant = known == null ? null : function.apply(known);
                    return (row, out) -> {
                        if (nullable && row.start(1) == row.end(1)) {
                            out.appendNull();
                        } else {
                            (constant != null
                                            ? constant
                                            : function.apply(compiler.apply(row.text(1))))
                                    .apply(row, out);
                        }
                    };
                });
    }

    private static Expression timestamps(CallSite call) {
        ZoneOffsets zone = call.type(0).isLocalTimestamp() ? null : call.offsets(null);
        if (call.constant(1) == null || call.constantText(1).isEmpty()) {
            return pictured(
                    call,
                    DataType.STRING,
                    true,
                    TimePicture::of,
                    picture ->
                            (row, out) -> {
                                if (Times.isFinite(row.integer(0))) {
                                    Rowwise.appending((_, text) ->
                                                    new TimeWriter(picture, zone)
                                                            .write(row.integer(0), text))
                                            .apply(row, out);
                                } else {
                                    out.appendNull();
                                }
                            });
        }
        PicturedTimes times = new PicturedTimes(TimePicture.of(call.constantText(1)), zone);
        return call.returns(DataType.STRING.withNullable(true))
                .costs(20)
                .mayThrow(times.mayThrow())
                .computes(Infinities.nullIfInfinite(call, 0, (Kernel) times))
                .bounds(Infinities.nullIfInfinite(call, 0, (BoundsRule) times::bounds));
    }
}
