package io.coppice.core.aggregate;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import java.util.List;

/// 64-bit hashes of rows for [DistinctSketches]. Stored states hold them, so they never change.
public final class StableHashes {
    private static final Hasher64 BYTES = Hashing.komihash5_0();

    private StableHashes() {}

    public static long[] of(List<DataType> types, Vector[] columns, int rows, Scratch scratch) {
        long[] hashes = scratch.longs(rows);
        Arrays.fill(hashes, 0, rows, 0);
        for (int c = 0; c < columns.length; c++) {
            long[] words = words(types.get(c), columns[c], rows, scratch);
            for (int i = 0; i < rows; i++) {
                hashes[i] = mix(hashes[i] + words[i]);
            }
        }
        return hashes;
    }

    /// One to one, so that two numbers never collide.
    public static long mix(long value) {
        long mixed = value + 0x9E37_79B9_7F4A_7C15L;
        mixed = (mixed ^ mixed >>> 30) * 0xBF58_476D_1CE4_E5B9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94D0_49BB_1331_11EBL;
        return mixed ^ mixed >>> 31;
    }

    private static long[] words(DataType type, Vector column, int rows, Scratch scratch) {
        if (type.lane() == Lane.LONG) {
            return column.longs(scratch);
        }
        long[] words = scratch.longs(rows);
        if (column instanceof DictionaryVector coded && coded.dictionary().size() < rows) {
            long[] entries = words(type, coded.dictionary(), coded.dictionary().size(), scratch);
            for (int i = 0; i < rows; i++) {
                words[i] = entries[coded.codes()[i]];
            }
        } else if (type.lane() == Lane.DOUBLE) {
            double[] values = column.doubles(scratch);
            for (int i = 0; i < rows; i++) {
                words[i] = Double.doubleToLongBits(values[i]);
            }
        } else if (type.lane() == Lane.WIDE) {
            WideVector wide = column.asWide(scratch);
            for (int i = 0; i < rows; i++) {
                words[i] = mix(wide.high()[i]) + wide.low()[i];
            }
        } else {
            BytesVector strings =
                    type.lane() == Lane.BYTES
                            ? column.asBytes(scratch)
                            : StateCodec.encode(List.of(type), List.of(column), rows, scratch);
            byte[] bytes = strings.bytes();
            for (int i = 0; i < rows; i++) {
                words[i] = BYTES.hashBytesToLong(bytes, strings.offsets()[i], strings.length(i));
            }
        }
        return words;
    }
}
