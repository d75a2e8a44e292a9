package io.coppice.core.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.FixedStringType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.type.TimeType;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Random zones of the values that break bounds: type limits, NaN, infinities, both zeros, NULL,
/// clock changes, month ends, multi-byte and invalid text. A zone's values lie close together, as
/// real ones do.
final class AwkwardValues {
    static final List<String> ZONES =
            List.of(
                    "UTC",
                    "Europe/Berlin",
                    "America/Sao_Paulo",
                    "Australia/Lord_Howe",
                    "Asia/Kathmandu",
                    "Pacific/Apia",
                    "America/St_Johns",
                    "Africa/Monrovia",
                    "America/Havana");

    private static final DataType ENUM =
            DataType.enumeration(
                    Kind.ENUM8,
                    List.of(
                            new DataType.Label("b", -3),
                            new DataType.Label("a", 1),
                            new DataType.Label("12", 2),
                            new DataType.Label("é", 100)));
    static final List<DataType> TYPES =
            List.of(
                    DataType.INT8,
                    DataType.INT16,
                    DataType.INT32,
                    DataType.INT64,
                    DataType.INT64,
                    DataType.UINT8,
                    DataType.UINT16,
                    DataType.UINT32,
                    DataType.UINT64,
                    DataType.UINT64,
                    DataType.BOOL,
                    DataType.TRUTH,
                    DataType.FLOAT32,
                    DataType.FLOAT64,
                    DataType.FLOAT64,
                    DataType.decimal(5, 2),
                    DataType.decimal(18, 0),
                    DataType.decimal(18, 9),
                    DataType.decimal(20, 3),
                    DataType.decimal(38, 20),
                    DataType.STRING,
                    DataType.STRING,
                    DataType.STRING,
                    DataType.DATE,
                    DataType.DATE32,
                    DataType.STANDARD_DATE,
                    DataType.DATE_TIME,
                    DataType.DATE_TIME,
                    DataType.dateTime64(3, null),
                    DataType.dateTime64(9, null),
                    DataType.timestamp(6, null),
                    DataType.of(new FixedStringType(3)),
                    DataType.of(new TimeType()),
                    DataType.UUID,
                    DataType.IPV4,
                    DataType.IPV6,
                    DataType.map(DataType.STRING, DataType.INT16.withNullable(true)),
                    ENUM,
                    DataType.interval(IntervalUnit.DAY),
                    DataType.interval(IntervalUnit.DAY),
                    DataType.array(DataType.INT16),
                    DataType.array(DataType.STRING),
                    DataType.of(new FixedStringType(16)),
                    DataType.map(DataType.INT8, DataType.INT16),
                    DataType.map(DataType.STRING, DataType.STRING),
                    DataType.tuple(List.of(DataType.UINT64, DataType.UINT64)),
                    DataType.array(DataType.FLOAT64),
                    DataType.array(DataType.tuple(List.of(DataType.INT8, DataType.STRING))),
                    DataType.array(DataType.STRING.withNullable(true)),
                    DataType.tuple(List.of(DataType.STRING, DataType.INT64.withNullable(true))),
                    DataType.tuple(List.of(DataType.FLOAT64, DataType.UINT8)));

    /// Big numbers, and what they meet.
    static final List<DataType> BIG_TYPES =
            List.of(
                    BigNumberType.integer(128, true),
                    BigNumberType.integer(128, false),
                    BigNumberType.integer(256, true),
                    BigNumberType.integer(256, false),
                    BigNumberType.decimal(50, 3),
                    BigNumberType.decimal(76, 30),
                    DataType.INT8,
                    DataType.UINT64,
                    DataType.FLOAT64,
                    DataType.decimal(20, 3),
                    DataType.STRING);

    private static final double[] FLOATS = {
        0.0,
        -0.0,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        1,
        -1,
        0.5,
        2,
        3,
        -2.5,
        0.29,
        255,
        65_535,
        1e15,
        0x1p53,
        0x1p63,
        -0x1p63,
        0x1p64,
        1e38,
        Double.MAX_VALUE,
        -Double.MAX_VALUE,
        Double.MIN_VALUE
    };
    private static final String[] PIECES = {
        "a", "a", "b", "ab", "A", "Z", " ", "-", "%", "_", "0", "12", "é", "İ", "杭", "🚀", "\0"
    };
    private static final String[] WHOLE_TEXTS = {
        "12",
        "-7",
        "1.5",
        "true",
        "2024-03-31",
        "2023-10-29 02:30:00",
        "[1,2]",
        "10.0.0.1",
        "::ffff:1.2.3.4",
        "0.0.0.0/1",
        "01234567-89ab-cdef-0123-456789abcdef"
    };

    private final Random random;
    private final List<DataType> types;

    AwkwardValues(Random random, List<DataType> types) {
        this.random = random;
        this.types = types;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    DataType type(Predicate<DataType> accepts) {
        List<DataType> fitting = types.stream().filter(accepts).toList();
        DataType type =
                pick(
                        fitting.isEmpty()
                                ? Stream.concat(TYPES.stream(), BIG_TYPES.stream())
                                        .filter(accepts)
                                        .toList()
                                : fitting);
        if (type.kind() == Kind.INTERVAL) {
            return DataType.interval(pick(List.of(IntervalUnit.values())));
        }
        return type.isDateTime() && random.nextInt(4) > 0
                ? type.withZone(ZoneId.of(pick(ZONES)))
                : type;
    }

    /// Values around zero or a power of two, where types end.
    private Vector bigs(BigNumberType type, int rows) {
        BigInteger middle =
                BigInteger.valueOf(random.nextInt(-1, 2))
                        .shiftLeft(pick(List.of(0, 7, 53, 64, 127, 160, 255, 256)));
        int spread = pick(List.of(1, 3, 2000));
        return BigNumbers.wrapped(
                DataType.of(type),
                rows,
                Scratch.HEAP,
                _ -> {
                    BigInteger value =
                            middle.add(BigInteger.valueOf(random.nextInt(-spread, spread + 1)));
                    return type.precision() == 0
                            ? value
                            : value.remainder(BigInteger.TEN.pow(type.precision()));
                });
    }

    /// What lies under a NULL may be any bits at all.
    Vector column(DataType type, int rows) {
        Vector values =
                switch (type.lane()) {
                    case LONG -> LongVector.of(longs(type, rows));
                    case DOUBLE -> doubles(type, rows);
                    case WIDE -> wides(type, rows);
                    case BYTES ->
                            type.fixedLength() > 0
                                    ? padded(strings(rows), type.fixedLength())
                                    : type.base() instanceof BigNumberType big
                                            ? bigs(big, rows)
                                            : type.isDocument() || type.isDynamic()
                                                    ? documents(type, rows)
                                                    : strings(rows);
                    case TUPLE ->
                            new TupleVector(
                                    type.elements().stream()
                                            .map(field -> column(field, rows))
                                            .toList(),
                                    rows,
                                    null);
                    case LIST -> {
                        int[] offsets = new int[rows + 1];
                        for (int i = 0; i < rows; i++) {
                            offsets[i + 1] = offsets[i] + random.nextInt(4);
                        }
                        yield new ListVector(
                                column(type.element(), offsets[rows]), offsets, rows, null);
                    }
                };
        if (!type.nullable() || rows == 0) {
            return values;
        }
        long[] validity = new long[Bits.words(rows)];
        int presence = random.nextInt(6);
        for (int i = 0; i < rows; i++) {
            if (random.nextInt(4) < presence) {
                Bits.set(validity, i);
            } else if (values instanceof LongVector longs) {
                longs.values()[i] =
                        pick(List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, random.nextLong()));
            }
        }
        return values.withValidity(validity, Scratch.HEAP);
    }

    private long[] longs(DataType type, int rows) {
        long centre = centre(type);
        long spread =
                type.isDateTime()
                        ? pick(
                                        List.of(
                                                1L,
                                                70L,
                                                4000L,
                                                4000L,
                                                90_000L,
                                                300_000L,
                                                3_000_000L,
                                                40_000_000L))
                                * PowersOfTen.of(type.scale())
                        : 1L << pick(List.of(0, 1, 3, 5, 8, random.nextInt(62)));
        boolean scattered = random.nextInt(8) == 0;
        long[] values = new long[rows];
        for (int i = 0; i < rows; i++) {
            long value = scattered ? centre(type) : centre + random.nextLong(-spread, spread + 1);
            value =
                    type.ordersUnsigned()
                            ? value
                            : Math.clamp(value, type.minValue(), type.maxValue());
            values[i] = type.isEnum() ? pick(type.labels()).value() : value;
        }
        return values;
    }

    private long centre(DataType type) {
        if ((type.isDateTime() || type.isDate()) && random.nextInt(5) > 0) {
            long second =
                    random.nextLong(
                            type.standard() && random.nextBoolean() ? 250L << 30 : 1_800_000_000L);
            long change =
                    ZoneOffsets.of(type.zone() == null ? ZoneId.of(pick(ZONES)) : type.zone())
                            .nextTransition(second);
            long day = Civil.dayOfSecond(second);
            second =
                    switch (random.nextInt(5)) {
                        case 0 -> Civil.endOfMonth(day) * Civil.SECONDS_PER_DAY;
                        case 1 -> Civil.startOfYear(day) * Civil.SECONDS_PER_DAY;
                        default ->
                                change == Long.MAX_VALUE
                                        ? second
                                        : change
                                                - pick(List.of(0, 0, 0, 1, 7, 31))
                                                        * (long) Civil.SECONDS_PER_DAY;
                    };
            return type.isDate()
                    ? Civil.dayOfSecond(second)
                    : second * PowersOfTen.of(type.scale());
        }
        long sign = random.nextBoolean() ? 1 : -1;
        return switch (random.nextInt(8)) {
            case 0 -> type.minValue();
            case 1 -> type.maxValue();
            case 2 -> sign << pick(List.of(7, 8, 15, 16, 31, 32, 53, 63));
            case 3 -> sign * PowersOfTen.of(random.nextInt(19));
            case 4 -> random.nextLong() >> random.nextInt(64);
            default -> random.nextInt(-3, 12);
        };
    }

    private Vector doubles(DataType type, int rows) {
        double centre =
                random.nextBoolean()
                        ? FLOATS[random.nextInt(FLOATS.length)]
                        : random.nextGaussian() * 100;
        double spread = pick(List.of(0.0, 1e-9, 0.4, 3.0, 1e6));
        int oddness = pick(List.of(0, 0, 1, 8));
        double[] values = new double[rows];
        for (int i = 0; i < rows; i++) {
            double value =
                    random.nextInt(8) < oddness
                            ? FLOATS[random.nextInt(FLOATS.length)]
                            : centre + spread * random.nextGaussian();
            values[i] = type.kind() == Kind.FLOAT32 ? (float) value : value;
        }
        return DoubleVector.of(values);
    }

    private Vector wides(DataType type, int rows) {
        BigInteger centre =
                pick(
                        List.of(
                                BigInteger.ZERO,
                                BigInteger.ONE.shiftLeft(63),
                                new BigInteger(random.nextInt(1, 129), random)));
        BigInteger signed = random.nextBoolean() ? centre : centre.negate();
        int spreadBits = pick(List.of(1, 10, 66));
        return RowKernels.wides(
                rows,
                Scratch.HEAP,
                _ -> {
                    BigInteger value =
                            signed.add(new BigInteger(spreadBits, random))
                                    .subtract(new BigInteger(spreadBits, random));
                    return type.isDecimal()
                            ? value.max(Exact.min(type)).min(Exact.max(type))
                            : value;
                });
    }

    private Vector documents(DataType type, int rows) {
        VectorBuilder documents = new VectorBuilder(type, rows);
        ValueReader reader = ValueReader.of(type, ZoneOffset.UTC);
        while (documents.size() < rows) {
            byte[] text = pick(RandomCall.DOCUMENTS).getBytes(UTF_8);
            boolean _ = reader.read(text, 0, text.length, documents);
        }
        return documents.build();
    }

    private static Vector padded(Vector strings, int length) {
        return RowKernels.text(
                strings.size(),
                0,
                Scratch.HEAP,
                (row, out) ->
                        out.append(Arrays.copyOf(strings.asBytes(Scratch.HEAP).get(row), length)));
    }

    /// Times of one form, around a change of the clocks or of the year.
    private Vector isoTimes(int rows) {
        LocalDateTime around =
                LocalDateTime.parse(
                        pick(
                                List.of(
                                        "2023-10-29T01:00",
                                        "2024-03-31T01:00",
                                        "2024-11-03T01:00",
                                        "1970-01-01T00:00",
                                        "2106-02-07T06:28",
                                        "2024-12-31T23:59")));
        int spread = pick(List.of(2, 7200, 200_000));
        String separator = pick(List.of("", " ", "T"));
        String zone = pick(List.of("", "", "Z", "+02:00", "-0330"));
        List<String> fractions =
                pick(List.of(List.of(""), List.of(".000", ".999"), List.of("", ".5", ".9999999")));
        return RowKernels.text(
                rows,
                0,
                Scratch.HEAP,
                (_, out) -> {
                    LocalDateTime time = around.plusSeconds(random.nextInt(-spread, spread));
                    out.append(
                            time.toLocalDate()
                                    + (separator.isEmpty()
                                            ? ""
                                            : separator
                                                    + DateTimeFormatter.ISO_LOCAL_TIME.format(time)
                                                    + pick(fractions)
                                                    + zone));
                });
    }

    private Vector strings(int rows) {
        if (random.nextInt(8) == 0) {
            return isoTimes(rows);
        }
        byte[] prefix = text(random.nextInt(4));
        int fixedLength = random.nextInt(3) == 0 ? prefix.length + 2 : -1;
        boolean whole = random.nextInt(8) == 0;
        return RowKernels.text(
                rows,
                0,
                Scratch.HEAP,
                (_, out) -> {
                    byte[] value =
                            new TextBuffer()
                                    .append(prefix)
                                    .append(text(random.nextInt(4)))
                                    .toByteArray();
                    out.append(
                            whole
                                    ? WHOLE_TEXTS[random.nextInt(WHOLE_TEXTS.length)].getBytes(
                                            UTF_8)
                                    : fixedLength < 0 ? value : Arrays.copyOf(value, fixedLength));
                });
    }

    byte[] text(int pieces) {
        TextBuffer out = new TextBuffer();
        for (int i = 0; i < pieces; i++) {
            if (random.nextInt(25) == 0) {
                out.append((byte) pick(List.of(0xFF, 0x80, 0xE6)).intValue());
            } else {
                out.append(PIECES[random.nextInt(random.nextBoolean() ? 4 : PIECES.length)]);
            }
        }
        return out.toByteArray();
    }

    /// The statistics that storage might keep for a column: exact, cut, with a dictionary or a
    /// filter, or none.
    Bounds statistics(DataType type, Vector values) {
        Bounds exact = Ranges.exactly(type, values);
        Range range = exact.range();
        if (range instanceof Range.Bytes text && random.nextInt(3) == 0) {
            range = cut(text, random.nextInt(1, 6));
        }
        return switch (random.nextInt(12)) {
            case 0 -> Bounds.unknown(type);
            case 1, 2 -> new Bounds(exact.mayBeNull(), range, exact.values(), null);
            case 3, 4 -> new Bounds(exact.mayBeNull(), range, null, new PerfectProbe(type, values));
            default -> Bounds.of(range, exact.mayBeNull());
        };
    }

    private static Range cut(Range.Bytes text, int length) {
        byte[] max = text.max();
        if (max.length > length) {
            max = Arrays.copyOf(max, length);
            max = ++max[length - 1] == 0 ? null : max;
        }
        return new Range.Bytes(
                Arrays.copyOf(text.min(), Math.min(length, text.min().length)),
                max,
                text.minLength(),
                text.maxLength());
    }

    /// Says no whenever a probe is allowed to.
    private record PerfectProbe(DataType type, Vector rows) implements Probe {
        @Override
        public boolean mayEqual(Vector values, int row) {
            Vector held = rows instanceof ListVector list ? list.elements() : rows;
            return IntStream.range(0, held.size())
                    .anyMatch(i ->
                            RowOrder.compare(
                                            rows instanceof ListVector ? type.element() : type,
                                            held,
                                            i,
                                            values,
                                            row)
                                    == 0);
        }

        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            if (!((rows instanceof ListVector lists ? lists.elements() : rows)
                    instanceof BytesVector strings)) {
                return true;
            }
            return IntStream.range(0, strings.size())
                    .mapToObj(strings::get)
                    .anyMatch(value ->
                            IntStream.rangeClosed(0, value.length - text.length)
                                    .anyMatch(at ->
                                            Arrays.equals(
                                                            value,
                                                            at,
                                                            at + text.length,
                                                            text,
                                                            0,
                                                            text.length)
                                                    && (!startsToken || isEdge(value, at - 1))
                                                    && (!endsToken
                                                            || isEdge(value, at + text.length))));
        }

        private static boolean isEdge(byte[] value, int at) {
            return at < 0
                    || at == value.length
                    || (value[at] >= 0 && !Character.isLetterOrDigit(value[at]));
        }
    }
}
