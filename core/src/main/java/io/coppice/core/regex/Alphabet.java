package io.coppice.core.regex;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/// Sorts all characters into classes that a program cannot tell apart, so that a [LazyDfa] needs
/// one column for each class.
final class Alphabet {
    /// Characters of one or two bytes are looked up, and the others are searched for.
    private static final int LOOKED_UP = 0x800;

    private final int[] starts;
    private final int[] classOfRange;
    private final int[] classOfSmall = new int[LOOKED_UP];
    private final int size;

    Alphabet(Program program) {
        Set<CharacterSet> sets = new HashSet<>(List.of(CharacterSet.of('\n'), NamedSets.perl('w')));
        IntStream.range(0, program.size()).forEach(i -> sets.add(program.get(i).characters()));
        starts =
                IntStream.concat(
                                IntStream.of(0, CharacterSet.END),
                                sets.stream().flatMapToInt(set -> Arrays.stream(set.edges())))
                        .sorted()
                        .distinct()
                        .toArray();
        classOfRange = new int[starts.length];
        int made = 1;
        for (CharacterSet set : sets) {
            // A set and its complement split the classes alike.
            int[] edges = (set.contains(0) ? set.complement() : set).edges();
            Map<Integer, Integer> split = new HashMap<>();
            int base = made;
            for (int i = 0; i < edges.length; i += 2) {
                for (int range = Arrays.binarySearch(starts, edges[i]);
                        starts[range] < edges[i + 1];
                        range++) {
                    classOfRange[range] = base + numberOf(classOfRange[range], split);
                }
            }
            made += split.size();
        }
        Map<Integer, Integer> dense = new HashMap<>();
        Arrays.setAll(classOfRange, range -> numberOf(classOfRange[range], dense));
        size = dense.size();
        Arrays.setAll(classOfSmall, this::search);
    }

    private static int numberOf(int key, Map<Integer, Integer> numbers) {
        Integer known = numbers.putIfAbsent(key, numbers.size());
        return known == null ? numbers.size() - 1 : known;
    }

    int size() {
        return size;
    }

    int classOf(int character) {
        return character < LOOKED_UP ? classOfSmall[character] : search(character);
    }

    private int search(int character) {
        int found = Arrays.binarySearch(starts, character);
        return classOfRange[found >= 0 ? found : ~found - 1];
    }
}
