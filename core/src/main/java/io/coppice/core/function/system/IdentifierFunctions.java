package io.coppice.core.function.system;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Literal;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/// UUIDs, ULIDs and Snowflake ids: their bytes, and the times in them.
public final class IdentifierFunctions {
    private static final Parameter UUID = Parameter.of("UUID", type -> type.kind() == Kind.UUID);
    private static final Parameter VARIANT = INTEGER.named("variant").constant().optional();
    private static final Parameter EPOCH = INTEGER.named("epoch").constant().optional();
    private static final Parameter INSTANT = Parameter.of("time", DataType::isDateTime);
    private static final String CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    private static final int SNOWFLAKE_LOW_BITS = 22;

    /// The milliseconds and the counter of the last id, so that ids rise within a process.
    private static final AtomicLong LAST_UUID = new AtomicLong();

    private static final AtomicLong LAST_SNOWFLAKE = new AtomicLong();

    private IdentifierFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("UUIDToNum")
                        .is("The 16 bytes of a UUID. Variant 2 is Microsoft's order.")
                        .takes(UUID, VARIANT)
                        .binds(call -> {
                            boolean swaps = isMicrosoft(call);
                            return call.byRow()
                                    .text(
                                            StoredBytes.fixedString(16),
                                            in ->
                                                    (row, out) ->
                                                            out.append(
                                                                    ByteBuffer.allocate(16)
                                                                            .putLong(
                                                                                    ordered(
                                                                                            in.wide(
                                                                                                            0)
                                                                                                    .high()[
                                                                                                    row],
                                                                                            swaps))
                                                                            .putLong(
                                                                                    in.wide(0)
                                                                                            .low()[
                                                                                            row])
                                                                            .array()));
                        }),
                function("UUIDStringToNum")
                        .is("The same, of a UUID's text.")
                        .takes(TEXT, VARIANT)
                        .binds(call -> {
                            call.arguments().set(0, call.call("toUUID", call.argument(0)));
                            return call.as("UUIDToNum");
                        }),
                function("UUIDNumToString")
                        .is("The text of the UUID with these bytes.")
                        .takes(
                                Parameter.of("FixedString(16)", type -> type.fixedLength() == 16),
                                VARIANT)
                        .binds(call -> {
                            boolean swaps = isMicrosoft(call);
                            return call.byRow()
                                    .text(in ->
                                            (row, out) -> {
                                                ByteBuffer bytes =
                                                        ByteBuffer.wrap(
                                                                Arrays.copyOf(
                                                                        in.text(0).get(row), 16));
                                                NumberPrinter.uuid(
                                                        out,
                                                        ordered(bytes.getLong(), swaps),
                                                        bytes.getLong());
                                            });
                        }),
                function("generateUUIDv7")
                        .is("A UUID that starts with the time, and rises from call to call.")
                        .takes(ANY.named("ignored").optional())
                        .seeingNulls()
                        .binds(
                                NO_RULE,
                                call ->
                                        call.byRow()
                                                .built(
                                                        DataType.UUID,
                                                        _ ->
                                                                (_, out) -> {
                                                                    long stamp = next(LAST_UUID);
                                                                    long counter =
                                                                            stamp
                                                                                    & ((1
                                                                                                    << SNOWFLAKE_LOW_BITS)
                                                                                            - 1);
                                                                    out.appendWide(
                                                                            stamp
                                                                                            >>> SNOWFLAKE_LOW_BITS
                                                                                            << 16
                                                                                    | 0x7000
                                                                                    | counter
                                                                                            >>> 10,
                                                                            Long.MIN_VALUE
                                                                                    | (counter
                                                                                                    & 0x3FF)
                                                                                            << 52
                                                                                    | ThreadLocalRandom
                                                                                                    .current()
                                                                                                    .nextLong()
                                                                                            >>> 12);
                                                                })),
                function("UUIDv7ToDateTime")
                        .is("The time in a UUID of version 7, or else the start of 1970.")
                        .takes(UUID, TIME_ZONE)
                        .binds(call ->
                                call.byRow()
                                        .integers(
                                                millis(call, 1),
                                                in ->
                                                        row -> {
                                                            long high = in.wide(0).high()[row];
                                                            return (high & 0xF000) == 0x7000
                                                                    ? Math.min(
                                                                            high >>> 16,
                                                                            DataType.dateTime64(
                                                                                            3, null)
                                                                                    .maxValue())
                                                                    : 0;
                                                        })),
                function("generateULID")
                        .is("A random ULID that starts with the time.")
                        .takes(ANY.named("ignored").optional())
                        .seeingNulls()
                        .binds(
                                NO_RULE,
                                call ->
                                        call.byRow()
                                                .text(
                                                        StoredBytes.fixedString(26),
                                                        _ -> {
                                                            long now = System.currentTimeMillis();
                                                            return (_, out) -> {
                                                                for (int i = 0; i < 26; i++) {
                                                                    out.append(
                                                                            CROCKFORD.charAt(
                                                                                    i < 10
                                                                                            ? (int)
                                                                                                            (now
                                                                                                                    >>> (45
                                                                                                                            - 5
                                                                                                                                    * i))
                                                                                                    & 31
                                                                                            : ThreadLocalRandom
                                                                                                    .current()
                                                                                                    .nextInt(
                                                                                                            32)));
                                                                }
                                                            };
                                                        })),
                function("ULIDStringToDateTime")
                        .is("The time in a ULID.")
                        .takes(TEXT.named("ULID"), TIME_ZONE)
                        .binds(call ->
                                call.byRow()
                                        .failing()
                                        .integers(
                                                millis(call, 1),
                                                in ->
                                                        row -> {
                                                            String text =
                                                                    in.string(0, row)
                                                                            .toUpperCase(
                                                                                    Locale.ROOT);
                                                            if (text.length() != 26
                                                                    || text.chars()
                                                                            .anyMatch(digit ->
                                                                                    CROCKFORD
                                                                                                    .indexOf(
                                                                                                            digit)
                                                                                            < 0)) {
                                                                throw call.badArgument(
                                                                        "a ULID is 26 digits of Crockford's base 32");
                                                            }
                                                            return Math.min(
                                                                    text.chars()
                                                                            .limit(10)
                                                                            .asLongStream()
                                                                            .reduce(
                                                                                    0,
                                                                                    (time, digit) ->
                                                                                            time
                                                                                                            << 5
                                                                                                    | CROCKFORD
                                                                                                            .indexOf(
                                                                                                                    (int)
                                                                                                                            digit)),
                                                                    DataType.dateTime64(3, null)
                                                                            .maxValue());
                                                        })),
                function("generateSnowflakeID")
                        .is(
                                "A number that starts with the time, and rises from call to call on one server.")
                        .takes(ANY.named("ignored").optional())
                        .seeingNulls()
                        .binds(
                                NO_RULE,
                                call ->
                                        call.byRow()
                                                .integers(
                                                        DataType.UINT64,
                                                        _ -> _ -> next(LAST_SNOWFLAKE))),
                function("snowflakeIDToDateTime64")
                        .is("The time in a Snowflake id, whose epoch is in Unix milliseconds.")
                        .takes(INTEGER, EPOCH, TIME_ZONE)
                        .binds(call -> {
                            long epoch = call.constantLong(1, 0);
                            DataType type = millis(call, 2);
                            return call.returns(type)
                                    .computes(
                                            Kernels.onLong(id ->
                                                    Math.clamp(
                                                            (id >>> SNOWFLAKE_LOW_BITS) + epoch,
                                                            type.minValue(),
                                                            type.maxValue())))
                                    .unbounded();
                        }),
                function("snowflakeIDToDateTime")
                        .is("The same, in whole seconds.")
                        .takes(INTEGER, EPOCH, TIME_ZONE)
                        .binds(call -> call.call("toDateTime", call.as("snowflakeIDToDateTime64"))),
                function("dateTime64ToSnowflakeID", "dateTimeToSnowflakeID")
                        .is("The first Snowflake id of a time.")
                        .takes(INSTANT, EPOCH)
                        .binds(call ->
                                call.call(
                                        "bitShiftLeft",
                                        call.call(
                                                "toUInt64",
                                                call.call(
                                                        "minus",
                                                        call.call(
                                                                "toUnixTimestamp64Milli",
                                                                call.argument(0)),
                                                        Literal.of(
                                                                DataType.INT64,
                                                                call.constantLong(1, 0)))),
                                        Literal.of(DataType.UINT8, SNOWFLAKE_LOW_BITS))));
    }

    private static DataType millis(CallSite call, int zone) {
        return DataType.dateTime64(3, call.namedZone(zone, DataType.DATE_TIME));
    }

    private static long next(AtomicLong last) {
        return last.accumulateAndGet(
                System.currentTimeMillis() << SNOWFLAKE_LOW_BITS,
                (before, now) -> Math.max(before + 1, now));
    }

    private static boolean isMicrosoft(CallSite call) {
        long variant = call.constantLong(1, 1);
        if (variant != 1 && variant != 2) {
            throw call.badArgument("the variant is 1 or 2");
        }
        return variant == 2;
    }

    /// Microsoft holds each of the first three groups little-endian.
    private static long ordered(long high, boolean swaps) {
        long reversed = Long.reverseBytes(high);
        return swaps ? reversed << 32 | (reversed >>> 16 & 0xFFFF_0000L) | reversed >>> 48 : high;
    }
}
