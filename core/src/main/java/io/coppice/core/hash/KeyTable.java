package io.coppice.core.hash;

import io.coppice.core.simd.SimdKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Numbers the distinct rows of some key columns from 0, in order of arrival.
///
/// NULL equals NULL and NaN equals NaN here, and `-0.0` differs from `0.0`. Every key becomes a few
/// `long` words: a string, an array or a tuple by its number in a table of its own. The words are
/// hashed, unless they come in order or a [DirectIndex] already knows the key.
public final class KeyTable {
    private static final int FEWEST_INDEXED_ROWS = 16;

    private final List<KeyColumn> columns = new ArrayList<>();
    private final int width;
    private final WordTable words;
    private final DirectIndex direct;
    private final List<StringNumbers> adders;
    // A lone string's number is already the key's.
    private final boolean loneString;
    private final boolean loneInteger;

    /// @param firstWord where its words start; a nullable number has one more, which is 1 for NULL
    private record KeyColumn(DataType type, int firstWord, BytesTable strings) {
        boolean isNumbered() {
            return type.lane() == Lane.BYTES
                    || type.lane() == Lane.LIST
                    || type.lane() == Lane.TUPLE;
        }

        int valueWords() {
            return type.lane() == Lane.WIDE ? 2 : 1;
        }

        boolean hasNullWord() {
            return type.nullable() && !isNumbered();
        }
    }

    public KeyTable(List<DataType> types) {
        this(types, 0);
    }

    /// @param expected how many keys it has room for at first
    public KeyTable(List<DataType> types, int expected) {
        int word = 0;
        for (DataType type : types) {
            KeyColumn column =
                    new KeyColumn(
                            type,
                            word,
                            new BytesTable(
                                    types.size() == 1 && type.lane() == Lane.BYTES ? expected : 0));
            columns.add(column);
            word += column.valueWords() + (column.hasNullWord() ? 1 : 0);
        }
        width = word;
        loneString = columns.size() == 1 && columns.getFirst().isNumbered();
        loneInteger = columns.size() == 1 && types.getFirst().lane() == Lane.LONG;
        words = new WordTable(width, loneString ? 0 : expected);
        direct = new DirectIndex(types, this::addByHash);
        adders = columns.stream().map(column -> new StringNumbers(column.strings, true)).toList();
    }

    public int size() {
        return loneString ? columns.getFirst().strings.size() : words.size();
    }

    public long byteSize() {
        long total = words.byteSize() + direct.byteSize();
        for (KeyColumn column : columns) {
            total += column.strings.byteSize();
        }
        return total;
    }

    /// Writes each row's number, adding the keys that are new.
    public void add(List<Vector> keys, int rows, int[] numbers, Scratch scratch) {
        if (rows == 0) {
            return;
        }
        if (words.isRising()) {
            if (loneInteger
                    && keys.getFirst().validity() == null
                    && words.addRising(keys.getFirst().longs(scratch), rows, numbers)) {
                return;
            }
            words.startHashing();
        }
        if (rows < FEWEST_INDEXED_ROWS || !direct.add(keys, rows, numbers, scratch)) {
            addByHash(keys, rows, numbers, scratch);
        }
    }

    private void addByHash(List<Vector> keys, int rows, int[] numbers, Scratch scratch) {
        if (loneString) {
            adders.getFirst()
                    .number(
                            asStrings(columns.getFirst(), keys.getFirst(), scratch),
                            numbers,
                            scratch);
        } else {
            words.add(encode(keys, rows, adders, scratch), rows, numbers, scratch);
        }
    }

    /// Looks keys up in a table that no longer grows, for one thread.
    public final class Finder {
        private final List<StringNumbers> finders =
                columns.stream().map(column -> new StringNumbers(column.strings, false)).toList();

        public Finder() {
            words.startHashing();
        }

        /// Writes each row's number, or -1.
        public void find(List<Vector> keys, int rows, int[] numbers, Scratch scratch) {
            if (loneString) {
                finders.getFirst()
                        .number(
                                asStrings(columns.getFirst(), keys.getFirst(), scratch),
                                numbers,
                                scratch);
            } else {
                words.find(encode(keys, rows, finders, scratch), rows, numbers, scratch);
            }
        }
    }

    /// The keys numbered `from` to `from + count`, as flat columns.
    public List<Vector> keys(int from, int count, Scratch scratch) {
        return columns.stream().map(column -> decode(column, from, count, scratch)).toList();
    }

    private static Vector asStrings(KeyColumn column, Vector vector, Scratch scratch) {
        return column.type.lane() == Lane.BYTES
                ? vector
                : RowBytes.encode(vector.flat(scratch), scratch);
    }

    private long[][] encode(
            List<Vector> keys, int rows, List<StringNumbers> numberers, Scratch scratch) {
        long[][] encoded = new long[width][];
        for (int c = 0; c < columns.size(); c++) {
            KeyColumn column = columns.get(c);
            Vector key = keys.get(c);
            int at = column.firstWord;
            switch (column.type.lane()) {
                case LONG -> encoded[at] = key.longs(scratch);
                case DOUBLE -> encoded[at] = Hashes.floatWords(key.doubles(scratch), rows, scratch);
                case WIDE -> {
                    WideVector wide = key.asWide(scratch);
                    encoded[at] = wide.high();
                    encoded[at + 1] = wide.low();
                }
                case BYTES, LIST, TUPLE -> {
                    int[] numbers = scratch.ints(rows);
                    numberers.get(c).number(asStrings(column, key, scratch), numbers, scratch);
                    encoded[at] = widened(numbers, rows, scratch);
                }
            }
            if (column.hasNullWord()) {
                encodeNulls(column, key.validity(), encoded, rows, scratch);
            }
        }
        return encoded;
    }

    private static long[] widened(int[] numbers, int rows, Scratch scratch) {
        long[] wide = scratch.longs(rows);
        for (int i = 0; i < rows; i++) {
            wide[i] = numbers[i];
        }
        return wide;
    }

    private static void encodeNulls(
            KeyColumn column,
            long @Nullable [] validity,
            long[][] encoded,
            int rows,
            Scratch scratch) {
        long[] flags = scratch.longs(rows);
        encoded[column.firstWord + column.valueWords()] = flags;
        if (validity == null) {
            Arrays.fill(flags, 0, rows, 0);
            return;
        }
        for (int i = 0; i < rows; i++) {
            flags[i] = ~validity[i >>> 6] >>> i & 1;
        }
        for (int w = column.firstWord; w < column.firstWord + column.valueWords(); w++) {
            long[] values = encoded[w];
            long[] cleared = scratch.longs(rows);
            for (int i = 0; i < rows; i++) {
                cleared[i] = values[i] & (flags[i] - 1);
            }
            encoded[w] = cleared;
        }
    }

    private Vector decode(KeyColumn column, int from, int count, Scratch scratch) {
        if (column.type.lane() == Lane.LONG) {
            long[] validity = null;
            if (column.hasNullWord()) {
                validity = scratch.longs(Bits.words(count));
                SimdKernels.current()
                        .selectRange(
                                words.words(column.firstWord + 1, from, count, scratch),
                                count,
                                0,
                                0,
                                validity);
            }
            return new LongVector(
                    words.words(column.firstWord, from, count, scratch),
                    count,
                    validity == null || Bits.count(validity, count) == count ? null : validity);
        }
        if (column.type.lane() == Lane.BYTES) {
            return decodeStrings(column, from, count, scratch);
        }
        return decodeRows(column, from, count, scratch);
    }

    private Vector decodeStrings(KeyColumn column, int from, int count, Scratch scratch) {
        int[] entries = Vectors.sequence(from, count, scratch);
        for (int i = 0; !loneString && i < count; i++) {
            entries[i] = (int) words.word(from + i, column.firstWord);
        }
        Vector strings = column.strings.entries().gather(entries, count, scratch);
        int nullEntry = column.strings.findNull();
        if (nullEntry == BytesTable.ABSENT) {
            return strings;
        }
        long[] validity = Bits.allSet(count, scratch);
        for (int i = 0; i < count; i++) {
            if (entries[i] == nullEntry) {
                Bits.clear(validity, i);
            }
        }
        return Bits.count(validity, count) == count
                ? strings
                : strings.withValidity(validity, scratch);
    }

    private Vector decodeRows(KeyColumn column, int from, int count, Scratch scratch) {
        VectorBuilder keys = new VectorBuilder(column.type, count, scratch);
        BytesVector entries = column.strings.entries();
        Lane lane = column.type.lane();
        int nullWord = column.hasNullWord() ? column.firstWord + column.valueWords() : -1;
        long nullEntry = column.isNumbered() ? column.strings.findNull() : BytesTable.ABSENT;
        for (int key = from; key < from + count; key++) {
            long word = loneString ? key : words.word(key, column.firstWord);
            if (nullWord >= 0
                    ? words.word(key, nullWord) != 0
                    : nullEntry >= 0 && word == nullEntry) {
                keys.appendNull();
                continue;
            }
            switch (lane) {
                case DOUBLE -> keys.appendDouble(Double.longBitsToDouble(word));
                case WIDE -> keys.appendWide(word, words.word(key, column.firstWord + 1));

                default -> RowBytes.decode(entries.bytes(), entries.offsets()[(int) word], keys);
            }
        }
        return keys.build();
    }
}
