package io.coppice.core.regex;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.TextBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/// RE2/J is the judge of seeded patterns and texts. `-Dcoppice.seed` picks other ones.
class RegexTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final String[] ATOMS =
            ("a a a b b c K s é Я 😀 ab abc b{0} \\. . . \\d \\w \\W \\s \\S [ab] [^a] [a-cя] [^\\n/] []a] [a-] [\\d\\-x] [[:upper:]] [^[:^alpha:]]"
                            + " \\pL \\p{Lu} \\P{Cyrillic} \\p{^N} \\x41 \\x{FFFD} \\101 \\n / ^ $ \\b \\B \\A \\z \\Qa.\\E (?i) (?m) (?-s) (?U)")
                    .split(" ", -1);
    private static final String[] REPEATS = {
        "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,3}?", "{2,}"
    };
    private static final String[] OPENINGS = {"(", "(", "(?:", "(?i:", "(?m-s:"};
    private static final String[] PIECES = {
        "a", "a", "a", "b", "b", "c", "abc", "A", "k", "\u212A", "ſ", "é", "É", "я", "😀", "1", " ",
        "\n", "/", ".", "_"
    };
    private static final byte[][] BROKEN = {
        {-128}, {-61}, {-30, -126}, {-19, -96, -128}, {-16, -97}, {-32, -128}, {-12, -112}, {-1}
    };

    @Test
    void findsWhatRe2jFinds() {
        Random random = new Random(SEED);
        int compiled = 0;
        for (int round = 0; round < 4000; round++) {
            String source = pattern(random, 3);
            Pattern judge = compiledByJudge(source);
            if (judge != null) {
                if (round % 2 == 0) {
                    // The matcher then finds the code kept.
                    Program program =
                            new Program(
                                    new PatternParser(source, true).parse(), judge.groupCount());
                    compiled += CompiledSteps.of(program, new Shortcuts(program)) == null ? 0 : 1;
                }
                Regex regex = Regex.compile(source, Integer.MAX_VALUE);
                TextBuffer all = new TextBuffer();
                int[] offsets = new int[15];
                long expected = 0;
                for (int row = 0; row < offsets.length - 1; row++) {
                    byte[] text = text(random);
                    if (row % 3 != 0) {
                        compare(source, judge, regex, text);
                    }
                    offsets[row + 1] = all.append(text).size();
                    expected |= judge.matcher(new String(text, UTF_8)).find() ? 1L << row : 0;
                }
                long[] matching = {0};
                try (RegexMatcher matcher = regex.matcher()) {
                    matcher.findMatching(
                            all.bytes(),
                            offsets,
                            IntStream.range(0, offsets.length).toArray(),
                            offsets.length - 1,
                            matching);
                }
                assertThat(matching[0]).as(source).isEqualTo(expected);
            }
        }
        assertThat(compiled).isGreaterThan(500);
    }

    @Test
    void refusesWhatRe2jRefuses() {
        Random random = new Random(SEED);
        String[] pieces =
                "a b ( ) (? (?P< (?< > [ ] [^ [: :] alpha ^ $ * + ? { } , 1 0 1001 - \\ \\ p x Q E d z | : = i s"
                        .split(" ", -1);
        for (int round = 0; round < 20_000; round++) {
            String source =
                    random.ints(1 + random.nextInt(6), 0, pieces.length)
                            .mapToObj(i -> pieces[i])
                            .collect(Collectors.joining());
            Pattern judge = compiledByJudge(source);
            // Unlike RE2, RE2/J refuses a repeated plain brace, and takes `[:]` for a named class.
            if (judge == null && source.matches(".*(\\{[*+?{]|\\[:]).*")) {
                continue;
            }
            if (judge == null) {
                assertThatThrownBy(() -> Regex.compile(source, 0), "%s", source)
                        .isInstanceOf(CoppiceException.class);
            } else {
                compare(
                        source,
                        judge,
                        Regex.compile(source, Integer.MAX_VALUE),
                        ("ab-" + source).getBytes(UTF_8));
            }
        }
    }

    @Test
    void patternsThatRuinABacktrackerFinish() {
        for (int length : new int[] {20_000, 600_000}) {
            byte[] text = "a".repeat(length).getBytes(UTF_8);
            for (String source :
                    List.of("(a*)*b|$", "(a|aa)+b|$", "(a+?)(a+)b|$", "a*a*a*(a*)a[bc]|$")) {
                Program program = new Program(new PatternParser(source, true).parse(), 1);
                CompiledSteps.of(program, new Shortcuts(program));
                try (RegexMatcher matcher = Regex.compile(source, 1).matcher()) {
                    matcher.reset(text, 0, length);
                    assertThat(matcher.find()).isTrue();
                    assertThat(matcher.start(0)).isEqualTo(length);
                }
            }
        }
    }

    @Test
    void automatonGoesOnWhenItsStatesFillTheirRoom() {
        Random random = new Random(SEED);
        try (RegexMatcher matcher = Regex.compile("a[ab]{20}$", 0).matcher()) {
            for (int round = 0; round < 100; round++) {
                byte[] text =
                        random.ints(1000, 'a', 'c')
                                .mapToObj(Character::toString)
                                .collect(Collectors.joining())
                                .getBytes(UTF_8);
                assertThat(matcher.matches(text, 0, text.length))
                        .isEqualTo(text[text.length - 21] == 'a');
            }
        }
    }

    @Test
    void refusesPatternsBeyondTheLimits() {
        for (String source :
                List.of(
                        "((a{1000}){1000}){1000}",
                        "(((?:){1000}){1000}){1000}",
                        "(".repeat(200) + ")".repeat(200),
                        "a" + "*(?i)".repeat(200),
                        "a".repeat(500_001))) {
            assertThatThrownBy(() -> Regex.compile(source, 0)).hasMessageContaining("too large");
        }
    }

    private static @Nullable Pattern compiledByJudge(String source) {
        try {
            return Pattern.compile(source, Pattern.DOTALL);
        } catch (PatternSyntaxException invalid) {
            return null;
        }
    }

    private static void compare(String source, Pattern judge, Regex regex, byte[] text) {
        String decoded = new String(text, UTF_8);
        List<String> expected = new ArrayList<>();
        Matcher judged = judge.matcher(decoded);
        for (int at = 0; at <= decoded.length() && judged.find(at); ) {
            expected.add(
                    IntStream.range(0, 2 * judge.groupCount() + 2)
                            .mapToObj(slot ->
                                    slot % 2 == 0 ? judged.start(slot / 2) : judged.end(slot / 2))
                            .toList()
                            .toString());
            at =
                    judged.end() > judged.start()
                            ? judged.end()
                            : judged.end() == decoded.length()
                                    ? judged.end() + 1
                                    : decoded.offsetByCodePoints(judged.end(), 1);
        }
        // The text lies between bytes that would continue a word and a character.
        byte[] buffer =
                new TextBuffer()
                        .append((byte) -61)
                        .append(text)
                        .append((byte) -87)
                        .append('a')
                        .toByteArray();
        int to = 1 + text.length;
        String what = source + " on " + decoded + " " + HexFormat.of().formatHex(text);
        int slots = 2 * regex.groupCount() + 2;
        try (RegexMatcher matcher = regex.matcher()) {
            assertThat(matcher.matches(buffer, 1, to)).as(what).isEqualTo(!expected.isEmpty());
            List<String> found = new ArrayList<>();
            for (matcher.reset(buffer, 1, to); matcher.find(); ) {
                found.add(
                        inCharacters(
                                buffer,
                                IntStream.range(0, slots)
                                        .map(slot ->
                                                slot % 2 == 0
                                                        ? matcher.start(slot / 2)
                                                        : matcher.end(slot / 2))));
            }
            assertThat(found).as(what).isEqualTo(expected);
        }
        int[] places = new int[slots];
        boolean any =
                new PikeMatcher(
                                new Program(
                                        new PatternParser(source, true).parse(),
                                        regex.groupCount()))
                        .find(buffer, 1, to, 1, places);
        assertThat(any ? inCharacters(buffer, Arrays.stream(places)) : "")
                .as(what)
                .isEqualTo(expected.isEmpty() ? "" : expected.getFirst());
        if (any || regex.skeleton().isExact()) {
            assertThat(has(regex.skeleton(), text)).as(what).isEqualTo(any);
        }
        byte[] lowered = text.clone();
        for (int i = 0; i < text.length; i++) {
            lowered[i] = text[i] < 0 ? text[i] : (byte) Character.toLowerCase(text[i]);
        }
        assertThat(!any || has(regex.loweredSkeleton(), lowered)).as(what).isTrue();
    }

    private static boolean has(Skeleton skeleton, byte[] text) {
        return Pattern.compile(
                        skeleton.runs().stream()
                                .map(run -> Pattern.quote(new String(run, ISO_8859_1)))
                                .collect(Collectors.joining(".*")),
                        Pattern.DOTALL)
                .matches(new String(text, ISO_8859_1));
    }

    private static String inCharacters(byte[] buffer, IntStream places) {
        return places.mapToObj(
                        place -> place < 0 ? -1 : new String(buffer, 1, place - 1, UTF_8).length())
                .toList()
                .toString();
    }

    private static String pattern(Random random, int depth) {
        StringBuilder pattern = new StringBuilder();
        for (int i = random.nextInt(4); i >= 0; i--) {
            pattern.append(
                    depth > 0 && random.nextInt(4) == 0
                            ? pick(random, OPENINGS) + pattern(random, depth - 1) + ")"
                            : pick(random, ATOMS));
            pattern.append(random.nextInt(3) == 0 ? pick(random, REPEATS) : "")
                    .append(random.nextInt(7) == 0 ? "|" : "");
        }
        return pattern.toString();
    }

    private static byte[] text(Random random) {
        TextBuffer text = new TextBuffer();
        int kinds = 1 + random.nextInt(PIECES.length);
        for (int i = random.nextInt(random.nextInt(12) == 0 ? 150 : 10); i > 0; i--) {
            text.append(
                    random.nextInt(15) == 0
                            ? BROKEN[random.nextInt(BROKEN.length)]
                            : PIECES[random.nextInt(kinds)].getBytes(UTF_8));
        }
        return text.toByteArray();
    }

    private static String pick(Random random, String[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}
