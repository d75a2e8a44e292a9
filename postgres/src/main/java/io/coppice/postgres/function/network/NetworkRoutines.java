package io.coppice.postgres.function.network;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.Int128;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Network;
import io.coppice.postgres.type.NetworkType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;

/// The functions, operators and casts of network addresses.
public final class NetworkRoutines {
    private NetworkRoutines() {}

    public static List<Routine> all() {
        String contained = "Whether one network lies within another. With `=`, it may be the same.";
        String bitwise = "The bits of addresses, combined or inverted.";
        String moved = "The address so many further on or back.";
        String masked = "The same with another length of mask.";
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                routine("<<(inet, inet) bool")
                                        .is(contained)
                                        .binds(RANGE_TEST, call -> within(call, 0, 1)),
                                routine("<<=(inet, inet) bool")
                                        .is(contained)
                                        .binds(RANGE_TEST, call -> within(call, 0, 0)),
                                routine(">>(inet, inet) bool")
                                        .is(contained)
                                        .binds(RANGE_TEST, call -> within(call, 1, 1)),
                                routine(">>=(inet, inet) bool")
                                        .is(contained)
                                        .binds(RANGE_TEST, call -> within(call, 1, 0)),
                                routine("&&(inet, inet) bool")
                                        .is("Whether either lies within the other.")
                                        .binds(
                                                RANGE_TEST,
                                                call ->
                                                        call.call(
                                                                "or",
                                                                Routine.call(
                                                                        call.environment(),
                                                                        "<<=(inet,inet)",
                                                                        call.argument(0),
                                                                        call.argument(1)),
                                                                Routine.call(
                                                                        call.environment(),
                                                                        ">>=(inet,inet)",
                                                                        call.argument(0),
                                                                        call.argument(1)))),
                                making(
                                        "~(inet) inet",
                                        bitwise,
                                        row -> combined(at(row, 0), at(row, 0), (a, _) -> ~a)),
                                making(
                                        "&(inet, inet) inet",
                                        bitwise,
                                        row -> combined(at(row, 0), at(row, 1), (a, b) -> a & b)),
                                making(
                                        "|(inet, inet) inet",
                                        bitwise,
                                        row -> combined(at(row, 0), at(row, 1), (a, b) -> a | b)),
                                making(
                                        "+(inet, int8) inet",
                                        moved,
                                        row ->
                                                plus(
                                                        at(row, 0),
                                                        BigInteger.valueOf(row.integer(1)))),
                                making(
                                        "+(int8, inet) inet",
                                        moved,
                                        row ->
                                                plus(
                                                        at(row, 1),
                                                        BigInteger.valueOf(row.integer(0)))),
                                making(
                                        "-(inet, int8) inet",
                                        moved,
                                        row ->
                                                plus(
                                                        at(row, 0),
                                                        BigInteger.valueOf(-row.integer(1)))),
                                Rowwise.rowwise(
                                        "-(inet, inet) int8",
                                        "The distance between two addresses.",
                                        (row, out) ->
                                                out.appendLong(distance(at(row, 0), at(row, 1)))),
                                making(
                                        "broadcast(inet) inet",
                                        "The network's last address.",
                                        row -> new Network(at(row, 0).last(), at(row, 0).bits())),
                                making(
                                        "network(inet) cidr",
                                        "The network.",
                                        row -> network(at(row, 0))),
                                making(
                                        "netmask(inet) inet",
                                        "The network's bits, set.",
                                        row -> new Network(at(row, 0).mask(), at(row, 0).width())),
                                making(
                                        "hostmask(inet) inet",
                                        "The host's bits, set.",
                                        row -> {
                                            Network mask =
                                                    new Network(
                                                            at(row, 0).mask(), at(row, 0).width());
                                            return combined(mask, mask, (a, _) -> ~a);
                                        }),
                                making(
                                        "set_masklen(inet, int4) inet",
                                        masked,
                                        NetworkRoutines::remasked),
                                making(
                                        "set_masklen(cidr, int4) cidr",
                                        masked,
                                        row -> network(remasked(row))),
                                making(
                                        "inet_merge(inet, inet) cidr",
                                        "The least network that holds both.",
                                        row -> {
                                            Network a = at(row, 0);
                                            Network differing =
                                                    combined(a, at(row, 1), (x, y) -> x ^ y);
                                            return network(
                                                    new Network(
                                                            a.address(),
                                                            Math.min(
                                                                    Math.min(
                                                                            a.bits(),
                                                                            at(row, 1).bits()),
                                                                    a.width()
                                                                            - number(differing)
                                                                                    .bitLength())));
                                        }),
                                Rowwise.rowwise(
                                        "family(inet) int4",
                                        "4 or 6.",
                                        (row, out) -> out.appendLong(at(row, 0).version())),
                                Rowwise.rowwise(
                                        "masklen(inet) int4",
                                        "The length of the mask.",
                                        (row, out) -> out.appendLong(at(row, 0).bits())),
                                Rowwise.rowwise(
                                        "inet_same_family(inet, inet) bool",
                                        "Whether both are of IPv4 or of IPv6.",
                                        (row, out) ->
                                                out.appendLong(
                                                        at(row, 0).version() == at(row, 1).version()
                                                                ? 1
                                                                : 0)),
                                Rowwise.writing(
                                        "host(inet) text",
                                        "The address without its mask.",
                                        (row, out) ->
                                                new Network(
                                                                at(row, 0).address(),
                                                                at(row, 0).width())
                                                        .print(false, out)),
                                Rowwise.writing(
                                        "abbrev(inet) text",
                                        "The short text.",
                                        (row, out) -> at(row, 0).print(false, out)),
                                Rowwise.writing(
                                        "abbrev(cidr) text",
                                        "The short text.",
                                        (row, out) -> abbreviate(at(row, 0), out)),
                                Routine.cast("cidr", "inet", CastContext.IMPLICIT)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        Relabelling.as(
                                                                call.environment(),
                                                                call.argument(0),
                                                                NetworkType.INET)),
                                Rowwise.declared(
                                        Routine.cast("inet", "cidr", CastContext.ASSIGNMENT),
                                        false,
                                        () -> (row, out) -> append(network(at(row, 0)), out))));
        for (String text : List.of("text", "varchar", "bpchar")) {
            routines.add(
                    Rowwise.declared(
                            Routine.cast("inet", text, CastContext.ASSIGNMENT),
                            false,
                            () -> Rowwise.appending((row, out) -> at(row, 0).print(true, out))));
        }
        routines.add(
                routine("min(inet) inet")
                        .is("The least value.")
                        .gathers(call -> call.of("min", call.argument(0))));
        routines.add(
                routine("max(inet) inet")
                        .is("The greatest value.")
                        .gathers(call -> call.of("max", call.argument(0))));
        return routines;
    }

    private static Network at(Row row, int argument) {
        return Network.decoded(row.bytes(argument), row.start(argument), row.end(argument));
    }

    private static void append(Network value, VectorBuilder out) {
        byte[] bytes = value.encoded();
        out.appendBytes(bytes, 0, bytes.length);
    }

    private static Routine making(
            String signature, String summary, Function<Row, Network> function) {
        return Rowwise.rowwise(signature, summary, (row, out) -> append(function.apply(row), out));
    }

    private static Network network(Network value) {
        return new Network(value.first(), value.bits());
    }

    private static BigInteger number(Network value) {
        return new BigInteger(1, value.address());
    }

    private static Network remasked(Row row) {
        Network value = at(row, 0);
        if (row.integer(1) < -1 || row.integer(1) > value.width()) {
            throw Rowwise.invalid(
                    "The length of a mask is 0 to " + value.width() + ", or -1 for all");
        }
        return new Network(
                value.address(), row.integer(1) < 0 ? value.width() : (int) row.integer(1));
    }

    private static void requireAlike(Network a, Network b) {
        if (a.version() != b.version()) {
            throw Rowwise.invalid("An address of IPv4 cannot be combined with one of IPv6");
        }
    }

    private static Network combined(Network a, Network b, LongBinaryOperator operation) {
        requireAlike(a, b);
        byte[] address = new byte[a.address().length];
        for (int i = 0; i < address.length; i++) {
            address[i] = (byte) operation.applyAsLong(a.address()[i], b.address()[i]);
        }
        return new Network(address, Math.max(a.bits(), b.bits()));
    }

    private static CoppiceException outOfRange() {
        return new CoppiceException(
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The result is out of range");
    }

    private static Network plus(Network value, BigInteger count) {
        BigInteger sum = number(value).add(count);
        if (sum.signum() < 0 || sum.bitLength() > value.width()) {
            throw outOfRange();
        }
        byte[] padded = sum.setBit(value.width()).toByteArray();
        return new Network(Arrays.copyOfRange(padded, 1, padded.length), value.bits());
    }

    /// Addresses of IPv6 wrap around.
    private static long distance(Network a, Network b) {
        requireAlike(a, b);
        BigInteger distance = number(a).subtract(number(b));
        if (Int128.high(distance) != distance.longValue() >> 63) {
            throw outOfRange();
        }
        return distance.longValue();
    }

    /// Only the octets that the mask covers.
    private static void abbreviate(Network value, TextBuffer out) {
        if (value.version() == 6) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED, "abbrev takes no cidr of IPv6. Cast it to text");
        }
        for (int i = 0; i < Math.max(1, Math.ceilDiv(value.bits(), 8)); i++) {
            NumberPrinter.signed(out.append(i > 0 ? "." : ""), value.address()[i] & 0xFF);
        }
        NumberPrinter.signed(out.append('/'), value.bits());
    }

    /// What lies within a constant network is one run of the stored order.
    ///
    /// @param inner the argument that must lie within the other
    /// @param longer by how many bits its mask must be longer
    private static Expression within(CallSite call, int inner, int longer) {
        CallSite.Result result =
                call.returns(DataType.BOOL)
                        .costs(5)
                        .computes((arguments, rows, scratch) -> {
                            Texts a = Texts.of(arguments[inner], scratch);
                            Texts b = Texts.of(arguments[1 - inner], scratch);
                            return RowKernels.truths(
                                    rows,
                                    scratch,
                                    row ->
                                            a.length(row) == b.length(row)
                                                    && a.length(row) > 0
                                                    && Network.isWithin(
                                                            a.bytes(),
                                                            a.start(row),
                                                            b.bytes(),
                                                            b.start(row),
                                                            a.length(row),
                                                            longer));
                        });
        Literal constant = call.constant(1 - inner);
        if (constant == null) {
            return result.unbounded();
        }
        Network outer = Network.decoded(constant.bytesValue(), 0, constant.bytesValue().length);
        int size = outer.address().length;
        byte[] first =
                ByteBuffer.allocate(size + 2)
                        .put((byte) outer.version())
                        .put(outer.first())
                        .put((byte) (outer.bits() + longer))
                        .array();
        byte[] end =
                ByteBuffer.allocate(size + 2)
                        .put((byte) outer.version())
                        .put(outer.last())
                        .put((byte) 0xFF)
                        .array();
        return result.bounds(arguments -> {
            byte[] min = Rules.text(arguments[inner]).min();
            byte[] max = Rules.text(arguments[inner]).max();
            return Truths.of(
                    Arrays.compareUnsigned(min, end) < 0
                            && (max == null || Arrays.compareUnsigned(max, first) >= 0),
                    Arrays.compareUnsigned(min, first) < 0
                            || max == null
                            || Arrays.compareUnsigned(max, end) >= 0);
        });
    }
}
