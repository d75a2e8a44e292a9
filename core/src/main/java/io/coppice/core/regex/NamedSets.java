package io.coppice.core.regex;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The sets that a pattern can name, and the cases of letters, from the JDK's Unicode tables.
final class NamedSets {
    private static final Map<String, String> POSIX =
            Map.ofEntries(
                    Map.entry("alnum", "09AZaz"),
                    Map.entry("alpha", "AZaz"),
                    Map.entry("ascii", "\0\177"),
                    Map.entry("blank", "\t\t  "),
                    Map.entry("cntrl", "\0\37\177\177"),
                    Map.entry("digit", "09"),
                    Map.entry("graph", "!~"),
                    Map.entry("lower", "az"),
                    Map.entry("print", " ~"),
                    Map.entry("punct", "!/:@[`{~"),
                    Map.entry("space", "\t\r  "),
                    Map.entry("upper", "AZ"),
                    Map.entry("word", "09AZ__az"),
                    Map.entry("xdigit", "09AFaf"));

    /// The general categories, by the numbers of [Character#getType].
    private static final List<String> CATEGORIES =
            List.of(
                    "- Lu Ll Lt Lm Lo Mn Me Mc Nd Nl No Zs Zl Zp Cc Cf - Co Cs Pd Ps Pe Pc Po Sm Sc Sk So Pi Pf"
                            .split(" ", -1));

    private static final Map<String, CharacterSet> UNICODE = new ConcurrentHashMap<>();

    private NamedSets() {}

    /// The set of `[:name:]`.
    static @Nullable CharacterSet posix(String name) {
        return POSIX.containsKey(name) ? CharacterSet.ranges(POSIX.get(name)) : null;
    }

    /// The set of `\d`, `\s` or `\w`.
    static CharacterSet perl(int letter) {
        return CharacterSet.ranges(
                letter == 'd' ? "09" : letter == 's' ? "\t\n\f\r  " : "09AZ__az");
    }

    /// The set of `\p{name}`: a general category or a script.
    static @Nullable CharacterSet unicode(String name) {
        IntPredicate test = unicodeTest(name);
        return test == null
                ? null
                : UNICODE.computeIfAbsent(
                        name.toUpperCase(Locale.ROOT), _ -> CharacterSet.where(test));
    }

    private static @Nullable IntPredicate unicodeTest(String name) {
        if (name.isEmpty() || name.charAt(0) < 'A' || name.charAt(0) > 'Z') {
            return null;
        }
        if (name.equals("Any")) {
            return _ -> true;
        }
        if (CATEGORIES.stream().anyMatch(category -> category.startsWith(name))) {
            return character -> CATEGORIES.get(Character.getType(character)).startsWith(name);
        }
        for (Character.UnicodeScript script : Character.UnicodeScript.values()) {
            if (script.name().equalsIgnoreCase(name)) {
                return character -> Character.UnicodeScript.of(character) == script;
            }
        }
        return null;
    }

    /// The set with every other case of its letters.
    static CharacterSet inAnyCase(CharacterSet set) {
        List<CharacterSet> sets = new ArrayList<>(List.of(set));
        int[] edges = set.edges();
        for (int i = 0; i < edges.length; i += 2) {
            sets.addAll(Cases.OF_LETTER.subMap(edges[i], edges[i + 1]).values());
        }
        return CharacterSet.union(sets);
    }

    /// Made at first use.
    private static final class Cases {
        static final SortedMap<Integer, CharacterSet> OF_LETTER = new TreeMap<>();

        /// No later plane has letters with cases.
        private static final int CASED_END = 0x2_0000;

        static {
            Map<Integer, CharacterSet> byFolded = new HashMap<>();
            for (int letter = 0; letter < CASED_END; letter++) {
                int folded = Character.toLowerCase(Character.toUpperCase(letter));
                // Turkish dotted and dotless i are no cases of i.
                if (folded != letter && letter != 0x130 && letter != 0x131) {
                    byFolded.put(
                            folded,
                            CharacterSet.union(
                                    List.of(
                                            byFolded.getOrDefault(folded, CharacterSet.of(folded)),
                                            CharacterSet.of(letter))));
                }
            }
            for (CharacterSet cases : byFolded.values()) {
                int[] edges = cases.edges();
                for (int i = 0; i < edges.length; i += 2) {
                    IntStream.range(edges[i], edges[i + 1])
                            .forEach(letter -> OF_LETTER.put(letter, cases));
                }
            }
        }

        private Cases() {}
    }
}
