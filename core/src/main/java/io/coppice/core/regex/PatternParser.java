package io.coppice.core.regex;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads a pattern in RE2's syntax.
final class PatternParser {
    static final int LONGEST = 500_000;
    static final int DEEPEST = 100;
    static final int MOST_REPEATS = 1000;

    private static final String FLAGS = "imsU";
    private static final int ANY_CASE = 1;
    private static final int LINES = 2;
    private static final int DOT_TAKES_LINE_BREAK = 4;
    private static final int UNGREEDY = 8;
    private static final Pattern COUNTS =
            Pattern.compile("\\{(0|[1-9][0-9]*+)(,(0|[1-9][0-9]*+)?)?\\}");

    private final String pattern;
    private final List<String> groupNames = new ArrayList<>();
    private final Set<String> usedNames = new HashSet<>();
    private int at;
    private int flags;

    PatternParser(String pattern, boolean dotTakesLineBreak) {
        this.pattern = pattern;
        flags = dotTakesLineBreak ? DOT_TAKES_LINE_BREAK : 0;
    }

    Node parse() {
        if (pattern.length() > LONGEST) {
            throw tooLarge("it has more than " + LONGEST + " characters");
        }
        Node whole = choice(0);
        if (at < pattern.length()) {
            throw invalid("unexpected )", at);
        }
        return whole;
    }

    /// The name of each group, or an empty one.
    List<String> groupNames() {
        return groupNames;
    }

    static CoppiceException tooLarge(String cause) {
        return new CoppiceException(
                ErrorCode.CANNOT_COMPILE_REGEXP,
                "The regular expression is too large: " + cause + ". Split it into several");
    }

    private CoppiceException invalid(String cause, int start) {
        return new CoppiceException(
                ErrorCode.CANNOT_COMPILE_REGEXP,
                "The regular expression is invalid at character "
                        + (start + 1)
                        + ", `"
                        + pattern.substring(start, Math.min(pattern.length(), start + 20))
                        + "`: "
                        + cause
                        + ". The syntax is RE2's");
    }

    private boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private boolean take(String text) {
        boolean found = pattern.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    /// The next character, or -1 at the end.
    private int peek() {
        return at < pattern.length() ? pattern.codePointAt(at) : -1;
    }

    private int next() {
        int character = peek();
        at += character < 0 ? 0 : Character.charCount(character);
        return character;
    }

    private Node choice(int depth) {
        List<Node> branches = new ArrayList<>();
        do {
            branches.add(sequence(depth));
        } while (take("|"));
        return branches.size() == 1 ? branches.getFirst() : new Node.Choice(branches);
    }

    private Node sequence(int depth) {
        List<Node> items = new ArrayList<>();
        boolean justRepeated = false;
        while (peek() >= 0 && peek() != '|' && peek() != ')') {
            int start = at;
            int[] counts = counts();
            if (counts == null) {
                item(items, depth);
            } else if (items.isEmpty() || justRepeated) {
                throw invalid(
                        justRepeated ? "a repetition is repeated" : "there is nothing to repeat",
                        start);
            } else {
                Node body = items.removeLast();
                // A flag group between two repetitions nests them without parentheses.
                int nested = depth;
                for (Node inner = body;
                        inner instanceof Node.Repeat repeat;
                        inner = repeat.body()) {
                    checkDepth(++nested);
                }
                items.add(new Node.Repeat(body, counts[0], counts[1], take("?") == has(UNGREEDY)));
            }
            justRepeated = counts != null;
        }
        return items.size() == 1 ? items.getFirst() : new Node.Sequence(items);
    }

    private static void checkDepth(int depth) {
        if (depth > DEEPEST) {
            throw tooLarge("it is nested more than " + DEEPEST + " deep");
        }
    }

    /// The least and the most times of the repetition that stands here, if one does.
    private int @Nullable [] counts() {
        int start = at;
        if (take("*") || take("+") || take("?")) {
            return new int[] {
                pattern.charAt(start) == '+' ? 1 : 0,
                pattern.charAt(start) == '?' ? 1 : Node.UNBOUNDED
            };
        }
        Matcher braces = COUNTS.matcher(pattern).region(at, pattern.length());
        if (!braces.lookingAt()) {
            return null;
        }
        at = braces.end();
        int min = count(braces.group(1), start);
        int max =
                braces.group(2) == null
                        ? min
                        : braces.group(3) == null ? Node.UNBOUNDED : count(braces.group(3), start);
        if (max != Node.UNBOUNDED && max < min) {
            throw invalid("the counts are in the wrong order", start);
        }
        return new int[] {min, max};
    }

    private int count(String digits, int start) {
        if (digits.length() > 4 || Integer.parseInt(digits) > MOST_REPEATS) {
            throw invalid("a count is at most " + MOST_REPEATS, start);
        }
        return Integer.parseInt(digits);
    }

    private void item(List<Node> items, int depth) {
        if (take("(")) {
            group(items, depth + 1);
        } else if (take("[")) {
            items.add(new Node.OneOf(brackets()));
        } else if (take(".")) {
            items.add(
                    new Node.OneOf(
                            has(DOT_TAKES_LINE_BREAK)
                                    ? CharacterSet.range(0, Character.MAX_CODE_POINT)
                                    : CharacterSet.of('\n').complement()));
        } else if (take("^")) {
            items.add(new Node.Anchor(has(LINES) ? Places.LINE_START : Places.TEXT_START));
        } else if (take("$")) {
            items.add(new Node.Anchor(has(LINES) ? Places.LINE_END : Places.TEXT_END));
        } else if (take("\\A")) {
            items.add(new Node.Anchor(Places.TEXT_START));
        } else if (take("\\z")) {
            items.add(new Node.Anchor(Places.TEXT_END));
        } else if (take("\\b")) {
            items.add(new Node.Anchor(Places.WORD_EDGE));
        } else if (take("\\B")) {
            items.add(new Node.Anchor(Places.NO_WORD_EDGE));
        } else if (take("\\Q")) {
            while (peek() >= 0 && !take("\\E")) {
                items.add(new Node.OneOf(cased(CharacterSet.of(next()))));
            }
        } else {
            CharacterSet named = escapedSet();
            items.add(new Node.OneOf(named != null ? named : cased(CharacterSet.of(character()))));
        }
    }

    private void group(List<Node> items, int depth) {
        checkDepth(depth);
        int start = at - 1;
        int outerFlags = flags;
        int number = 0;
        if (take("?P<")
                || (!pattern.startsWith("?<=", at)
                        && !pattern.startsWith("?<!", at)
                        && take("?<"))) {
            String name = until(">", start);
            if (name.isEmpty() || !name.chars().allMatch(Places::isWord) || !usedNames.add(name)) {
                throw invalid(
                        "a group's name is of letters, digits and _, and is used once", start);
            }
            groupNames.add(name);
            number = groupNames.size();
        } else if (take("?")) {
            readFlags(start);
            if (take(")")) {
                return;
            }
            at++;
        } else {
            groupNames.add("");
            number = groupNames.size();
        }
        Node body = choice(depth);
        if (!take(")")) {
            throw invalid("missing closing )", start);
        }
        flags = outerFlags;
        items.add(number == 0 ? body : new Node.Group(number, body));
    }

    private void readFlags(int start) {
        while (FLAGS.indexOf(peek()) >= 0) {
            flags |= 1 << FLAGS.indexOf(next());
        }
        if (FLAGS.indexOf(at + 1 < pattern.length() ? pattern.charAt(at + 1) : ' ') >= 0
                && take("-")) {
            while (FLAGS.indexOf(peek()) >= 0) {
                flags &= ~(1 << FLAGS.indexOf(next()));
            }
        }
        if (peek() != ':' && peek() != ')') {
            throw invalid(
                    "the flags are i, m, s and U, and there is no looking ahead or behind", start);
        }
    }

    private String until(String closing, int start) {
        int end = pattern.indexOf(closing, at);
        if (end < 0) {
            throw invalid("missing closing " + closing, start);
        }
        String text = pattern.substring(at, end);
        at = end + closing.length();
        return text;
    }

    private CharacterSet brackets() {
        int start = at - 1;
        boolean negated = take("^");
        List<CharacterSet> members = new ArrayList<>();
        while (members.isEmpty() || !take("]")) {
            if (peek() < 0) {
                throw invalid("missing closing ]", start);
            }
            CharacterSet named =
                    pattern.startsWith("[:", at) && pattern.indexOf(":]", at + 2) >= 0
                            ? posixSet()
                            : escapedSet();
            members.add(named != null ? named : range());
        }
        return negated ? CharacterSet.union(members).complement() : CharacterSet.union(members);
    }

    private CharacterSet range() {
        int start = at;
        int first = character();
        int last = !pattern.startsWith("-]", at) && take("-") ? character() : first;
        if (last < first) {
            throw invalid("the range has no end, or is in the wrong order", start);
        }
        return cased(CharacterSet.range(first, last));
    }

    private CharacterSet posixSet() {
        int start = at;
        at += 2;
        boolean negated = take("^");
        return named(NamedSets.posix(until(":]", start)), negated, start);
    }

    /// The set that an escape such as `\d` or `\p{Greek}` names here, if one does.
    private @Nullable CharacterSet escapedSet() {
        int start = at;
        if (peek() != '\\'
                || at + 1 == pattern.length()
                || "dswpDSWP".indexOf(pattern.charAt(at + 1)) < 0) {
            return null;
        }
        at++;
        int letter = next();
        boolean negated = letter < 'a';
        if (letter != 'p' && letter != 'P') {
            return named(NamedSets.perl(letter | 0x20), negated, start);
        }
        String name = take("{") ? until("}", start) : peek() < 0 ? "" : Character.toString(next());
        boolean inverse = name.startsWith("^");
        return named(NamedSets.unicode(name.substring(inverse ? 1 : 0)), negated != inverse, start);
    }

    private CharacterSet named(@Nullable CharacterSet set, boolean negated, int start) {
        if (set == null) {
            throw invalid("no class has this name", start);
        }
        return negated ? cased(set).complement() : cased(set);
    }

    private CharacterSet cased(CharacterSet set) {
        return has(ANY_CASE) ? NamedSets.inAnyCase(set) : set;
    }

    /// A character, plain or escaped.
    private int character() {
        int start = at;
        if (!take("\\")) {
            return next();
        }
        if (peek() == '0'
                || (isDigit(peek(), 8)
                        && at + 1 < pattern.length()
                        && isDigit(pattern.charAt(at + 1), 8))) {
            return number(8, 1, 3, start);
        }
        if (take("x{")) {
            int value = number(16, 1, LONGEST, start);
            if (!take("}")) {
                throw invalid("missing closing }", start);
            }
            return value;
        }
        if (take("x")) {
            return number(16, 2, 2, start);
        }
        int letter = next();
        if ("afnrtv".indexOf(letter) >= 0) {
            return "\7\f\n\r\t\13".charAt("afnrtv".indexOf(letter));
        }
        if (letter < 0 || (letter != '_' && Places.isWord(letter))) {
            throw invalid(
                    isDigit(letter, 10)
                            ? "a pattern cannot refer back to a group"
                            : "this is no escape",
                    start);
        }
        return letter;
    }

    private int number(int radix, int fewestDigits, int mostDigits, int start) {
        int first = at;
        int value = 0;
        while (at - first < mostDigits && isDigit(peek(), radix) && value < CharacterSet.END) {
            value = value * radix + Character.digit(next(), radix);
        }
        if (at - first < fewestDigits || value >= CharacterSet.END) {
            throw invalid("this is no character's code", start);
        }
        return value;
    }

    private static boolean isDigit(int character, int radix) {
        return character < 0x80 && Character.digit(character, radix) >= 0;
    }
}
