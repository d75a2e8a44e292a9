package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwiseOrNull;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.function.array.Variadic;
import io.coppice.postgres.function.system.ObjectRoutines;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.LabelType;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/// The routines of enums and UUIDs, and those that take values of any type.
final class ValueRoutines {
    private static final long VARIANT = 0b10;

    /// From the start of the Gregorian calendar to 1970, in the 100 nanoseconds of a version 1
    /// UUID.
    private static final long GREGORIAN_TICKS = 122_192_928_000_000_000L;

    private static final AtomicLong LAST_TICK = new AtomicLong();

    private ValueRoutines() {}

    static List<Routine> all() {
        Routine random =
                routine("gen_random_uuid() uuid")
                        .is("A random UUID.")
                        .binds(NO_RULE, call -> call.call("generateUUIDv4"));
        return List.of(
                routine("pg_typeof(any) regtype")
                        .is("The value's type.")
                        .seeingNulls()
                        .binds(FOLDED, call -> ObjectRoutines.typeOf(call.type(0))),
                routine("num_nulls(variadic any) int4")
                        .is("How many of the values are NULL.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> count(call, "isNull")),
                routine("num_nonnulls(variadic any) int4")
                        .is("How many of the values are not NULL.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> count(call, "isNotNull")),
                random,
                random.alias("uuidv4"),
                routine("uuidv7() uuid")
                        .is("A random UUID that starts with the time.")
                        .binds(
                                NO_RULE,
                                call ->
                                        call.returns(DataType.UUID)
                                                .costs(50)
                                                .computes((_, rows, scratch) ->
                                                        timeOrdered(rows, scratch))
                                                .unbounded()),
                rowwiseOrNull(
                        "uuid_extract_version(uuid) int2",
                        "The version of a UUID of RFC 9562.",
                        (row, out) -> {
                            if (version(row) < 0) {
                                out.appendNull();
                            } else {
                                out.appendLong(version(row));
                            }
                        }),
                rowwiseOrNull(
                        "uuid_extract_timestamp(uuid) timestamptz",
                        "The time in a UUID of version 1 or 7.",
                        (row, out) -> {
                            long high = ((WideVector) row.vector(0)).high()[row.index(0)];
                            switch (version(row)) {
                                case 1 ->
                                        out.appendLong(
                                                ((high & 0xFFF) << 48
                                                                        | (high & 0xFFFF_0000L)
                                                                                << 16
                                                                        | high >>> 32)
                                                                / 10
                                                        - GREGORIAN_TICKS / 10);
                                case 7 -> out.appendLong((high >>> 16) * 1000);
                                default -> out.appendNull();
                            }
                        }),
                routine("enum_first(anyenum) anyenum")
                        .is("The first label of the value's type.")
                        .seeingNulls()
                        .binds(FOLDED, call -> end(call, labels(call))),
                routine("enum_last(anyenum) anyenum")
                        .is("The last label of the value's type.")
                        .seeingNulls()
                        .binds(FOLDED, call -> end(call, labels(call).reversed())),
                routine("enum_range(anyenum) anyarray")
                        .is("All labels of the value's type.")
                        .seeingNulls()
                        .binds(FEW_VALUES, ValueRoutines::range),
                routine("enum_range(anyenum, anyenum) anyarray")
                        .is("The labels from one to another. NULL is the first or the last.")
                        .seeingNulls()
                        .binds(FEW_VALUES, ValueRoutines::range));
    }

    private static Expression count(CallSite call, String test) {
        Expression array = Variadic.array(call, 0);
        if (array != null) {
            Expression nulls =
                    call.call(
                            "length",
                            Routine.call(
                                    call.environment(),
                                    "_positions(any,any)",
                                    array,
                                    Literal.nullOf(array.type().element())));
            return test.equals("isNull")
                    ? nulls
                    : call.call("minus", call.call("length", array), nulls);
        }
        return call.arguments().stream()
                .map(value -> call.cast(call.call(test, value), DataType.INT64))
                .reduce((a, b) -> call.call("plus", a, b))
                .orElseThrow();
    }

    private static int version(Row row) {
        WideVector uuids = (WideVector) row.vector(0);
        return uuids.low()[row.index(0)] >>> 62 == VARIANT
                ? (int) (uuids.high()[row.index(0)] >> 12 & 15)
                : -1;
    }

    /// The twelve bits after the version hold a fraction of the millisecond, and are raised as far
    /// as it takes for each UUID to exceed the last.
    private static Vector timeOrdered(int rows, Scratch scratch) {
        long now = System.currentTimeMillis() << 12;
        long first = LAST_TICK.updateAndGet(last -> Math.max(last, now) + rows) - rows;
        long[] high = scratch.longs(rows);
        long[] low = scratch.longs(rows);
        for (int row = 0; row < rows; row++) {
            high[row] = (first + row) >> 12 << 16 | 0x7000 | ((first + row) & 0xFFF);
            low[row] = VARIANT << 62 | ThreadLocalRandom.current().nextLong() >>> 2;
        }
        return new WideVector(high, low, rows);
    }

    private static List<String> labels(CallSite call) {
        return ((LabelType) call.type(0).base()).labels();
    }

    private static Expression end(CallSite call, List<String> labels) {
        if (labels.isEmpty()) {
            throw Rowwise.invalid("The enum has no labels");
        }
        return new Literal(call.type(0), BytesVector.of(labels.getFirst().getBytes(UTF_8)));
    }

    private static Expression range(CallSite call) {
        List<String> labels = labels(call);
        return Rowwise.bind(
                call,
                DataType.array(call.type(0)),
                () ->
                        (row, out) -> {
                            int first =
                                    row.count() == 1 || row.isNull(0)
                                            ? 0
                                            : labels.indexOf(row.text(0));
                            int last =
                                    row.count() == 1 || row.isNull(1)
                                            ? labels.size() - 1
                                            : labels.indexOf(row.text(1));
                            for (int i = Math.max(first, 0); i <= last; i++) {
                                out.child(0).appendString(labels.get(i));
                            }
                            out.endRow();
                        });
    }
}
