package io.coppice.core.regex;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/// An immutable set of code points.
final class CharacterSet {
    static final int END = Character.MAX_CODE_POINT + 1;

    /// The rising code points at which the set starts, stops, starts again and so on.
    private final int[] edges;

    /// A bit for each member in ASCII.
    private final long[] ascii = new long[2];

    private CharacterSet(int[] edges) {
        this.edges = edges;
        for (int i = 0; i < edges.length && edges[i] < 0x80; i += 2) {
            for (int character = edges[i]; character < Math.min(edges[i + 1], 0x80); character++) {
                ascii[character >> 6] |= 1L << character;
            }
        }
    }

    /// From `first` to `last`, both included.
    static CharacterSet range(int first, int last) {
        return new CharacterSet(new int[] {first, last + 1});
    }

    static CharacterSet of(int character) {
        return range(character, character);
    }

    /// From pairs of first and last, such as `azAZ`.
    static CharacterSet ranges(String pairs) {
        return union(
                IntStream.range(0, pairs.length() / 2)
                        .mapToObj(i -> range(pairs.charAt(2 * i), pairs.charAt(2 * i + 1)))
                        .toList());
    }

    static CharacterSet where(IntPredicate test) {
        IntStream.Builder edges = IntStream.builder();
        boolean inside = false;
        for (int character = 0; character <= END; character++) {
            if (inside != (character < END && test.test(character))) {
                edges.add(character);
                inside = !inside;
            }
        }
        return new CharacterSet(edges.build().toArray());
    }

    static CharacterSet union(List<CharacterSet> sets) {
        LongStream.Builder ranges = LongStream.builder();
        for (CharacterSet set : sets) {
            for (int i = 0; i < set.edges.length; i += 2) {
                ranges.add((long) set.edges[i] << 32 | set.edges[i + 1]);
            }
        }
        long[] sorted = ranges.build().sorted().toArray();
        int[] edges = new int[2 * sorted.length];
        int count = 0;
        for (long range : sorted) {
            if (count > 0 && range >>> 32 <= edges[count - 1]) {
                edges[count - 1] = Math.max(edges[count - 1], (int) range);
            } else {
                edges[count++] = (int) (range >>> 32);
                edges[count++] = (int) range;
            }
        }
        return new CharacterSet(Arrays.copyOf(edges, count));
    }

    CharacterSet complement() {
        IntStream inner = Arrays.stream(edges).filter(edge -> edge != 0 && edge != END);
        return new CharacterSet(
                IntStream.concat(
                                IntStream.concat(
                                        contains(0) ? IntStream.empty() : IntStream.of(0), inner),
                                contains(END - 1) ? IntStream.empty() : IntStream.of(END))
                        .toArray());
    }

    boolean contains(int character) {
        if (character >>> 7 == 0) {
            return (ascii[character >> 6] >>> character & 1) != 0;
        }
        int found = Arrays.binarySearch(edges, character);
        return ((found >= 0 ? found + 1 : ~found) & 1) == 1;
    }

    boolean containsAllFrom(int character) {
        return edges.length > 0
                && edges[edges.length - 1] == END
                && edges[edges.length - 2] <= character;
    }

    boolean containsAnyFrom(int character) {
        return edges.length > 0 && edges[edges.length - 1] > character;
    }

    /// The only member, or -1.
    int single() {
        return edges.length == 2 && edges[1] == edges[0] + 1 ? edges[0] : -1;
    }

    int[] edges() {
        return edges;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CharacterSet set && Arrays.equals(edges, set.edges);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(edges);
    }
}
