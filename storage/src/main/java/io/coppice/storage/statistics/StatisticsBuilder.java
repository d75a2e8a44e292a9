package io.coppice.storage.statistics;

import static io.coppice.storage.statistics.Statistics.FIGURES;
import static io.coppice.storage.statistics.Statistics.FLAGS;
import static io.coppice.storage.statistics.Statistics.HAS_INNER;
import static io.coppice.storage.statistics.Statistics.HAS_NAN;
import static io.coppice.storage.statistics.Statistics.ISO_TIMES;
import static io.coppice.storage.statistics.Statistics.LISTS_STRINGS;
import static io.coppice.storage.statistics.Statistics.LONGEST;
import static io.coppice.storage.statistics.Statistics.MAX_CUT;
import static io.coppice.storage.statistics.Statistics.MIN_CUT;
import static io.coppice.storage.statistics.Statistics.NO_MAX;
import static io.coppice.storage.statistics.Statistics.NO_SUM;
import static io.coppice.storage.statistics.Statistics.NULLS;
import static io.coppice.storage.statistics.Statistics.SHORTEST;
import static io.coppice.storage.statistics.Statistics.SUM_HIGH;
import static io.coppice.storage.statistics.Statistics.SUM_LOW;
import static io.coppice.storage.statistics.Statistics.VALUES;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.IsoTimes;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideSum;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Builds [Statistics] a zone at a time, from a zone's rows or from the zones inside it.
public final class StatisticsBuilder {
    private static final int SHORTEST_CUT = 64;
    private static final int LONGEST_CUT = 1024;
    private static final int BYTES_PAST_COMMON_PREFIX = 32;
    private static final int WIDEST_LISTED_SPAN = 1024;
    private static final int MOST_LISTED_VALUES = 32;
    private static final int ROWS_A_LISTED_VALUE = 2;
    private static final byte[] UNKNOWN_ENTRIES = {};

    private final DataType type;
    private final DataType endType;
    private final List<VectorBuilder> figures =
            Stream.generate(() -> new VectorBuilder(DataType.INT64, 1)).limit(FIGURES).toList();
    private final VectorBuilder mins;
    private final VectorBuilder maxes;
    private final VectorBuilder entrySets = new VectorBuilder(DataType.STRING, 1);
    private final long[] zone = new long[FIGURES];

    private final List<StatisticsBuilder> streams;

    /// An inner stream has no dictionary to name its strings by, so it lists them itself.
    private final boolean listsStrings;

    public StatisticsBuilder(DataType type) {
        this(type, false);
    }

    private StatisticsBuilder(DataType type, boolean isInner) {
        this.type = type;
        listsStrings = isInner && type.lane() == Lane.BYTES;
        streams =
                type.elements().stream()
                        .map(element -> new StatisticsBuilder(element, true))
                        .toList();
        endType = Statistics.endType(type);
        mins = new VectorBuilder(endType, 1);
        maxes = new VectorBuilder(endType, 1);
    }

    /// The statistics of one zone.
    public static Statistics of(DataType type, Vector rows) {
        StatisticsBuilder builder = new StatisticsBuilder(type);
        builder.addRows(rows, Scratch.HEAP);
        return builder.build();
    }

    public Statistics build() {
        long[][] built =
                figures.stream()
                        .map(figure -> figure.build().longs(Scratch.HEAP))
                        .toArray(long[][]::new);
        return new Statistics(
                type,
                built,
                mins.build(),
                maxes.build(),
                (BytesVector) entrySets.build(),
                Statistics.hasInner(built, entrySets.size())
                        ? streams.stream().map(StatisticsBuilder::build).toList()
                        : List.of());
    }

    /// Adds all zones of another builder of the same type.
    public void addAll(StatisticsBuilder other) {
        for (int i = 0; i < FIGURES; i++) {
            figures.get(i).append(other.figures.get(i).build(), Scratch.HEAP);
        }
        mins.append(other.mins.build(), Scratch.HEAP);
        maxes.append(other.maxes.build(), Scratch.HEAP);
        entrySets.append(other.entrySets.build(), Scratch.HEAP);
        for (int i = 0; i < streams.size(); i++) {
            streams.get(i).addAll(other.streams.get(i));
        }
    }

    /// Adds one zone.
    ///
    /// @param rows flat, or strings coded by the part's dictionary
    public void addRows(Vector rows, Scratch scratch) {
        zone[NULLS] = rows.nullCount();
        zone[VALUES] = rows.size() - zone[NULLS];
        Vector values = Vectors.withoutNulls(rows, scratch);
        byte[] entries = values.size() == 0 ? EntrySet.encode(new BitSet()) : UNKNOWN_ENTRIES;
        if (values instanceof DictionaryVector coded) {
            int entryCount = coded.dictionary().size();
            long[] held = scratch.clearBits(entryCount);
            int[] codes = coded.codes();
            for (int i = 0; i < coded.size(); i++) {
                Bits.set(held, codes[i]);
            }
            entries = EntrySet.encode(BitSet.valueOf(Arrays.copyOf(held, Bits.words(entryCount))));
            values =
                    new Batch(List.of(coded.dictionary()), entryCount)
                            .filter(held, scratch)
                            .column(0);
        }
        zone[FLAGS] = type.isInteger() || type.isDecimal() ? 0 : NO_SUM;
        ListedStrings listed = null;
        if (listsStrings && values instanceof BytesVector strings) {
            listed = new ListedStrings();
            listed.addAll(strings);
            // The distinct strings have the same ends.
            values = Objects.requireNonNullElse(listed.all(), strings);
        }
        if (values.size() > 0) {
            measure(values, scratch);
        }
        if (listed != null) {
            endZone(listed);
            return;
        }
        endZone(
                values instanceof LongVector longs
                        ? fewValues(longs, scratch)
                        : type.lane() == Lane.BYTES ? entries : UNKNOWN_ENTRIES);
    }

    /// Adds one zone whose rows all hold the first row of the flat vector `value`.
    public void addRepeated(Vector value, long rows) {
        zone[value.isNull(0) ? NULLS : VALUES] = rows;
        zone[FLAGS] =
                (type.isInteger() || type.isDecimal()) && type.lane() == Lane.LONG ? 0 : NO_SUM;
        if (!value.isNull(0)) {
            measure(value, Scratch.HEAP);
        }
        if (!value.isNull(0) && (zone[FLAGS] & NO_SUM) == 0) {
            long each = zone[SUM_LOW];
            zone[SUM_HIGH] =
                    type.ordersUnsigned()
                            ? Math.unsignedMultiplyHigh(each, rows)
                            : Math.multiplyHigh(each, rows);
            zone[SUM_LOW] = each * rows;
        }
        endZone(UNKNOWN_ENTRIES);
    }

    /// The values as distances from the minimum just measured, if they are few, close together, and
    /// leave a gap in their range. Enums and status codes are like that.
    private byte[] fewValues(LongVector longs, Scratch scratch) {
        int count = longs.size();
        long min = count == 0 ? 0 : mins.build().longs(scratch)[mins.size() - 1];
        long span = count == 0 ? 0 : maxes.build().longs(scratch)[maxes.size() - 1] - min;
        if (span < 2 || span >= WIDEST_LISTED_SPAN) {
            return UNKNOWN_ENTRIES;
        }
        byte[] seen = new byte[(int) span + 1];
        long[] values = longs.values();
        for (int i = 0; i < count; i++) {
            seen[(int) (values[i] - min)] = 1;
        }
        BitSet held = new BitSet();
        for (int distance = 0; distance <= span; distance++) {
            held.set(distance, seen[distance] != 0);
        }
        int distinct = held.cardinality();
        return distinct <= Math.min(span, Math.min(MOST_LISTED_VALUES, count / ROWS_A_LISTED_VALUE))
                ? EntrySet.encode(held)
                : UNKNOWN_ENTRIES;
    }

    private void measure(Vector values, Scratch scratch) {
        int count = values.size();
        WideSum sum = new WideSum();
        switch (values) {
            case LongVector longs -> {
                mins.appendLong(Extremes.min(type, longs.values(), count));
                maxes.appendLong(Extremes.max(type, longs.values(), count));
                sum.addAll(type, longs.values(), count);
            }
            case DoubleVector doubles -> measureFloats(doubles.values(), count);
            case WideVector wide -> {
                mins.appendRow(wide, extremeRow(wide, -1));
                maxes.appendRow(wide, extremeRow(wide, 1));
                for (int i = 0; i < count; i++) {
                    zone[FLAGS] |= sum.add(wide.high()[i], wide.low()[i]) ? 0 : NO_SUM;
                }
            }
            case BytesVector strings -> {
                measureLengths(strings.offsets(), count);
                zone[FLAGS] |= IsoTimes.all(strings) ? ISO_TIMES : 0;
                appendCut(
                        strings.get(extremeString(strings, -1)),
                        strings.get(extremeString(strings, 1)));
            }
            case ListVector list -> {
                measureLengths(list.offsets(), count);
                measureInner(
                        List.of(list.elements().slice(0, list.offsets()[count], scratch)), scratch);
            }
            case TupleVector tuple -> measureInner(tuple.fields(), scratch);
            default -> {}
        }
        setSum(sum);
    }

    private void measureInner(List<Vector> values, Scratch scratch) {
        zone[FLAGS] |= HAS_INNER;
        for (int i = 0; i < streams.size(); i++) {
            streams.get(i).addRows(values.get(i).flat(scratch), scratch);
        }
    }

    private void setSum(WideSum sum) {
        if ((zone[FLAGS] & NO_SUM) == 0) {
            zone[SUM_HIGH] = sum.high();
            zone[SUM_LOW] = sum.low();
        }
    }

    private void measureFloats(double[] values, int count) {
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < count; i++) {
            if (Double.isNaN(values[i])) {
                zone[FLAGS] |= HAS_NAN;
            } else {
                min = Math.min(min, values[i]);
                max = Math.max(max, values[i]);
            }
        }
        mins.appendDouble(min);
        maxes.appendDouble(max);
    }

    private void measureLengths(int[] offsets, int count) {
        int shortest = Integer.MAX_VALUE;
        int longest = 0;
        for (int i = 0; i < count; i++) {
            shortest = Math.min(shortest, offsets[i + 1] - offsets[i]);
            longest = Math.max(longest, offsets[i + 1] - offsets[i]);
        }
        zone[SHORTEST] = shortest;
        zone[LONGEST] = longest;
    }

    private int extremeRow(WideVector values, int sign) {
        int best = 0;
        for (int i = 1; i < values.size(); i++) {
            int order = RowOrder.compare(type, values.high()[i], values.high()[best]);
            order = order != 0 ? order : Long.compareUnsigned(values.low()[i], values.low()[best]);
            best = order * sign > 0 ? i : best;
        }
        return best;
    }

    private static int extremeString(BytesVector strings, int sign) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int best = 0;
        // The first eight bytes settle most rows.
        long flip = sign > 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        long bestStart = Long.MIN_VALUE;
        for (int i = 0; i < strings.size(); i++) {
            long start =
                    Long.reverseBytes(
                                    Words.getPartial(
                                            bytes,
                                            offsets[i],
                                            Math.min(8, offsets[i + 1] - offsets[i])))
                            ^ flip;
            if (start > bestStart) {
                bestStart = start;
                best = i;
            } else if (start == bestStart
                    && sign
                                    * Arrays.compareUnsigned(
                                            bytes,
                                            offsets[i],
                                            offsets[i + 1],
                                            bytes,
                                            offsets[best],
                                            offsets[best + 1])
                            > 0) {
                best = i;
            }
        }
        return best;
    }

    /// Keeps enough of both ends to tell them, and so neighbouring zones, apart.
    private void appendCut(byte[] min, byte[] max) {
        int common = Arrays.equals(min, max) ? min.length : Arrays.mismatch(min, max);
        int cut = Math.clamp((long) common + BYTES_PAST_COMMON_PREFIX, SHORTEST_CUT, LONGEST_CUT);
        zone[FLAGS] |= min.length > cut ? MIN_CUT : 0;
        mins.appendBytes(min, 0, Math.min(min.length, cut));
        int kept = max.length;
        if (kept > cut) {
            // A cut maximum is rounded up, so it still bounds the column but is not a value of it.
            kept = cut;
            while (kept > 0 && max[kept - 1] == (byte) 0xFF) {
                kept--;
            }
            zone[FLAGS] |= kept == 0 ? MAX_CUT | NO_MAX : MAX_CUT;
            if (kept > 0) {
                max[kept - 1]++;
            }
        }
        maxes.appendBytes(max, 0, kept);
    }

    /// Adds one zone that covers the zones `from` to `to` of `inner`.
    ///
    /// @param withEntries whether those share a dictionary, and the zone is to know its entries
    public void addUnion(Statistics inner, int from, int to, boolean withEntries) {
        int lowest = -1;
        int highest = -1;
        WideSum sum = new WideSum();
        BitSet entries = withEntries ? new BitSet() : null;
        for (int i = from; i < to; i++) {
            zone[NULLS] += inner.figure(NULLS, i);
            zone[FLAGS] |= inner.figure(FLAGS, i) & (HAS_NAN | NO_MAX | NO_SUM);
            if (inner.valueCount(i) == 0) {
                continue;
            }
            zone[VALUES] += inner.valueCount(i);
            zone[FLAGS] |=
                    sum.add(inner.figure(SUM_HIGH, i), inner.figure(SUM_LOW, i)) ? 0 : NO_SUM;
            zone[SHORTEST] =
                    lowest < 0
                            ? inner.figure(SHORTEST, i)
                            : Math.min(zone[SHORTEST], inner.figure(SHORTEST, i));
            zone[LONGEST] = Math.max(zone[LONGEST], inner.figure(LONGEST, i));
            lowest =
                    lowest < 0 || RowOrder.compare(endType, inner.mins, i, inner.mins, lowest) < 0
                            ? i
                            : lowest;
            highest =
                    highest < 0
                                    || RowOrder.compare(
                                                    endType, inner.maxes, i, inner.maxes, highest)
                                            > 0
                            ? i
                            : highest;
            BitSet held = entries == null ? null : inner.entries(i);
            if (held == null) {
                entries = null;
            } else {
                requireNonNull(entries).or(held);
            }
        }
        if (lowest >= 0) {
            mins.appendRow(inner.mins, lowest);
            maxes.appendRow(inner.maxes, highest);
            zone[FLAGS] |=
                    (inner.figure(FLAGS, lowest) & MIN_CUT)
                            | (inner.figure(FLAGS, highest) & MAX_CUT);
            zone[FLAGS] |= holdOneFormOfTimes(inner, from, to, lowest) ? ISO_TIMES : 0;
        }
        setSum(sum);
        if (!inner.inner.isEmpty() && allHave(HAS_INNER, inner, from, to)) {
            zone[FLAGS] |= HAS_INNER;
            for (int i = 0; i < streams.size(); i++) {
                streams.get(i).addUnion(inner.inner.get(i), from, to, false);
            }
        }
        if (listsStrings && allHave(LISTS_STRINGS, inner, from, to)) {
            ListedStrings listed = new ListedStrings();
            for (int i = from; i < to; i++) {
                listed.addAll(ListedStrings.decode(inner.entrySets, i));
            }
            endZone(listed);
        } else {
            endZone(
                    entries == null || type.lane() != Lane.BYTES
                            ? UNKNOWN_ENTRIES
                            : EntrySet.encode(entries));
        }
    }

    private static boolean holdOneFormOfTimes(Statistics zones, int from, int to, int sample) {
        return allHave(ISO_TIMES, zones, from, to)
                && IntStream.range(from, to)
                        .allMatch(i ->
                                zones.valueCount(i) == 0
                                        || IsoTimes.sameForm((BytesVector) zones.mins, sample, i));
    }

    /// Whether all of these zones that have values have a flag.
    private static boolean allHave(long flag, Statistics zones, int from, int to) {
        return IntStream.range(from, to)
                .allMatch(i -> zones.valueCount(i) == 0 || zones.has(flag, i));
    }

    private void endZone(ListedStrings listed) {
        byte[] entries = listed.encode();
        zone[FLAGS] |= entries.length > 0 ? LISTS_STRINGS : 0;
        endZone(entries);
    }

    private void endZone(byte[] entries) {
        if ((zone[FLAGS] & HAS_INNER) == 0) {
            streams.forEach(stream -> stream.endZone(UNKNOWN_ENTRIES));
        }
        if (mins.size() == entrySets.size()) {
            mins.appendDefault();
            maxes.appendDefault();
        }
        entrySets.appendBytes(entries, 0, entries.length);
        for (int i = 0; i < FIGURES; i++) {
            figures.get(i).appendLong(zone[i]);
        }
        Arrays.fill(zone, 0);
    }
}
