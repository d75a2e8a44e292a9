package io.coppice.storage.statistics;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.storage.encoding.Block;
import io.coppice.storage.encoding.BlockEncoder;
import io.coppice.storage.encoding.IntegerEncoder;
import io.coppice.storage.encoding.Integers;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One column's statistics over a row of zones, held by column themselves.
///
/// They are stored as: the zones (count), then the flags, value counts, NULL counts, shortest and
/// longest lengths, and the high and low halves of the sums, each as a run; then the minimums and
/// maximums (unless the column is an array or a tuple) and the entry sets, each as a block.
///
/// An array's elements and each field of a tuple are **inner streams**, with statistics of their
/// own over the same zones. So a map's keys are the first field of its elements. They follow in
/// order, if any zone has the flag `HAS_INNER`, which none has in the parts of format 2.
public final class Statistics {
    static final long HAS_NAN = 1;
    static final long MIN_CUT = 2;
    static final long MAX_CUT = 4;
    static final long NO_MAX = 8;
    static final long NO_SUM = 16;
    static final long HAS_INNER = 32;

    /// The entry set is [ListedStrings].
    static final long LISTS_STRINGS = 64;

    /// All strings are [IsoTimes] of one form.
    static final long ISO_TIMES = 128;

    static final int FLAGS = 0;
    static final int VALUES = 1;
    static final int NULLS = 2;
    static final int SHORTEST = 3;
    static final int LONGEST = 4;
    static final int SUM_HIGH = 5;
    static final int SUM_LOW = 6;
    static final int FIGURES = 7;

    private final DataType type;
    private final long[][] figures;
    final Vector mins;
    final Vector maxes;
    final BytesVector entrySets;

    /// One for each of the type's elements, or none if no zone has them.
    final List<Statistics> inner;

    Statistics(
            DataType type,
            long[][] figures,
            Vector mins,
            Vector maxes,
            BytesVector entrySets,
            List<Statistics> inner) {
        this.inner = inner;
        this.type = type;
        this.figures = figures;
        this.mins = mins;
        this.maxes = maxes;
        this.entrySets = entrySets;
    }

    /// The type of the minimums and maximums. Arrays and tuples have none, and hold zeros instead.
    static DataType endType(DataType type) {
        return hasEnds(type) ? type.bare() : DataType.UINT8;
    }

    static boolean hasEnds(DataType type) {
        return type.lane() != Lane.LIST && type.lane() != Lane.TUPLE;
    }

    public static Statistics read(DataType type, ByteSource source) {
        int zones = source.readSize();
        long[][] figures = new long[FIGURES][];
        for (int i = 0; i < FIGURES; i++) {
            figures[i] = Integers.parse(source, zones).longs(Scratch.HEAP);
        }
        Vector mins =
                hasEnds(type)
                        ? Block.readWhole(type.bare(), zones, source, Scratch.HEAP)
                        : LongVector.of(new long[zones]);
        Vector maxes =
                hasEnds(type) ? Block.readWhole(type.bare(), zones, source, Scratch.HEAP) : mins;
        return new Statistics(
                type,
                figures,
                mins,
                maxes,
                (BytesVector) Block.readWhole(DataType.STRING, zones, source, Scratch.HEAP),
                hasInner(figures, zones)
                        ? type.elements().stream().map(element -> read(element, source)).toList()
                        : List.of());
    }

    static boolean hasInner(long[][] figures, int zones) {
        return Arrays.stream(figures[FLAGS], 0, zones).anyMatch(flags -> (flags & HAS_INNER) != 0);
    }

    public void write(ByteSink sink) {
        sink.writeCount(zones());
        for (long[] figure : figures) {
            IntegerEncoder.write(figure, zones(), sink, Scratch.HEAP);
        }
        if (hasEnds(type)) {
            BlockEncoder.writeWhole(type.bare(), mins, sink, Scratch.HEAP);
            BlockEncoder.writeWhole(type.bare(), maxes, sink, Scratch.HEAP);
        }
        BlockEncoder.writeWhole(DataType.STRING, entrySets, sink, Scratch.HEAP);
        inner.forEach(stream -> stream.write(sink));
    }

    public DataType type() {
        return type;
    }

    public int zones() {
        return mins.size();
    }

    long figure(int which, int zone) {
        return figures[which][zone];
    }

    boolean has(long flag, int zone) {
        return (figures[FLAGS][zone] & flag) != 0;
    }

    public long rows(int zone) {
        return figures[VALUES][zone] + figures[NULLS][zone];
    }

    /// The zone's rows that are not NULL.
    public long valueCount(int zone) {
        return figures[VALUES][zone];
    }

    /// The codes of the dictionary entries that the zone holds, if all its strings are coded. In
    /// the long lane, its values' distances from the minimum, if they are listed.
    public @Nullable BitSet entries(int zone) {
        return has(LISTS_STRINGS, zone) ? null : EntrySet.decode(entrySets, zone);
    }

    public boolean listsEntries(int zone) {
        return entrySets.length(zone) > 0;
    }

    public Bounds bounds(int zone) {
        Range range = valueCount(zone) == 0 ? Range.NONE : range(zone);
        BitSet distances = range instanceof Range.Longs ? entries(zone) : null;
        Vector values =
                distances != null && range instanceof Range.Longs longs
                        ? LongVector.of(
                                distances.stream()
                                        .mapToLong(distance -> longs.min() + distance)
                                        .toArray())
                        : has(LISTS_STRINGS, zone) ? ListedStrings.decode(entrySets, zone) : null;
        return new Bounds(figures[NULLS][zone] > 0, range, values, null);
    }

    private Range range(int zone) {
        int shortest = (int) figures[SHORTEST][zone];
        int longest = (int) figures[LONGEST][zone];
        return switch (type.lane()) {
            case LONG ->
                    new Range.Longs(
                            ((LongVector) mins).values()[zone],
                            ((LongVector) maxes).values()[zone]);
            case DOUBLE ->
                    new Range.Doubles(
                            ((DoubleVector) mins).values()[zone],
                            ((DoubleVector) maxes).values()[zone],
                            has(HAS_NAN, zone));
            case WIDE -> {
                WideVector min = (WideVector) mins;
                WideVector max = (WideVector) maxes;
                yield new Range.Wides(
                        min.high()[zone], min.low()[zone], max.high()[zone], max.low()[zone]);
            }
            case BYTES ->
                    new Range.Bytes(
                            ((BytesVector) mins).get(zone),
                            has(NO_MAX, zone) ? null : ((BytesVector) maxes).get(zone),
                            shortest,
                            longest,
                            has(ISO_TIMES, zone));
            case LIST ->
                    new Range.Lists(
                            shortest,
                            longest,
                            has(HAS_INNER, zone) ? inner.getFirst().bounds(zone) : null);
            case TUPLE ->
                    has(HAS_INNER, zone)
                            ? new Range.Tuples(
                                    inner.stream().map(field -> field.bounds(zone)).toList())
                            : Range.ANY;
        };
    }

    /// The zone's lower or upper bound as a vector of one row, if it has one. A long string's is
    /// cut.
    public @Nullable Vector end(int zone, boolean upper) {
        if (valueCount(zone) == 0 || !hasEnds(type) || (upper && has(NO_MAX, zone))) {
            return null;
        }
        if (mins instanceof DoubleVector lows
                && lows.values()[zone] > ((DoubleVector) maxes).values()[zone]) {
            return DoubleVector.of(Double.NaN);
        }
        return (upper ? maxes : mins).slice(zone, 1, Scratch.HEAP);
    }

    /// What an aggregate needs of a zone that has values, if it is known exactly.
    public @Nullable Summary summary(int zone, Summary.Need need) {
        return switch (need) {
            case COUNT -> new Summary(valueCount(zone), null, 0, 0);
            case MIN, MAX -> {
                boolean upper = need == Summary.Need.MAX;
                Vector end = has(upper ? MAX_CUT : MIN_CUT, zone) ? null : end(zone, upper);
                yield end == null ? null : new Summary(valueCount(zone), end, 0, 0);
            }
            case SUM ->
                    has(NO_SUM, zone)
                            ? null
                            : new Summary(
                                    valueCount(zone),
                                    null,
                                    figures[SUM_HIGH][zone],
                                    figures[SUM_LOW][zone]);
            case ROWS_THEMSELVES -> null;
        };
    }
}
