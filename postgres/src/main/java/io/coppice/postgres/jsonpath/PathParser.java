package io.coppice.postgres.jsonpath;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.regex.AdvancedRegex;
import io.coppice.core.regex.LetterClasses;
import io.coppice.postgres.jsonpath.JsonPath.Term;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads a [JsonPath].
final class PathParser {
    /// Keeps the walks of a path within the stack.
    private static final int MOST_TERMS = 500;

    private static final int LARGEST_EXPONENT = 16_383;
    private static final String SPECIAL = "?%$.[]{}()|&!=<>@#,*:-+/\" \t\n\r\f";
    private static final Set<String> METHODS =
            Set.of(
                    "abs",
                    "bigint",
                    "boolean",
                    "ceiling",
                    "date",
                    "datetime",
                    "decimal",
                    "double",
                    "floor",
                    "integer",
                    "keyvalue",
                    "number",
                    "size",
                    "string",
                    "time",
                    "time_tz",
                    "timestamp",
                    "timestamp_tz",
                    "type");
    private static final Pattern BLANKS = Pattern.compile("(?s)(?:[ \t\n\r\f]++|/\\*.*?\\*/)*+");
    private static final String DIGITS = "\\d(?:_?\\d)*+";
    private static final Pattern NUMBER =
            Pattern.compile(
                    "0([xX]\\p{XDigit}(?:_?\\p{XDigit})*+|[oO][0-7](?:_?[0-7])*+|[bB][01](?:_?[01])*+)|(?:(?:0|"
                            + "(?=[1-9])"
                            + DIGITS
                            + ")(?:\\.(?:"
                            + DIGITS
                            + ")?)?|\\."
                            + DIGITS
                            + ")(?:[eE][-+]?\\d(?:_?\\d){0,5})?");
    private static final Pattern CODE =
            Pattern.compile("x(\\p{XDigit}{2})|u(\\p{XDigit}{4})|u\\{(\\p{XDigit}{1,6})}");

    private final String text;
    private int at;
    private int terms;
    private int openFilters;
    private int openSubscripts;

    PathParser(String text) {
        this.text = text;
    }

    JsonPath parse() {
        boolean strict = !takes("lax") && takes("strict");
        Term term = operation(0);
        if (peek() >= 0) {
            throw invalid("an operator or the end");
        }
        return new JsonPath(strict, term);
    }

    private CoppiceException invalid(String expected) {
        return new CoppiceException(
                ErrorCode.SYNTAX_ERROR,
                "Syntax error at character "
                        + (at + 1)
                        + " of the jsonpath \""
                        + text
                        + "\": expected "
                        + expected);
    }

    private int peek() {
        Matcher blanks = BLANKS.matcher(text).region(at, text.length());
        at = blanks.lookingAt() ? blanks.end() : at;
        return at < text.length() ? text.charAt(at) : -1;
    }

    private boolean isInWord(int place) {
        return place < text.length() && SPECIAL.indexOf(text.charAt(place)) < 0;
    }

    private boolean takes(String token) {
        boolean found =
                peek() >= 0
                        && text.regionMatches(true, at, token, 0, token.length())
                        && !(Character.isLetter(token.charAt(0)) && isInWord(at + token.length()));
        at += found ? token.length() : 0;
        return found;
    }

    private void expect(String token) {
        if (!takes(token)) {
            throw invalid(token);
        }
    }

    private Term checked(Term term, boolean predicate) {
        if (term.isPredicate() != predicate) {
            throw invalid(predicate ? "a condition before this" : "a value before this");
        }
        return term;
    }

    private void count() {
        if (++terms > MOST_TERMS) {
            throw invalid("at most " + MOST_TERMS + " terms");
        }
    }

    private Term operation(int level) {
        if (level == JsonPath.PRECEDENCE.size()) {
            return unary();
        }
        boolean logical = level < 2;
        Term left = operation(level + 1);
        for (String operator = operator(level); operator != null; operator = operator(level)) {
            Term right = operation(level + 1);
            if (operator.equals("starts with")
                    && !(right instanceof JsonPath.Text || right instanceof JsonPath.Variable)) {
                throw invalid("a string or a variable before this");
            }
            left = new JsonPath.Binary(operator, checked(left, logical), checked(right, logical));
        }
        return level == 2 && takes("like_regex") ? likeRegex(checked(left, false)) : left;
    }

    private @Nullable String operator(int level) {
        if (level == 2 && takes("starts")) {
            expect("with");
            return "starts with";
        }
        return level == 2 && takes("<>")
                ? "!="
                : JsonPath.PRECEDENCE.get(level).stream()
                        .filter(this::takes)
                        .findFirst()
                        .orElse(null);
    }

    private Term likeRegex(Term operand) {
        String pattern = string();
        String given = takes("flag") ? string() : "";
        if (!given.matches(given.contains("q") ? "[ismxq]*" : "[ism]*")) {
            throw invalid("flags among i, s, m and q");
        }
        JsonPath.LikeRegex test =
                new JsonPath.LikeRegex(
                        operand,
                        pattern,
                        Stream.of("i", "s", "m", "x", "q")
                                .filter(given::contains)
                                .collect(Collectors.joining()));
        AdvancedRegex _ = test.compile(LetterClasses.ASCII);
        return test;
    }

    private Term unary() {
        count();
        if (takes("!")) {
            return new JsonPath.Unary("not", checked(primary(), true));
        }
        if (peek() == '+' || peek() == '-') {
            String sign = text.substring(at, ++at);
            Term operand = checked(unary(), false);
            return operand instanceof JsonPath.Decimal(BigDecimal value)
                    ? new JsonPath.Decimal(sign.equals("-") ? value.negate() : value)
                    : new JsonPath.Unary(sign, operand);
        }
        Term term = primary();
        while (peek() == '.' || peek() == '[' || peek() == '?') {
            count();
            term = new JsonPath.Access(term, accessor());
        }
        return term;
    }

    private Term enclosed() {
        expect("(");
        Term inner = operation(0);
        expect(")");
        return inner;
    }

    private Term primary() {
        if (peek() == '(') {
            Term inner = enclosed();
            if (!takes("is")) {
                return inner;
            }
            expect("unknown");
            return new JsonPath.Unary("unknown", checked(inner, true));
        }
        if (takes("exists")) {
            return new JsonPath.Unary("exists", checked(enclosed(), false));
        }
        if (peek() == '"') {
            return new JsonPath.Text(string());
        }
        if (takes("$")) {
            return text.startsWith("\"", at)
                    ? new JsonPath.Variable(string())
                    : isInWord(at) ? new JsonPath.Variable(word()) : new JsonPath.Word("$");
        }
        for (String word : List.of("true", "false", "null")) {
            if (text.startsWith(word, at) && takes(word)) {
                return new JsonPath.Word(word);
            }
        }
        return openFilters > 0 && takes("@")
                ? new JsonPath.Word("@")
                : openSubscripts > 0 && takes("last")
                        ? new JsonPath.Word("last")
                        : new JsonPath.Decimal(number());
    }

    private BigDecimal number() {
        Matcher number = NUMBER.matcher(text);
        if (peek() < 0 || !number.region(at, text.length()).lookingAt() || isInWord(number.end())) {
            throw invalid("a value. @ is only for filters, and last for subscripts");
        }
        String digits = number.group().replace("_", "").toLowerCase(Locale.ROOT);
        BigDecimal value =
                number.group(1) == null
                        ? new BigDecimal(digits)
                        : new BigDecimal(
                                new BigInteger(
                                        digits.substring(2),
                                        digits.charAt(1) == 'x'
                                                ? 16
                                                : digits.charAt(1) == 'o' ? 8 : 2));
        if (Math.abs(value.scale()) > LARGEST_EXPONENT) {
            throw invalid("a number that fits a numeric");
        }
        at = number.end();
        return value.setScale(Math.max(0, value.scale()), RoundingMode.UNNECESSARY);
    }

    private JsonPath.Accessor accessor() {
        if (takes("?")) {
            openFilters++;
            Term predicate = checked(enclosed(), true);
            openFilters--;
            return new JsonPath.Filter(predicate);
        }
        if (takes("[")) {
            List<JsonPath.Span> spans = new ArrayList<>();
            openSubscripts++;
            for (boolean more = !takes("*"); more; more = takes(",")) {
                spans.add(
                        new JsonPath.Span(
                                checked(operation(0), false),
                                takes("to") ? checked(operation(0), false) : null));
            }
            openSubscripts--;
            expect("]");
            return new JsonPath.Elements(spans);
        }
        expect(".");
        if (takes("**")) {
            if (!takes("{")) {
                return new JsonPath.Descendants(0, JsonPath.LAST_LEVEL);
            }
            int first = level();
            int last = takes("to") ? level() : first;
            expect("}");
            return new JsonPath.Descendants(first, last);
        }
        if (takes("*")) {
            return new JsonPath.Member(null);
        }
        if (peek() == '"') {
            return new JsonPath.Member(string());
        }
        if (!isInWord(at) || (peek() >= '0' && peek() <= '9')) {
            throw invalid("a key");
        }
        String name = word();
        String method = name.toLowerCase(Locale.ROOT);
        return METHODS.contains(method) && takes("(") ? method(method) : new JsonPath.Member(name);
    }

    private JsonPath.Method method(String name) {
        List<Term> arguments = new ArrayList<>();
        int most = name.equals("decimal") ? 2 : name.contains("time") ? 1 : 0;
        for (boolean more = peek() != ')'; more && arguments.size() < most; more = takes(",")) {
            Term argument = name.equals("datetime") ? new JsonPath.Text(string()) : unary();
            if (!name.equals("datetime")
                    && !(argument instanceof JsonPath.Decimal(BigDecimal value)
                            && value.scale() == 0
                            && value.unscaledValue().bitLength() < Integer.SIZE)) {
                throw invalid("an integer before this");
            }
            arguments.add(argument);
        }
        expect(")");
        return new JsonPath.Method(name, arguments);
    }

    private int level() {
        BigDecimal level = takes("last") ? BigDecimal.valueOf(JsonPath.LAST_LEVEL) : number();
        if (level.scale() > 0 || level.unscaledValue().bitLength() >= Integer.SIZE) {
            throw invalid("a level before this");
        }
        return level.intValue();
    }

    private String word() {
        return characters(this::isInWord);
    }

    private String string() {
        expect("\"");
        String value = characters(place -> place < text.length() && text.charAt(place) != '"');
        expect("\"");
        return value;
    }

    private String characters(IntPredicate goesOn) {
        StringBuilder value = new StringBuilder();
        while (goesOn.test(at)) {
            char next = text.charAt(at++);
            value.appendCodePoint(next == '\\' ? escape() : next);
        }
        if (value.codePoints()
                .anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
            throw invalid("no \\u0000 or half of a surrogate pair before this");
        }
        return value.toString();
    }

    private int escape() {
        Matcher code = CODE.matcher(text).region(at, text.length());
        int number =
                code.lookingAt() ? Integer.parseInt(code.group().replaceAll("[xu{}]", ""), 16) : -1;
        if (Character.isValidCodePoint(number)) {
            at = code.end();
            return number;
        }
        if (at == text.length() || "xu".indexOf(text.charAt(at)) >= 0) {
            throw invalid("a valid escape");
        }
        char letter = text.charAt(at++);
        int control = "bfnrtv".indexOf(letter);
        return control < 0 ? letter : "\b\f\n\r\t\013".charAt(control);
    }
}
