package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// The aggregates that make arrays, maps or text of a group's values, beyond `groupArray`.
final class ArrayAggregates {
    private static final int LONGEST = 0xFF_FFFF;

    private static final Pattern ELEMENT =
            Pattern.compile("'((?:[^'\\\\]++|\\\\[bfnrt0'\\\\])*+)'|[^,\\s]+");

    private ArrayAggregates() {}

    static List<AggregateFunction> all() {
        int any = Integer.MAX_VALUE;
        return List.of(
                aggregate(
                        "groupArrayLast",
                        1,
                        1,
                        "`groupArrayLast(n)(x)`: the last n values.",
                        call ->
                                some(
                                        call,
                                        0,
                                        (rows, most) ->
                                                IntStream.range(
                                                        Math.max(0, rows.size() - most),
                                                        rows.size()))),
                aggregate(
                        "groupArraySorted",
                        1,
                        1,
                        "`groupArraySorted(n)(x)`: the n least values, in order.",
                        call ->
                                some(
                                        call,
                                        1,
                                        (rows, most) ->
                                                IntStream.range(0, Math.min(most, rows.size())))),
                aggregate(
                        "groupArraySample",
                        1,
                        1,
                        "`groupArraySample(n[, seed])(x)`: n of the values, at random.",
                        ArrayAggregates::sample),
                aggregate(
                        "groupArrayInsertAt",
                        2,
                        2,
                        "`groupArrayInsertAt[(default, length)](x, place)`: each value at its place, from 0.",
                        ArrayAggregates::placed),
                aggregate(
                        "groupArrayIntersect",
                        1,
                        1,
                        "The elements that all arrays have.",
                        call -> {
                            call.check(call.first().kind() == Kind.ARRAY, "an array");
                            return Bitmaps.common(
                                    call.first().element(),
                                    GroupRows.Input.AS_GIVEN,
                                    (count, arrays) -> count == arrays,
                                    false);
                        }),
                aggregate(
                        "groupArrayMovingSum",
                        1,
                        1,
                        "`groupArrayMovingSum[(n)](x)`: for each value, the sum of the last n.",
                        call -> moving(call, false)),
                aggregate(
                        "groupArrayMovingAvg",
                        1,
                        1,
                        "The same divided by n.",
                        call -> moving(call, true)),
                aggregate(
                        "groupConcat group_concat",
                        1,
                        1,
                        "`groupConcat[(separator, n)](x)`: the values' text, joined.",
                        ArrayAggregates::joined),
                aggregate(
                        "sumMappedArrays",
                        1,
                        any,
                        "As `sumMap` of arrays.",
                        call -> mapped(call, "sum")),
                aggregate(
                        "minMappedArrays",
                        1,
                        any,
                        "As `minMap` of arrays.",
                        call -> mapped(call, "min")),
                aggregate(
                        "maxMappedArrays",
                        1,
                        any,
                        "As `maxMap` of arrays.",
                        call -> mapped(call, "max")),
                aggregate(
                        "sumMapWithOverflow",
                        1,
                        any,
                        "As `sumMap`, in the values' own type.",
                        call -> mapped(call, "sumWithOverflow")),
                aggregate(
                        "sumMapFiltered",
                        1,
                        any,
                        "`sumMapFiltered(keys)(k, v)`: as `sumMap` of arrays, for only those keys.",
                        call -> filtered(call, "sum")),
                aggregate(
                        "sumMapFilteredWithOverflow",
                        1,
                        any,
                        "The same, in the values' own type.",
                        call -> filtered(call, "sumWithOverflow")),
                aggregate(
                        "categoricalInformationValue",
                        2,
                        any,
                        "For each flag but the last, how much it tells about the last.",
                        ArrayAggregates::information));
    }

    private static Recipe mapped(AggregateCallSite call, String function) {
        return AggregateRegistry.recipe(
                AggregateRegistry.find(function + "Map"), List.of(), call.arguments());
    }

    private static Recipe some(
            AggregateCallSite call, int sorted, BiFunction<GroupRows, Integer, IntStream> choice) {
        int most = (int) call.requiredParameter("the number of values", 1, Integer.MAX_VALUE);
        return GroupRows.collected(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                sorted,
                DataType.array(call.first()),
                (rows, out) -> rows.copy(0, choice.apply(rows, most), out));
    }

    private static Recipe sample(AggregateCallSite call) {
        int most = (int) call.requiredParameter("the number of values", 1, LONGEST);
        double seed = call.parameter(Double.NaN, 0, Double.MAX_VALUE);
        return GroupRows.collected(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                0,
                DataType.array(call.first()),
                (rows, out) -> {
                    SplittableRandom random =
                            Double.isNaN(seed)
                                    ? new SplittableRandom()
                                    : new SplittableRandom((long) seed);
                    int left = Math.min(most, rows.size());
                    for (int row = 0; left > 0; row++) {
                        if (random.nextInt(rows.size() - row) < left) {
                            rows.copy(0, row, out.child(0));
                            left--;
                        }
                    }
                    out.endRow();
                });
    }

    private static Recipe placed(AggregateCallSite call) {
        DataType type = call.first();
        call.check(call.arguments().getLast().isInteger(), "a whole number as the place");
        VectorBuilder absent = new VectorBuilder(type, 1);
        Optional<String> text = call.textParameter();
        double number =
                text.isPresent() || !type.isNumber()
                        ? Double.NaN
                        : call.parameter(0, -Double.MAX_VALUE, Double.MAX_VALUE);

        if (text.isPresent() && !read(text.get(), absent)) {
            throw call.badParameter("cannot read its default as " + type);
        } else if (!Double.isNaN(number)) {
            Quantiles.append(number, absent);
        }
        absent.appendDefault();
        Vector filler = absent.build();
        long fixed = (long) call.parameter(0, 0, LONGEST);
        return GroupRows.collected(
                List.of(DataType.UINT64, type),
                (arguments, _, _) -> List.of(arguments[1], arguments[0]),
                1,
                DataType.array(type),
                (rows, out) -> {
                    long last = rows.size() == 0 ? 0 : rows.whole(0, rows.size() - 1);
                    if (fixed == 0 && (last < 0 || last >= LONGEST)) {
                        throw new CoppiceException(
                                ErrorCode.TOO_LARGE_ARRAY_SIZE,
                                "A place in groupArrayInsertAt is from 0 to " + (LONGEST - 1));
                    }
                    long length = fixed > 0 || rows.size() == 0 ? fixed : last + 1;
                    for (int place = 0, row = 0; place < length; place++) {
                        while (row < rows.size()
                                && Long.compareUnsigned(rows.whole(0, row), place) < 0) {
                            row++;
                        }
                        if (row < rows.size() && rows.whole(0, row) == place) {
                            rows.copy(1, row, out.child(0));
                        } else {
                            out.child(0).appendRow(filler, 0);
                        }
                    }
                    out.endRow();
                });
    }

    private static Recipe moving(AggregateCallSite call, boolean averages) {
        DataType type = call.number();
        int window = (int) call.parameter(0, 1, Integer.MAX_VALUE);
        DataType each = averages && !type.isDecimal() ? DataType.FLOAT64 : Sums.sum(type).type();
        return GroupRows.collected(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                0,
                DataType.array(each),
                (rows, out) -> {
                    int length = window == 0 ? rows.size() : window;
                    double real = 0;
                    BigInteger whole = BigInteger.ZERO;
                    for (int row = 0; row < rows.size(); row++) {
                        if (each.isFloat()) {
                            real +=
                                    rows.real(0, row)
                                            - (row >= length ? rows.real(0, row - length) : 0);
                            out.child(0).appendDouble(averages ? real / length : real);
                        } else {
                            whole =
                                    whole.add(rows.exact(0, row))
                                            .subtract(
                                                    row >= length
                                                            ? rows.exact(0, row - length)
                                                            : BigInteger.ZERO);
                            GroupRows.appendExact(
                                    averages ? whole.divide(BigInteger.valueOf(length)) : whole,
                                    out.child(0));
                        }
                    }
                    out.endRow();
                });
    }

    private static Recipe joined(AggregateCallSite call) {
        call.check(call.first().kind() == Kind.STRING, "a string");
        byte[] separator = call.textParameter().orElse("").getBytes(UTF_8);
        int most = (int) call.parameter(Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
        return GroupRows.collected(
                call.arguments(),
                GroupRows.Input.AS_GIVEN,
                0,
                DataType.STRING,
                (rows, out) -> {
                    TextBuffer text = new TextBuffer();
                    for (int row = 0; row < Math.min(most, rows.size()); row++) {
                        rows.write(0, row, row > 0 ? text.append(separator) : text);
                    }
                    out.appendBytes(text.bytes(), 0, text.size());
                });
    }

    private static Recipe filtered(AggregateCallSite call, String function) {
        call.check(call.first().kind() != Kind.MAP, "arrays");
        String text = call.textParameter().orElse("");
        return KeyedSuffixes.map(
                "sumMapFiltered",
                call.arguments(),
                value ->
                        AggregateRegistry.recipe(
                                AggregateRegistry.find(function), List.of(), List.of(value)),
                true,
                key -> {
                    DataType type = DataType.array(key);
                    VectorBuilder keys = new VectorBuilder(type, 1);
                    if (!read(text, keys)) {
                        throw call.badParameter("takes an " + type + " of keys as its parameter");
                    }
                    return ((ListVector) keys.build()).elements();
                });
    }

    private static Recipe information(AggregateCallSite call) {
        List<DataType> flags = call.numbers(0, Integer.MAX_VALUE, false);
        int tag = flags.size() - 1;
        return GroupRows.tallied(
                flags,
                GroupRows.Input.AS_GIVEN,
                false,
                0,
                DataType.array(DataType.FLOAT64),
                (rows, out) -> {
                    for (int flag = 0; flag < tag; flag++) {
                        double[] all = new double[2];
                        double[] flagged = new double[2];
                        for (int row = 0; row < rows.size(); row++) {
                            int side = rows.real(tag, row) == 0 ? 0 : 1;
                            all[side] += (double) rows.weight(row);
                            flagged[side] +=
                                    rows.real(flag, row) == 0 ? 0 : (double) rows.weight(row);
                        }
                        double without = flagged[0] / all[0];
                        double with = flagged[1] / all[1];
                        out.child(0)
                                .appendDouble(
                                        (with - without) * (Math.log(with) - Math.log(without)));
                    }
                    out.endRow();
                });
    }

    /// Appends a parameter, if it is a plain value of the builder's type or an array of those.
    private static boolean read(String text, VectorBuilder out) {
        if (!out.type().isComposite()) {
            byte[] bytes = text.getBytes(UTF_8);
            return out.type()
                    .base()
                    .parser(ZoneOffset.UTC, false)
                    .parse(bytes, 0, bytes.length, out);
        }
        if (out.type().kind() != Kind.ARRAY
                || out.type().element().isComposite()
                || !text.startsWith("[")
                || !text.endsWith("]")) {
            return false;
        }
        for (Matcher next = ELEMENT.matcher(text).region(1, text.length() - 1); next.find(); ) {
            if (!read(
                    next.group(1) == null ? next.group() : next.group(1).translateEscapes(),
                    out.child(0))) {
                return false;
            }
        }
        out.endRow();
        return true;
    }
}
