package io.coppice.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The arithmetic and the layout of the report, which is Markdown.
final class Figures {
    private static final double TOLERANCE = 1e-9;
    private static final String FRACTION = "-?\\d+\\.\\d+";

    private Figures() {}

    static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    static double geometricMean(List<Double> values) {
        return Math.exp(values.stream().mapToDouble(Math::log).average().orElse(Double.NaN));
    }

    /// Whether two TabSeparated answers agree. Fractions may differ in their last digits, and
    /// integers may not.
    static boolean agree(String a, String b) {
        return agree(a, b, Figures::agreeAsCells);
    }

    /// The same, where either may have cut or rounded a fraction.
    static boolean agreeToLastDigit(String a, String b) {
        // The numbers inside arrays and tuples are compared one by one.
        String inside = "[\\[(,)\\]]";
        return agree(
                a.replaceAll(inside, "\t$0\t"),
                b.replaceAll(inside, "\t$0\t"),
                (x, y) ->
                        agreeAsCells(x, y)
                                || (x.matches(FRACTION)
                                        && y.matches(FRACTION)
                                        && areNeighbours(new BigDecimal(x), new BigDecimal(y))));
    }

    /// One engine rounds half of a float's last digit to even, and the other away from zero.
    private static boolean areNeighbours(BigDecimal a, BigDecimal b) {
        return a.subtract(b).abs().compareTo(a.ulp().max(b.ulp())) <= 0;
    }

    private static boolean agree(String a, String b, BiPredicate<String, String> cells) {
        List<String> left = List.of(a.split("(?=[\t\n])|(?<=[\t\n])", -1));
        List<String> right = List.of(b.split("(?=[\t\n])|(?<=[\t\n])", -1));
        return left.size() == right.size()
                && IntStream.range(0, left.size())
                        .allMatch(i -> cells.test(left.get(i), right.get(i)));
    }

    private static boolean agreeAsCells(String a, String b) {
        String number = "-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?";
        if (!a.matches(number) || !b.matches(number) || (a + b).matches("[-\\d]+")) {
            return a.equals(b);
        }
        double x = Double.parseDouble(a);
        return Math.abs(x - Double.parseDouble(b)) <= TOLERANCE * Math.abs(x);
    }

    static void header(String... titles) {
        System.out.println(
                "| " + String.join(" | ", titles) + " |\n|---|" + "--:|".repeat(titles.length - 1));
    }

    static void row(Object... cells) {
        System.out.println(
                Stream.of(cells).map(Figures::cell).collect(Collectors.joining(" | ", "| ", " |")));
    }

    private static String cell(Object value) {
        return switch (value) {
            case Double figure when !Double.isFinite(figure) -> "";
            case Double figure ->
                    String.format(
                            Locale.ROOT,
                            figure >= 100 ? "%,.0f" : figure >= 10 ? "%.1f" : "%.2f",
                            figure);
            case Long count -> String.format(Locale.ROOT, "%,d", count);
            default -> value.toString();
        };
    }
}
