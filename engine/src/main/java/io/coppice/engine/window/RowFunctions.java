package io.coppice.engine.window;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Blend;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.plan.WindowCall;
import java.util.List;

/// The window functions that rank a row, or take a value from another row.
final class RowFunctions {
    private RowFunctions() {}

    static Vector rank(WindowCall.Ranking ranking, WindowRows rows) {
        return switch (ranking) {
            case ROW_NUMBER -> rowNumbers(rows);
            case RANK -> ranks(rows);
            case DENSE_RANK -> denseRanks(rows);
            case PERCENT_RANK, CUME_DIST -> shares(rows, ranking == WindowCall.Ranking.CUME_DIST);
        };
    }

    private static Vector rowNumbers(WindowRows rows) {
        long[] places = rows.places();
        long[] numbers = rows.scratch.longs(rows.count);
        for (int row = 0; row < rows.count; row++) {
            numbers[row] = places[row] + 1;
        }
        return new LongVector(numbers, rows.count);
    }

    private static Vector ranks(WindowRows rows) {
        long[] places = rows.places();
        WindowRows.Runs peers = rows.peers();
        long[] ranks = rows.scratch.longs(rows.count);
        for (int row = 0; row < rows.count; row++) {
            ranks[row] = places[peers.start(row)] + 1;
        }
        return new LongVector(ranks, rows.count);
    }

    private static Vector denseRanks(WindowRows rows) {
        int[] peers = rows.peers().numbers();
        long first = rows.omittedPeers() + 1;
        long[] ranks = rows.scratch.longs(rows.count);
        for (int row = 0; row < rows.count; row++) {
            ranks[row] = first + peers[row] - peers[rows.partitions.start(row)];
        }
        return new LongVector(ranks, rows.count);
    }

    /// The share of a partition's rows up to the last peer, or of its other rows before the first.
    private static Vector shares(WindowRows rows, boolean withPeers) {
        long[] places = rows.places();
        WindowRows.Runs peers = rows.peers();
        double[] shares = rows.scratch.doubles(rows.count);
        for (int row = 0; row < rows.count; row++) {
            long last = places[rows.partitions.end(row) - 1];
            shares[row] =
                    withPeers
                            ? (double) (places[peers.end(row) - 1] + 1) / (double) (last + 1)
                            : (double) places[peers.start(row)] / (double) Math.max(1, last);
        }
        return new DoubleVector(shares, rows.count);
    }

    /// The first buckets hold one row more than the others.
    static Vector tile(long constant, WindowCall call, WindowRows rows) {
        Vector given =
                call.arguments().isEmpty()
                        ? null
                        : rows.column(call.arguments().getFirst()).flat(rows.scratch);
        long[] validity = given == null ? null : rows.scratch.clearBits(rows.count);
        long[] places = rows.places();
        long[] tiles = rows.scratch.longs(rows.count);
        for (int partition = 0; partition < rows.partitions.count(); partition++) {
            int end = rows.partitions.starts()[partition + 1];
            int first = rows.partitions.starts()[partition];
            long buckets = constant;
            if (given != null && validity != null) {
                // The count is that of the first row which has one.
                while (first < end && given.isNull(first)) {
                    tiles[first++] = 0;
                }
                buckets =
                        first == end ? 1 : positive(((LongVector) given).values()[first], "ntile");
                for (int row = first; row < end; row++) {
                    Bits.set(validity, row);
                }
            }
            int skipped = first - rows.partitions.starts()[partition];
            long small = (places[end - 1] + 1) / buckets;
            long larger = (places[end - 1] + 1) % buckets;
            for (int row = first; row < end; row++) {
                long place = places[row] - skipped;
                tiles[row] =
                        1
                                + (place < larger * (small + 1)
                                        ? place / (small + 1)
                                        : (place - larger) / small);
            }
        }
        return new LongVector(tiles, rows.count).withValidity(validity, rows.scratch);
    }

    private static long positive(long number, String function) {
        if (number <= 0) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "The number for " + function + " must be at least 1");
        }
        return number;
    }

    static Vector pick(WindowCall.Pick pick, WindowCall call, WindowRows rows) {
        int count = rows.count;
        Scratch scratch = rows.scratch;
        long[] counted = rows.counted(call, List.of());
        int[] candidates = scratch.ints(count);
        // How many counted rows lie before each row, which makes any step a lookup.
        int[] before = scratch.ints(count + 1);
        before[0] = 0;
        for (int row = 0; row < count; row++) {
            candidates[before[row]] = row;
            before[row + 1] = before[row] + (Bits.get(counted, row) ? 1 : 0);
        }
        WindowRows.Stretch[] frame =
                rows.stretches(call.frame()).toArray(WindowRows.Stretch[]::new);
        Vector own =
                call.arguments().size() == 3
                        ? rows.column(call.arguments().get(1)).flat(scratch)
                        : null;
        long[] ownSteps = own == null ? null : own.longs(scratch);
        long[] asked =
                own == null || own.validity() == null
                        ? Bits.allSet(count, scratch)
                        : own.validity();
        boolean backwards = pick.anchor() == WindowCall.Anchor.FRAME_END;
        int[] sources = Vectors.zeros(count, scratch);
        long[] found = scratch.clearBits(count);
        for (int row = 0; row < count; row++) {
            long steps = ownSteps == null ? pick.steps() : ownSteps[row];
            if (ownSteps != null && !Bits.get(asked, row)) {
                continue;
            }
            if (ownSteps != null && pick.anchor() == WindowCall.Anchor.FRAME_START) {
                long _ = positive(steps + 1, "nth_value");
            }
            for (int i = 0; i < frame.length; i++) {
                WindowRows.Stretch stretch = frame[backwards ? frame.length - 1 - i : i];
                int start = stretch.starts()[row];
                int end = stretch.ends()[row];
                long place =
                        steps
                                + switch (pick.anchor()) {
                                    case FRAME_START -> before[start];
                                    case FRAME_END -> before[end] - 1;
                                    case THIS_ROW -> steps > 0 ? before[row + 1] - 1 : before[row];
                                };
                int source =
                        pick.anchor() == WindowCall.Anchor.THIS_ROW && steps == 0
                                ? row
                                : place >= 0 && place < before[count]
                                        ? candidates[(int) place]
                                        : -1;
                if (source >= start && source < end) {
                    sources[row] = source;
                    Bits.set(found, row);
                    break;
                }
                if (pick.anchor() != WindowCall.Anchor.THIS_ROW) {
                    steps += backwards ? before[end] - before[start] : before[start] - before[end];
                }
            }
        }
        long[] absent = Bits.not(found, count, scratch);
        Bits.and(absent, asked, count);
        Blend result = new Blend(call.target().type(), count, scratch);
        result.add(rows.column(call.arguments().getFirst()).gather(sources, count, scratch), found);
        result.add(rows.column(call.arguments().getLast()), absent);
        if (own != null) {
            result.add(
                    Vectors.defaults(call.target().type(), count, scratch),
                    Bits.not(asked, count, scratch));
        }
        return result.build();
    }
}
