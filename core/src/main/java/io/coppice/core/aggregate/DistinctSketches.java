package io.coppice.core.aggregate;

import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/// `uniq` and `uniqCombined`: a group's set of hashes until it outgrows a limit, and a HyperLogLog
/// of them from then on, with a standard error of 0.4%.
///
/// Either form depends only on which values were seen, so the order of rows, threads and merges
/// never shows.
final class DistinctSketches implements Accumulator {
    private static final int INDEX_BITS = 16;
    private static final int REGISTERS = 1 << INDEX_BITS;
    private static final int HIGHEST_RANK = Long.SIZE - INDEX_BITS + 1;
    // Hashes are stable and so can be aimed at; their slots cannot.
    private static final long SCATTER = new SplittableRandom().nextLong() | 1;
    private static final long[] NO_HASHES = {};
    private static final byte[] NO_REGISTERS = {};

    private final List<DataType> types;
    private final int limit;
    // Open addressing, with 0 for a free slot.
    private long[][] sets = {};
    private int[] sizes = {};
    private byte[][] registers = {};
    private long heldBytes;

    private DistinctSketches(List<DataType> types, int limit) {
        this.types = types;
        this.limit = limit;
    }

    /// @param limit the most values that are counted exactly
    static Recipe of(AggregateCallSite call, int limit) {
        return new Recipe(
                DataType.UINT64,
                Summary.Need.ROWS_THEMSELVES,
                false,
                () -> new DistinctSketches(call.arguments(), limit));
    }

    @Override
    public void grow(int groups) {
        int before = sizes.length;
        if (groups > before) {
            int capacity = States.capacity(before, groups);
            sizes = Arrays.copyOf(sizes, capacity);
            sets = Arrays.copyOf(sets, capacity);
            registers = Arrays.copyOf(registers, capacity);
            Arrays.fill(sets, before, capacity, NO_HASHES);
            Arrays.fill(registers, before, capacity, NO_REGISTERS);
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        long[] hashes = StableHashes.of(types, arguments, rows, scratch);
        for (int i = 0; i < rows; i++) {
            add(groups[i], hashes[i] == 0 ? 1 : hashes[i]);
        }
    }

    private void add(int group, long hash) {
        if (registers[group].length > 0) {
            note(registers[group], hash);
            return;
        }
        if (sizes[group] * 4 >= sets[group].length * 3) {
            enlarge(group);
        }
        if (insert(sets[group], hash) && ++sizes[group] > limit) {
            densify(group);
        }
    }

    private static boolean insert(long[] set, long hash) {
        int mask = set.length - 1;
        int slot = (int) ((hash * SCATTER) >>> 40) & mask;
        for (; set[slot] != 0; slot = (slot + 1) & mask) {
            if (set[slot] == hash) {
                return false;
            }
        }
        set[slot] = hash;
        return true;
    }

    private void enlarge(int group) {
        long[] larger = new long[Math.max(4, 2 * sets[group].length)];
        for (long hash : sets[group]) {
            if (hash != 0) {
                insert(larger, hash);
            }
        }
        heldBytes += 8L * (larger.length - sets[group].length);
        sets[group] = larger;
    }

    private static void note(byte[] ranks, long hash) {
        int index = (int) (hash >>> -INDEX_BITS);
        int rank = Long.numberOfLeadingZeros(hash << INDEX_BITS | 1L << (INDEX_BITS - 1)) + 1;
        if (rank > ranks[index]) {
            ranks[index] = (byte) rank;
        }
    }

    private void densify(int group) {
        registers[group] = new byte[REGISTERS];
        addAll(group, sets[group]);
        heldBytes += REGISTERS - 8L * sets[group].length;
        sets[group] = NO_HASHES;
        sizes[group] = 0;
    }

    private void addAll(int group, long[] set) {
        for (long hash : set) {
            if (hash != 0) {
                add(group, hash);
            }
        }
    }

    private void addRegisters(int group, byte[] others, int from) {
        if (registers[group].length == 0) {
            densify(group);
        }
        byte[] ranks = registers[group];
        for (int i = 0; i < REGISTERS; i++) {
            ranks[i] = (byte) Math.max(ranks[i], others[from + i]);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        DistinctSketches sketches = (DistinctSketches) other;
        for (int i = 0; i < count; i++) {
            addAll(targets[i], sketches.sets[i]);
            if (sketches.registers[i].length > 0) {
                addRegisters(targets[i], sketches.registers[i], 0);
            }
        }
    }

    /// The sorted hashes, 8 bytes each, and the registers. One of the two is empty.
    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.STRING, DataType.STRING);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        VectorBuilder hashes = new VectorBuilder(DataType.STRING, count, scratch);
        VectorBuilder ranks = new VectorBuilder(DataType.STRING, count, scratch);
        for (int group = from; group < from + count; group++) {
            long[] sorted = sets[group].clone();
            Arrays.sort(sorted);
            ByteBuffer packed =
                    ByteBuffer.allocate(Long.BYTES * sizes[group]).order(ByteOrder.LITTLE_ENDIAN);
            for (long hash : sorted) {
                if (hash != 0) {
                    packed.putLong(hash);
                }
            }
            hashes.appendBytes(packed.array(), 0, packed.capacity());
            ranks.appendBytes(registers[group], 0, registers[group].length);
        }
        return List.of(hashes.build(), ranks.build());
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        BytesVector hashes = states.getFirst().asBytes(scratch);
        BytesVector ranks = states.getLast().asBytes(scratch);
        for (int row = 0; row < rows; row++) {
            if (hashes.length(row) % Long.BYTES != 0 || !areRegisters(ranks, row)) {
                throw StateCodec.malformed("they hold neither hashes nor registers");
            }
            for (int at = hashes.offsets()[row]; at < hashes.offsets()[row + 1]; at += Long.BYTES) {
                long hash = Words.getLong(hashes.bytes(), at);
                add(groups[row], hash == 0 ? 1 : hash);
            }
            if (ranks.length(row) > 0) {
                addRegisters(groups[row], ranks.bytes(), ranks.offsets()[row]);
            }
        }
    }

    private static boolean areRegisters(BytesVector ranks, int row) {
        byte[] bytes = ranks.bytes();
        int highest = 0;
        for (int at = ranks.offsets()[row]; at < ranks.offsets()[row + 1]; at++) {
            highest = Math.max(highest, bytes[at] & 0xFF);
        }
        return ranks.length(row) == 0
                || (ranks.length(row) == REGISTERS && highest <= HIGHEST_RANK);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        long[] counts = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            byte[] ranks = registers[from + i];
            counts[i] =
                    ranks.length == 0
                            ? sizes[from + i]
                            : Math.max(limit + 1, Math.round(estimate(ranks)));
        }
        return new LongVector(counts, count);
    }

    /// The harmonic mean, with Ertl's series in place of the empty registers, which needs no table
    /// of biases.
    private static double estimate(byte[] ranks) {
        int[] histogram = new int[HIGHEST_RANK + 1];
        for (byte rank : ranks) {
            histogram[rank]++;
        }
        double sum = 0;
        for (int rank = HIGHEST_RANK; rank > 0; rank--) {
            sum = (sum + histogram[rank]) / 2;
        }
        double power = (double) histogram[0] / REGISTERS;
        double series = power;
        for (int k = 0; k < Long.SIZE; k++) {
            power *= power;
            series += Math.scalb(power, k);
        }
        return (double) REGISTERS * REGISTERS / (2 * Math.log(2) * (sum + REGISTERS * series));
    }

    @Override
    public long byteSize() {
        return 28L * sizes.length + heldBytes;
    }
}
