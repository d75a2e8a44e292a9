package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// Random texts, patterns and histories of writes. Whatever the tuner builds, a table declares or
/// the memory of filters knows, each query answers as it does without skipping.
class IndexedQueriesTest {
    private static final Path DIRECTORY = Path.of("/data");
    private static final List<String> PIECES =
            List.of(
                    "error",
                    "Error",
                    "ERROR",
                    "OutOfMemory",
                    "oom",
                    "disk",
                    "full",
                    "ask",
                    "a\u017fk",
                    "\u212aelvin",
                    "kelvin",
                    "\u0130stanbul",
                    "istanbul",
                    "Stra\u00dfe",
                    "STRASSE",
                    "\u039f\u0394\u039f\u03a3",
                    "\u03bf\u03b4\u03bf\u03c2",
                    "\u041e\u0448\u0438\u0431\u043a\u0430",
                    "\u65e5\u672c\u8a9e",
                    "\ud83d\ude00",
                    "7",
                    "007",
                    "503",
                    "5030",
                    "12345678",
                    "9f3c07d2",
                    "9F3C07D2AA",
                    "v2",
                    "x",
                    "\\xFF",
                    "\\xC3",
                    "\\0");
    private static final List<String> SEPARATORS =
            List.of(" ", " ", "/", "=", "-", "", "", "_", ", ");

    /// W is a piece or two, T a token, S a stored text, F a part of one, and N a number.
    private static final List<String> FILTERS =
            """
            hasToken($c, '$T')
            hasTokenCaseInsensitive($c, '$T')
            $c LIKE '%$F%'
            $c LIKE '$W%'
            $c LIKE '%$W'
            $c LIKE '%$F%$W_%'
            $c ILIKE '%$F%'
            $c ILIKE '$W%'
            lower($c) LIKE '%$F%'
            upper($c) LIKE upper('%$F%')
            upperUTF8($c) LIKE upperUTF8('%$W%')
            lowerUTF8(upper($c)) LIKE lowerUTF8('%$W%')
            lowerUTF8($c) = lowerUTF8('$S')
            position($c, '$F') > 0
            positionCaseInsensitiveUTF8($c, '$W') = 1
            startsWith($c, '$W')
            endsWith($c, '$W')
            multiSearchAny($c, ['$F', '$W'])
            multiSearchAnyCaseInsensitive($c, ['$F', '$W'])
            hasAnyTokens($c, '$W')
            hasAllTokens($c, ['$T', '$T'])
            match($c, '$T.($T|$T)')
            match($c, '(?i)$T[ /]?$T')
            match($c, '(?i)$T|^$T+$')
            match($c, '($T)?($T){2}|[0-7]$T\\\\b')
            $c = '$S'
            $c IN ('$S', '$S', '$W')
            has(a, '$T')
            hasAny(a, ['$T', '$W'])
            m['k'] = '$T'
            x = toFixedString('$T', 24)
            x = '$T'
            n = $N
            n IN ($N, $N, -$N)
            n IN (SELECT number * 37 FROM numbers(3))
            intDiv(1000, n) = 9 AND n != 0
            n != 0 AND intDiv(100000, n) = $N
            u = intHash64($N)
            f = $N / 4
            f IN (0, nan)
            n BETWEEN $N AND $N
            n BETWEEN 77 AND 80
            n * f > 120000
            n != 0 AND intDiv(100000, n) > 9000
            sqrt(f) / n < 0
            length($c) * n > 9000
            reverse($c) < '1'
            n = f
            j.n::Int64 = $N
            j.n = $N
            j.t::String LIKE '%$F%'
            j.t = '$T'
            arrayExists(t -> t LIKE '%$F%', a)
            arrayExists(t -> lower(t) = '$T' OR t = s, a)
            NOT arrayAll(t -> t != '$T', a)
            hasAllTokens(a, '$T')
            hasAnyTokens($c, '$F', 'ngrams(4)')
            hasPhrase($c, '$W')
            $c LIKE '%50300%'
            $c LIKE '%30503'
            d = $N.5
            toString(e) = 'b' AND n % 50 = 3
            """
                    .lines()
                    .toList();

    private final Random random = new Random(Long.getLong("coppice.seed", 1));
    private final List<String> texts = new ArrayList<>();
    private int nextId;

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private String phrase(int most) {
        return IntStream.range(0, random.nextInt(most + 1))
                .mapToObj(_ -> pick(SEPARATORS) + pick(PIECES))
                .collect(Collectors.joining());
    }

    private String token() {
        return pick(PIECES.subList(0, PIECES.size() - 3));
    }

    private String fragment() {
        int[] characters = pick(texts).replaceAll("\\\\(x..|0)", "").codePoints().toArray();
        int from = random.nextInt(characters.length + 1);
        return new String(
                characters, from, Math.min(characters.length - from, 2 + random.nextInt(9)));
    }

    private String filter() {
        return switch (random.nextInt(10)) {
            case 0 -> "NOT (" + filter() + ")";
            case 1 -> "(" + filter() + ") OR (" + filter() + ")";
            case 2 -> "(" + filter() + ") AND (" + filter() + ")";
            default ->
                    Pattern.compile("\\$[cTWSFN]")
                            .matcher(pick(FILTERS))
                            .replaceAll(hole ->
                                    Matcher.quoteReplacement(
                                            switch (hole.group()) {
                                                case "$c" -> pick(List.of("s", "declared"));
                                                case "$T" -> token();
                                                case "$W" -> token() + phrase(1);
                                                case "$S" -> pick(texts);
                                                case "$F" -> fragment();
                                                default -> "" + random.nextInt(400);
                                            }));
        };
    }

    private String insert(int rows) {
        List<String> values = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            String text = token() + phrase(random.nextInt(4));
            texts.add(text);
            values.add(
                    "(%d, '%s', %s, ['%s'], map('k', '%s'), '%s', %d, intHash64(%d), %s, %d.5, '%s')"
                            .formatted(
                                    random.nextInt(20) == 0 ? random.nextInt(nextId + 1) : nextId++,
                                    text,
                                    random.nextInt(9) == 0 ? "NULL" : "'" + pick(texts) + "'",
                                    token(),
                                    token(),
                                    token(),
                                    random.nextInt(440) - 40,
                                    random.nextInt(400),
                                    random.nextInt(50) == 0
                                            ? pick(List.of("nan", "-0.0"))
                                            : random.nextInt(400) / 4.0,
                                    random.nextInt(400),
                                    pick(List.of("a", "b"))));
        }
        return "INSERT INTO t (id, s, declared, a, m, x, n, u, f, d, e) VALUES "
                + String.join(", ", values);
    }

    private String write() {
        return switch (random.nextInt(9)) {
            case 0 -> "DELETE FROM t WHERE id % 7 = " + random.nextInt(7) + " AND n % 3 = 0";
            case 1 ->
                    "UPDATE t SET s = '"
                            + pick(texts)
                            + "', n = n + 1 WHERE id % 11 = "
                            + random.nextInt(11);
            case 2 -> "ALTER TABLE t UPDATE declared = s WHERE id % 13 = " + random.nextInt(13);
            case 3 -> "OPTIMIZE TABLE t";
            case 4 ->
                    "ALTER TABLE t MODIFY COLUMN n "
                            + pick(List.of("Int32", "Int64", "Nullable(Int32)"));
            case 5 ->
                    "ALTER TABLE t RENAME COLUMN s TO old, RENAME COLUMN old TO s, "
                            + pick(List.of("CLEAR", "MATERIALIZE"))
                            + " INDEX words";
            default -> insert(10 + random.nextInt(150));
        };
    }

    @Test
    void indexesAndRememberedFiltersChangeNoAnswer() {
        FakeDisk disk = new FakeDisk();
        Coppice database = new Coppice(Engine.open(disk, DIRECTORY)).learning();
        // The wide column gives the tuner a budget.
        database.run(
                """
                CREATE TABLE t (id UInt32 PRIMARY KEY, s String, declared Nullable(String), a Array(String), m Map(String, String),
                    x FixedString(24), n Int32, u UInt64, f Float64, d Decimal(30, 1), e Enum8('a' = 1, 'b' = 2),
                    j JSON DEFAULT concat('{"n":', toString(id * 7 % 400), if(id % 5 = 0, '', concat(',"t":', toJSONString(a[1]))), '}'),
                    wide String DEFAULT arrayStringConcat(arrayMap(i -> hex(SHA512(toString(id * 16 + i))), range(16))),
                    INDEX words declared TYPE text(tokenizer = splitByNonAlpha))
                SETTINGS index_granularity = 4\
                """);
        database.run(insert(400) + " ON CONFLICT DO NOTHING");
        List<String> asked = new ArrayList<>();
        long saved = 0;
        for (int round = 0; round < Integer.getInteger("coppice.rounds", 16); round++) {
            String write = write();
            database.run(write.startsWith("INSERT") ? write + " ON CONFLICT DO NOTHING" : write);
            if (random.nextInt(4) > 0) {
                database.settleAfter(Duration.ofHours(1));
            }
            if (random.nextInt(6) == 0) {
                disk = disk.afterPowerCut(random);
                database.close();
                database = new Coppice(Engine.open(disk, DIRECTORY)).learning();
            }
            for (int query = 0; query < 60; query++) {
                asked.add(query % 4 == 3 ? pick(asked) : filter());
                String sql =
                        query % 10 == 5
                                ? "SELECT id FROM t ORDER BY "
                                        + pick(
                                                List.of(
                                                        "n * f",
                                                        "reverse(declared) DESC",
                                                        "sqrt(f) / n DESC"))
                                        + ", id LIMIT 4"
                                : "SELECT count(), sum(id) FROM t WHERE " + asked.getLast();
                Answer expected = database.ask(sql + " SETTINGS use_data_skipping = 0");
                Answer found = database.ask(sql);
                if (!expected.failed()) {
                    assertThat(found.lines()).as(sql).isEqualTo(expected.lines());
                }
                if (query % 20 == 0) {
                    database.tuneAfter(Duration.ZERO);
                }
            }
            saved =
                    Math.max(
                            saved,
                            Long.parseLong(
                                    database.run(
                                                    "SELECT uniq(kind) FROM system.self_tuning WHERE rows_saved > 0 AND kind LIKE 'index%'")
                                            .getFirst()));
        }
        database.close();
        assertThat(saved).as("the kinds of index that skipped something").isEqualTo(5);
    }
}
