package io.coppice.engine.source;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import java.math.BigInteger;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// Endless rows of random values, for `generateRandom()` and the engine of that name. One seed
/// always gives the same rows.
public final class RandomSource extends PlainSource {
    private static final int LONGEST = 1000;

    /// The most values of a batch that are planned for.
    private static final int BATCH_VALUES = 1 << 20;

    private final long seed;
    private final int longestString;
    private final int longestArray;

    private RandomSource(List<Field> fields, long seed, int longestString, int longestArray) {
        super("generateRandom", fields);
        this.seed = seed;
        this.longestString = longestString;
        this.longestArray = longestArray;
    }

    /// Checks the arguments: the seed, the longest string and the longest array, of which the last
    /// may be left out.
    public static RandomSource of(List<Field> fields, List<Literal> arguments) {
        if (arguments.size() > 3
                || IntStream.range(0, arguments.size())
                        .anyMatch(i -> !isAllowed(arguments.get(i), i))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "generateRandom takes a seed, and the lengths of strings and of arrays, which are at most "
                            + LONGEST);
        }
        RandomSource source =
                new RandomSource(
                        fields,
                        arguments.isEmpty() || arguments.getFirst().isNull()
                                ? ThreadLocalRandom.current().nextLong()
                                : arguments.getFirst().longValue(),
                        arguments.size() > 1 ? (int) arguments.get(1).longValue() : 10,
                        arguments.size() > 2 ? (int) arguments.get(2).longValue() : 10);
        if (source.rowValues() > BATCH_VALUES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                    "A random row could hold more than "
                            + BATCH_VALUES
                            + " values. Ask for shorter arrays");
        }
        return source;
    }

    private static boolean isAllowed(Literal argument, int place) {
        return argument.isNull()
                ? place == 0
                : argument.type().isInteger()
                        && (place == 0
                                || (argument.longValue() >= 0 && argument.longValue() <= LONGEST));
    }

    private double rowValues() {
        return fields().stream().mapToDouble(field -> values(field.type())).sum();
    }

    private double values(DataType type) {
        double inner = type.elements().stream().mapToDouble(this::values).sum();
        return 1
                + (type.kind() == Kind.TUPLE
                        ? inner
                        : type.kind() == Kind.STRING
                                ? longestString / 8.0
                                : type.kind() == Kind.FIXED_STRING
                                        ? type.fixedLength() / 8.0
                                        : inner * longestArray);
    }

    @Override
    public long estimatedRows() {
        return Long.MAX_VALUE;
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        int rows = Math.clamp((long) (BATCH_VALUES / rowValues()), 1, Batch.ROWS);
        SplittableRandom seeds = new SplittableRandom(seed);
        MorselReader<Long> reader =
                (own, worker, sink) -> {
                    Batch batch =
                            new Batch(
                                    wanted.stream()
                                            .map(column -> {
                                                SplittableRandom random =
                                                        new SplittableRandom(own + column);
                                                VectorBuilder values =
                                                        new VectorBuilder(
                                                                fields().get(column).type(),
                                                                rows,
                                                                worker.scratch());
                                                for (int row = 0; row < rows; row++) {
                                                    append(values, random);
                                                }
                                                return values.build();
                                            })
                                            .toList(),
                                    rows);
                    context.countRead(rows, batch.byteSize());
                    sink.accept(batch, worker);
                };
        context.scan(seeds::nextLong, rows, () -> reader, sinks);
    }

    private void append(VectorBuilder out, SplittableRandom random) {
        DataType type = out.type();
        if (type.nullable() && random.nextInt(16) == 0) {
            out.appendNull();
            return;
        }
        switch (type.kind()) {
            case BOOL -> out.appendLong(random.nextInt(2));
            case INT8, INT16, INT32, INT64 ->
                    out.appendLong(random.nextLong() >> (Long.SIZE - type.bits()));
            case UINT8, UINT16, UINT32, UINT64 ->
                    out.appendLong(random.nextLong() >>> (Long.SIZE - type.bits()));
            case FLOAT32 -> out.appendDouble((float) (random.nextGaussian() * 1e6));
            case FLOAT64 -> out.appendDouble(random.nextGaussian() * 1e6);
            case DATE, DATE32 -> out.appendLong(random.nextInt(1 << 16));
            case DATE_TIME, IPV4 -> out.appendLong(random.nextLong() >>> Integer.SIZE);
            case DATE_TIME64 ->
                    out.appendLong(
                            random.nextLong(
                                    (1L << Integer.SIZE) * Math.powExact(10L, type.scale())));
            case ENUM8, ENUM16 ->
                    out.appendLong(type.labels().get(random.nextInt(type.labels().size())).value());
            case UUID, IPV6 -> out.appendWide(random.nextLong(), random.nextLong());
            case DECIMAL -> {
                long bound =
                        Math.powExact(10L, Math.min(type.precision(), DataType.MAX_LONG_PRECISION));
                long digits = random.nextLong(1 - bound, bound);
                if (type.precision() > DataType.MAX_LONG_PRECISION) {
                    out.appendWide(digits >> 63, digits);
                } else {
                    out.appendLong(digits);
                }
            }
            case INT128, UINT128, INT256, UINT256, DECIMAL256 -> {
                BigNumberType big = (BigNumberType) type.base();
                byte[] bits = new byte[big.width()];
                random.nextBytes(bits);
                BigInteger value = new BigInteger(bits);
                BigInteger held =
                        big.precision() == 0
                                ? value
                                : value.remainder(BigInteger.TEN.pow(big.precision()));
                out.appendBytes(big.encode(held), 0, big.width());
            }
            case STRING, FIXED_STRING -> {
                byte[] text =
                        new byte
                                [type.kind() == Kind.STRING
                                        ? random.nextInt(longestString + 1)
                                        : type.fixedLength()];
                for (int i = 0; i < text.length; i++) {
                    text[i] = (byte) random.nextInt(' ', '~' + 1);
                }
                out.appendBytes(text, 0, text.length);
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    append(out.child(i), random);
                }
                out.endRow();
            }
            case ARRAY, MAP -> {
                for (int left = random.nextInt(longestArray + 1); left > 0; left--) {
                    append(out.child(0), random);
                }
                out.endRow();
            }
            default ->
                    throw new CoppiceException(
                            ErrorCode.NOT_IMPLEMENTED,
                            "generateRandom makes no values of type " + type);
        }
    }
}
