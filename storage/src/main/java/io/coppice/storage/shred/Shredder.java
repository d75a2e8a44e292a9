package io.coppice.storage.shred;

import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.vector.ShreddedMaps;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Takes one column of a part apart: each common path gets a stream, and all else stays in a
/// **remainder**. A path is common once a sample of some stripe shows it often enough.
///
/// Many threads may [#shred] at once, while none [#admit]s.
public abstract sealed class Shredder permits DocumentShredder, MapShredder {
    /// The most streams of one column of a part.
    static final int MOST_STREAMS = 1024;

    private static final int MOST_SAMPLED = 1024;
    private static final int FEWEST_SAMPLED = 64;
    private static final int FEWEST_SEEN = 3;

    /// A path needs a value in one of this many rows. A stream costs time for every row, so only a
    /// few may be sparser.
    private static final int ROWS_A_VALUE = 16;

    private static final int ROWS_A_SPARSE_VALUE = 256;
    private static final int MOST_SPARSE_STREAMS = 32;

    /// Once half the streams are taken, so that keys which come and go leave room for those that
    /// stay.
    private static final int ROWS_A_VALUE_WHEN_CROWDED = 4;

    private final int mostStreams;
    private int sparseStreams;
    private final Map<PathKey, Integer> numbers = new HashMap<>();
    final List<DataType> types = new ArrayList<>();

    Shredder(int mostStreams) {
        this.mostStreams = Math.min(mostStreams, MOST_STREAMS);
    }

    /// Null for a type that is stored whole.
    public static @Nullable Shredder of(DataType type) {
        return type.isDocument()
                ? new DocumentShredder(
                        type.base() instanceof DocumentType limited
                                ? limited.maxPaths() + limited.typed().size()
                                : MOST_STREAMS)
                : ShreddedMaps.suits(type) ? new MapShredder(type) : null;
    }

    /// The type of a column's remainder.
    public static DataType remainderType(DataType column) {
        return column.isDocument() ? DataType.STRING.withNullable(column.nullable()) : column;
    }

    /// Which of a stripe's rows to show to [#admit]. They are scattered, since data may have a
    /// period.
    public static int[] sample(int rows) {
        int count = Math.min(rows, Math.clamp(rows / 16, FEWEST_SAMPLED, MOST_SAMPLED));
        int stretch = rows / count;
        return IntStream.range(0, count)
                .map(i -> (int) ((long) i * rows / count) + ((i * 0x9E37_79B9) >>> 8) % stretch)
                .toArray();
    }

    /// Gives streams to the paths that are common in a flat sample, and returns the new ones in the
    /// order of their numbers.
    public final List<PathKey> admit(Vector sample) {
        Map<PathKey, Integer> seen = new LinkedHashMap<>();
        for (int row = 0; row < sample.size(); row++) {
            if (!sample.isNull(row)) {
                survey(sample, row, key -> seen.merge(key, 1, Integer::sum));
            }
        }
        List<PathKey> admitted = new ArrayList<>();
        seen.entrySet().stream()
                .filter(path ->
                        path.getValue() >= FEWEST_SEEN && !numbers.containsKey(path.getKey()))
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .forEachOrdered(path -> {
                    int share =
                            numbers.size() < MOST_STREAMS / 2
                                    ? ROWS_A_VALUE
                                    : ROWS_A_VALUE_WHEN_CROWDED;
                    boolean isSparse = (long) path.getValue() * share < sample.size();
                    if (numbers.size() < mostStreams
                            && (!isSparse
                                    || (sparseStreams < MOST_SPARSE_STREAMS
                                            && (long) path.getValue() * ROWS_A_SPARSE_VALUE
                                                    >= sample.size()))) {
                        sparseStreams += isSparse ? 1 : 0;
                        types.add(add(path.getKey(), numbers.size()));
                        numbers.put(path.getKey(), numbers.size());
                        admitted.add(path.getKey());
                    }
                });
        return admitted;
    }

    public final DataType type(int stream) {
        return types.get(stream).withNullable(true);
    }

    /// Takes a flat granule apart.
    public abstract Shreds shred(Vector values);

    /// Names each value of a row that a stream could take.
    abstract void survey(Vector values, int row, Consumer<PathKey> found);

    /// Takes note of a new stream, and returns the type of its values.
    abstract DataType add(PathKey path, int stream);
}
