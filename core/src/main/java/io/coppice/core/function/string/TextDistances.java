package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.type.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// How far apart two strings are, in bytes or in characters.
public final class TextDistances {
    /// The time that these take is the product of the lengths.
    private static final int LONGEST = 1 << 16;

    private interface Measure {
        double of(int[] left, int[] right);
    }

    private TextDistances() {}

    public static List<ScalarFunction> all() {
        return List.of(
                measure(
                        function("editDistance", "levenshteinDistance")
                                .is("The fewest bytes to insert, delete or replace."),
                        DataType.UINT64,
                        (a, b) -> edits(a, b, false)),
                measure(
                        function("editDistanceUTF8", "levenshteinDistanceUTF8")
                                .is("The same in characters."),
                        DataType.UINT64,
                        (a, b) -> edits(a, b, false)),
                measure(
                        function("damerauLevenshteinDistance")
                                .is("As `editDistance`, where a swap of neighbours is one edit."),
                        DataType.UINT64,
                        (a, b) -> edits(a, b, true)),
                measure(
                        function("byteHammingDistance", "mismatches")
                                .is("At how many places the bytes differ."),
                        DataType.UINT64,
                        (a, b) ->
                                Math.max(a.length, b.length)
                                        - (double)
                                                IntStream.range(0, Math.min(a.length, b.length))
                                                        .filter(i -> a[i] == b[i])
                                                        .count()),
                measure(
                        function("stringJaccardIndex")
                                .is("The share of the distinct bytes that both strings have."),
                        DataType.FLOAT64,
                        TextDistances::jaccard),
                measure(
                        function("stringJaccardIndexUTF8").is("The same in characters."),
                        DataType.FLOAT64,
                        TextDistances::jaccard),
                measure(
                        function("jaroSimilarity").is("Jaro's similarity of the bytes."),
                        DataType.FLOAT64,
                        TextDistances::jaro),
                measure(
                        function("jaroWinklerSimilarity")
                                .is("The same, raised for a common prefix."),
                        DataType.FLOAT64,
                        (a, b) -> {
                            double jaro = jaro(a, b);
                            int prefix = Arrays.mismatch(a, b);
                            return jaro > 0.7 && prefix > 0
                                    ? jaro + Math.min(4, prefix) * 0.1 * (1 - jaro)
                                    : jaro;
                        }));
    }

    private static ScalarFunction measure(
            ScalarFunction.Draft draft, DataType type, Measure measure) {
        boolean characters = draft.name().endsWith("UTF8");
        return draft.takes(TEXT, TEXT)
                .binds(call ->
                        type.isFloat()
                                ? call.byRow()
                                        .failing()
                                        .floats(
                                                type,
                                                in ->
                                                        row ->
                                                                measure.of(
                                                                        units(
                                                                                in.text(0),
                                                                                row,
                                                                                characters),
                                                                        units(
                                                                                in.text(1),
                                                                                row,
                                                                                characters)))
                                : call.byRow()
                                        .failing()
                                        .integers(
                                                type,
                                                in ->
                                                        row ->
                                                                (long)
                                                                        measure.of(
                                                                                units(
                                                                                        in.text(0),
                                                                                        row,
                                                                                        characters),
                                                                                units(
                                                                                        in.text(1),
                                                                                        row,
                                                                                        characters))));
    }

    /// A number for each byte or character: its bytes, side by side.
    private static int[] units(Texts texts, int row, boolean characters) {
        if (texts.length(row) > LONGEST) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    "A distance takes strings of at most " + LONGEST + " bytes");
        }
        int[] units = new int[texts.length(row)];
        int count = 0;
        for (int at = texts.start(row); at < texts.end(row); count++) {
            for (int next = characters ? Utf8.next(texts.bytes(), at, texts.end(row)) : at + 1;
                    at < next;
                    at++) {
                units[count] = units[count] << 8 | (texts.bytes()[at] & 0xFF);
            }
        }
        return count == units.length ? units : Arrays.copyOf(units, count);
    }

    private static int edits(int[] left, int[] right, boolean swaps) {
        int[][] lines = new int[3][right.length + 1];
        Arrays.setAll(lines[0], j -> j);
        for (int i = 1; i <= left.length; i++) {
            int[] line = lines[i % 3];
            int[] above = lines[(i - 1) % 3];
            line[0] = i;
            for (int j = 1; j <= right.length; j++) {
                line[j] =
                        Math.min(
                                Math.min(line[j - 1], above[j]) + 1,
                                above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1));
                if (swaps
                        && i > 1
                        && j > 1
                        && left[i - 1] == right[j - 2]
                        && left[i - 2] == right[j - 1]) {
                    line[j] = Math.min(line[j], lines[(i - 2) % 3][j - 2] + 1);
                }
            }
        }
        return lines[left.length % 3][right.length];
    }

    private static double jaccard(int[] left, int[] right) {
        long either = IntStream.concat(IntStream.of(left), IntStream.of(right)).distinct().count();
        return either == 0
                ? 0
                : (double)
                                (IntStream.of(left).distinct().count()
                                        + IntStream.of(right).distinct().count()
                                        - either)
                        / either;
    }

    /// Beside an empty string, ClickHouse gives the other's length.
    private static double jaro(int[] left, int[] right) {
        if (left.length == 0 || right.length == 0) {
            return left.length + right.length;
        }
        int reach = Math.max(0, Math.max(left.length, right.length) / 2 - 1);
        boolean[] taken = new boolean[right.length];
        int[] matched = new int[left.length];
        int matches = 0;
        for (int i = 0; i < left.length; i++) {
            for (int j = Math.max(0, i - reach); j <= Math.min(right.length - 1, i + reach); j++) {
                if (!taken[j] && left[i] == right[j]) {
                    taken[j] = true;
                    matched[matches++] = left[i];
                    break;
                }
            }
        }
        double swaps = 0;
        for (int j = 0, next = 0; j < right.length; j++) {
            swaps += taken[j] && right[j] != matched[next++] ? 0.5 : 0;
        }
        return matches == 0
                ? 0
                : 1.0
                        / 3
                        * ((double) matches / left.length
                                + (double) matches / right.length
                                + (matches - swaps) / matches);
    }
}
