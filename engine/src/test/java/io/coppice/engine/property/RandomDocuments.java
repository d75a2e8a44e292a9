package io.coppice.engine.property;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/// JSON documents whose paths come and go and change their types, in stretches as real ones do.
final class RandomDocuments {
    static final List<String> KEYS = List.of("a", "b", "c", "né", "long key with blanks");

    private static final List<List<String>> VALUES =
            List.of(
                    List.of(
                            "0",
                            "1",
                            "-1",
                            "7",
                            "503",
                            "9223372036854775807",
                            "-9223372036854775808"),
                    List.of(
                            "1.5",
                            "1.50",
                            "-0.25",
                            "7.0",
                            "0.0",
                            "-0.0",
                            "0.1234567890123456",
                            "100.00",
                            "0.000001",
                            "0.00000012",
                            "123456789012345678.5"),
                    List.of("\"x\"", "\"\"", "\"7\"", "\"app\"", "\"é\"", "\"a/b\""),
                    List.of(
                            "\"2024-01-31\"",
                            "\"2024-01-31 10:00:00\"",
                            "\"2024-02-01T10:00:00.5Z\"",
                            "\"2024-13-45\""),
                    List.of("true", "false", "null"),
                    List.of(
                            "-0",
                            "1e2",
                            "18446744073709551615",
                            "\"q\\\"\\u0078\"",
                            "\"\\u0078\"",
                            "[]",
                            "[1, 2]",
                            "[\"x\", {\"a\": 1}]",
                            "{}"));

    private final Random random;
    private final boolean repeatsKeys;

    /// By path, the kind of value that it has for now. Beyond the last are rising numbers, objects,
    /// and nothing.
    private final Map<String, Integer> kinds = new HashMap<>();

    private int made;

    RandomDocuments(Random random, boolean repeatsKeys) {
        this.random = random;
        this.repeatsKeys = repeatsKeys;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String next() {
        if (++made % 40 == 0) {
            kinds.keySet().removeIf(_ -> random.nextInt(3) == 0);
        }
        return repeatsKeys && random.nextInt(40) == 0 ? " " + pick(pick(VALUES)) : object("", 0);
    }

    private String object(String prefix, int depth) {
        List<String> members = new ArrayList<>();
        for (String key : KEYS) {
            int usual = kinds.computeIfAbsent(prefix + key, _ -> random.nextInt(VALUES.size() + 5));
            int kind = random.nextInt(60) == 0 ? random.nextInt(VALUES.size() + 5) : usual;
            String value =
                    kind < VALUES.size()
                            ? pick(VALUES.get(kind))
                            : kind == VALUES.size()
                                    ? Integer.toString(made)
                                    : kind <= VALUES.size() + 2 && depth < 2
                                            ? object(prefix + key + ".", depth + 1)
                                            : null;
            if (value != null) {
                members.add(
                        "\""
                                + (random.nextInt(30) == 0 ? key.replace("a", "\\u0061") : key)
                                + (random.nextInt(20) == 0 ? "\" : " : "\":")
                                + value);
            }
        }
        if (random.nextInt(10) == 0) {
            members.add("\"rare" + random.nextInt(30) + "\":" + pick(pick(VALUES)));
        }
        if (repeatsKeys && random.nextInt(40) == 0) {
            members.add("\"a\":" + pick(pick(VALUES)));
        }
        if (random.nextInt(10) == 0) {
            Collections.shuffle(members, random);
        }
        return "{" + String.join(",", members) + "}";
    }

    List<String> path() {
        return IntStream.range(0, 1 + random.nextInt(3) * random.nextInt(2))
                .mapToObj(_ -> random.nextInt(10) == 0 ? "rare" + random.nextInt(30) : pick(KEYS))
                .toList();
    }
}
