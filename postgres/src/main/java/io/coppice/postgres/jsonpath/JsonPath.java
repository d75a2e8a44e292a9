package io.coppice.postgres.jsonpath;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.regex.AdvancedRegex;
import io.coppice.core.regex.LetterClasses;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.TextBuffer;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A path of SQL/JSON, such as `$.items[*] ? (@.price > 10).name`.
///
/// @param strict whether a missing key or a value of another shape is an error
public record JsonPath(boolean strict, Term term) {
    /// Stands for `last` among the levels of `**`.
    public static final int LAST_LEVEL = Integer.MAX_VALUE;

    /// The operators from the loosest to the tightest.
    static final List<List<String>> PRECEDENCE =
            List.of(
                    List.of("||"),
                    List.of("&&"),
                    List.of("==", "!=", "<=", ">=", "<", ">", "starts with"),
                    List.of("+", "-"),
                    List.of("*", "/", "%"));

    /// An expression, which gives a sequence of values.
    public sealed interface Term {
        default boolean isPredicate() {
            return this instanceof LikeRegex
                    || (this instanceof Unary unary && unary.operator().length() > 1)
                    || (this instanceof Binary && precedence(this) <= 2);
        }
    }

    /// `$`, `@`, `last`, `true`, `false` or `null`.
    public record Word(String word) implements Term {}

    public record Text(String value) implements Term {}

    public record Decimal(BigDecimal value) implements Term {}

    public record Variable(String name) implements Term {}

    /// `+`, `-`, `not`, `exists` or `unknown`.
    public record Unary(String operator, Term operand) implements Term {}

    public record Binary(String operator, Term left, Term right) implements Term {}

    public record LikeRegex(Term operand, String pattern, String flags) implements Term {
        /// Its expression. Unless the flags say so, a dot takes no line break, and anchors see
        /// none.
        public AdvancedRegex compile(LetterClasses classes) {
            String lines =
                    flags.contains("s")
                            ? (flags.contains("m") ? "w" : "s")
                            : flags.contains("m") ? "n" : "p";
            return new AdvancedRegex(pattern, lines + flags.replaceAll("[^iq]", ""), classes);
        }
    }

    public record Access(Term source, Accessor accessor) implements Term {}

    /// What is taken from each value of a sequence.
    public sealed interface Accessor {}

    /// `.name`, or `.*` without one.
    public record Member(@Nullable String name) implements Accessor {}

    /// `[1, 2 to 3]`, or `[*]` without any.
    public record Elements(List<Span> spans) implements Accessor {}

    public record Span(Term first, @Nullable Term last) {}

    /// `.**`, between two levels.
    public record Descendants(int first, int last) implements Accessor {}

    public record Filter(Term predicate) implements Accessor {}

    public record Method(String name, List<Term> arguments) implements Accessor {}

    public static JsonPath parse(String text) {
        return new PathParser(text).parse();
    }

    @Override
    public String toString() {
        return (strict ? "strict " : "") + print(term, true);
    }

    private static int precedence(Term term) {
        return term instanceof Binary binary
                ? IntStream.range(0, PRECEDENCE.size())
                        .filter(level -> PRECEDENCE.get(level).contains(binary.operator()))
                        .findFirst()
                        .orElseThrow()
                : PRECEDENCE.size()
                        + (term instanceof Unary unary && unary.operator().length() == 1 ? 0 : 1);
    }

    private static String operand(Term operand, Term operation) {
        return print(operand, precedence(operand) <= precedence(operation));
    }

    private static String quoted(String text) {
        TextBuffer out = new TextBuffer();
        JsonPrinter.quote(text.getBytes(UTF_8), out);
        return out.toString();
    }

    private static String print(Term term, boolean enclosed) {
        UnaryOperator<String> closed = text -> enclosed ? "(" + text + ")" : text;
        return switch (term) {
            case Word(String word) -> word;
            case Text(String value) -> quoted(value);
            case Decimal(BigDecimal value) -> value.toPlainString();
            case Variable(String name) -> "$" + quoted(name);
            case Unary(String operator, Term operand) ->
                    switch (operator) {
                        case "not" -> "!(" + print(operand, false) + ")";
                        case "exists" -> "exists (" + print(operand, false) + ")";
                        case "unknown" -> "(" + print(operand, false) + ") is unknown";
                        default -> closed.apply(operator + operand(operand, term));
                    };
            case Binary(String operator, Term left, Term right) ->
                    closed.apply(operand(left, term) + " " + operator + " " + operand(right, term));
            case LikeRegex(Term operand, String pattern, String flags) ->
                    closed.apply(
                            operand(operand, term)
                                    + " like_regex "
                                    + quoted(pattern)
                                    + (flags.isEmpty() ? "" : " flag " + quoted(flags)));
            case Access(Term source, Accessor accessor) ->
                    (source instanceof Decimal || (source instanceof Unary && source.isPredicate())
                                    ? "(" + print(source, false) + ")"
                                    : print(source, true))
                            + print(accessor);
        };
    }

    private static String print(Accessor accessor) {
        return switch (accessor) {
            case Member member -> member.name() == null ? ".*" : "." + quoted(member.name());
            case Elements(List<Span> spans) ->
                    spans.isEmpty()
                            ? "[*]"
                            : spans.stream()
                                    .map(span ->
                                            print(span.first(), false)
                                                    + (span.last() == null
                                                            ? ""
                                                            : " to " + print(span.last(), false)))
                                    .collect(Collectors.joining(",", "[", "]"));
            case Descendants(int first, int last) ->
                    ".**"
                            + (first == 0 && last == LAST_LEVEL
                                    ? ""
                                    : "{"
                                            + level(first)
                                            + (first == last ? "" : " to " + level(last))
                                            + "}");
            case Filter(Term predicate) -> "?(" + print(predicate, false) + ")";
            case Method(String name, List<Term> arguments) ->
                    arguments.stream()
                            .map(argument -> print(argument, false))
                            .collect(Collectors.joining(",", "." + name + "(", ")"));
        };
    }

    private static String level(int level) {
        return level == LAST_LEVEL ? "last" : Integer.toString(level);
    }
}
