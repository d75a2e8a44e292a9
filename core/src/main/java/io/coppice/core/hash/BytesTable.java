package io.coppice.core.hash;

import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Numbers distinct strings from 0, in order of arrival. Many threads may [#find] while none adds.
public final class BytesTable {
    public static final int ABSENT = -1;

    private long[] slots;
    private int shift;
    private byte[] bytes = new byte[64];
    private int[] offsets;
    private int size;
    private int nullEntry = ABSENT;

    public BytesTable() {
        this(0);
    }

    /// @param expected how many strings it has room for at first
    BytesTable(int expected) {
        slots = new long[Integer.highestOneBit(Math.max(4, expected)) * 4];
        shift = Long.numberOfLeadingZeros(slots.length - 1L);
        offsets = new int[Math.max(16, expected + 1)];
    }

    public int size() {
        return size;
    }

    public int add(byte[] source, int from, int length) {
        return add(Hashes.of(source, from, length), source, from, length);
    }

    /// Adds strings without NULLs, and writes their numbers.
    void addAll(BytesVector strings, int[] numbers, Scratch scratch) {
        number(strings, true, numbers, scratch);
    }

    /// Writes each string's number, or [#ABSENT]. It takes no notice of NULLs.
    public void findAll(BytesVector strings, int[] numbers, Scratch scratch) {
        number(strings.withValidity(null, scratch), false, numbers, scratch);
    }

    private void number(BytesVector strings, boolean adds, int[] numbers, Scratch scratch) {
        byte[] source = strings.bytes();
        int[] starts = strings.offsets();
        long[] hashes = Hashes.of(strings, scratch);
        int[] rows = scratch.ints(Slots.STRETCH);
        int[] guesses = scratch.ints(Slots.STRETCH);
        long[] differences = scratch.longs(Slots.STRETCH);
        for (int from = 0; from < strings.size(); from += Slots.STRETCH) {
            int to = Math.min(strings.size(), from + Slots.STRETCH);
            Slots.guess(slots, shift, hashes, from, to, numbers);
            int count = 0;
            for (int row = from; row < to; row++) {
                rows[count] = row;
                guesses[count] = numbers[row];
                count += ~numbers[row] >>> 31;
            }
            int mark = scratch.mark();
            Arrays.fill(differences, 0, count, 0);
            RowEquality.compare(strings, rows, entries(), guesses, count, differences, scratch);
            scratch.release(mark);
            for (int i = 0; i < count; i++) {
                numbers[rows[i]] = differences[i] == 0 ? guesses[i] : ABSENT;
            }
            for (int row = from; row < to; row++) {
                if (numbers[row] == ABSENT) {
                    int length = starts[row + 1] - starts[row];
                    numbers[row] =
                            adds
                                    ? add(hashes[row], source, starts[row], length)
                                    : (int) slots[locate(hashes[row], source, starts[row], length)]
                                            - 1;
                }
            }
        }
    }

    private int add(long hash, byte[] source, int from, int length) {
        int slot = locate(hash, source, from, length);
        if (slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        slots[slot] = hash >>> 32 << 32 | (size + 1);
        int entry = append(source, from, length);
        if (size * 2 > slots.length) {
            slots = Slots.doubled(slots, --shift);
        }
        return entry;
    }

    /// The number of NULL, which is an entry of its own.
    public int addNull() {
        if (nullEntry == ABSENT) {
            nullEntry = append(bytes, 0, 0);
        }
        return nullEntry;
    }

    /// The string's number, or [#ABSENT].
    public int find(byte[] source, int from, int length) {
        return (int) slots[locate(Hashes.of(source, from, length), source, from, length)] - 1;
    }

    public int findNull() {
        return nullEntry;
    }

    /// All entries so far, NULL's as an empty string. Later additions leave the vector intact.
    public BytesVector entries() {
        return new BytesVector(bytes, offsets, size);
    }

    public long byteSize() {
        return 8L * slots.length + bytes.length + 4L * offsets.length;
    }

    private int locate(long hash, byte[] source, int from, int length) {
        for (int slot = (int) (hash >>> shift); ; slot = (slot + 1) & (slots.length - 1)) {
            long held = slots[slot];
            if (held == 0
                    || ((held ^ hash) >>> 32 == 0
                            && matches((int) held - 1, source, from, length))) {
                return slot;
            }
        }
    }

    private boolean matches(int entry, byte[] source, int from, int length) {
        int start = offsets[entry];
        if (offsets[entry + 1] - start != length) {
            return false;
        }
        return length <= 8
                ? Words.getPartial(bytes, start, length) == Words.getPartial(source, from, length)
                : Arrays.equals(bytes, start, start + length, source, from, from + length);
    }

    private int append(byte[] source, int from, int length) {
        int end = offsets[size];
        if (length > bytes.length - end) {
            int needed = BytesVector.checkedLength((long) end + length);
            bytes = Arrays.copyOf(bytes, Math.clamp(2L * needed, needed, BytesVector.MAX_BYTES));
        }
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, offsets.length * 2);
        }
        System.arraycopy(source, from, bytes, end, length);
        offsets[size + 1] = end + length;
        return size++;
    }
}
