package io.coppice.core.regex;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads the advanced regular expressions of Tcl and PostgreSQL, but for back references, which no
/// automaton can match.
final class AdvancedParser {
    /// The bit of a place that the first look-around has. Those below are [Places].
    static final int FIRST_LOOK = 64;

    private static final int MOST_LOOKS = 25;
    private static final int MOST_COPIES = 255;
    private static final int DEEPEST = 200;
    private static final int MOST_GROUPS = 200;
    private static final Node NOTHING = new Node.Sequence(List.of());

    /// A test of what follows a place or precedes it, which an anchor asks for by its bit.
    record Look(Node body, boolean ahead, boolean negated) {}

    final List<Look> looks = new ArrayList<>();

    /// The repetitions written as `{n}`, which prefer whatever their body does.
    final Set<Node> exact = Collections.newSetFromMap(new IdentityHashMap<>());

    int groups;

    private final String source;
    private final LetterClasses classes;
    private int at;
    private int depth;
    private int openLooks;
    private boolean anyCase;
    private boolean stopsAtLines;
    private boolean anchorsAtLines;
    private boolean expanded;
    private boolean literal;

    AdvancedParser(String source, String flags, LetterClasses classes) {
        this.source = source;
        this.classes = classes;
        flags.chars().forEach(this::option);
    }

    private void option(int letter) {
        switch (letter) {
            case 'c', 'i' -> anyCase = letter == 'i';
            case 'm', 'n', 'p', 's', 'w' -> {
                stopsAtLines = letter != 's' && letter != 'w';
                anchorsAtLines = letter != 's' && letter != 'p';
            }
            case 't', 'x' -> expanded = letter == 'x';
            case 'q' -> literal = true;
            case 'b', 'e' ->
                    throw unsupported(
                            "POSIX's basic and extended syntaxes are not supported. Leave out the option "
                                    + (char) letter);
            default -> throw invalid("there is no option " + Character.toString(letter));
        }
    }

    private static CoppiceException invalid(String cause) {
        return new CoppiceException(
                ErrorCode.CANNOT_COMPILE_REGEXP, "Invalid regular expression: " + cause);
    }

    private static CoppiceException unsupported(String cause) {
        return new CoppiceException(ErrorCode.NOT_IMPLEMENTED, "In a regular expression, " + cause);
    }

    Node parse() {
        literal = literal || takes("***=");
        if (!literal) {
            at += source.startsWith("***:") ? 4 : 0;
            if (source.startsWith("(?", at)
                    && at + 2 < source.length()
                    && Character.isLetter(source.charAt(at + 2))) {
                for (at += 2; !takes(")"); ) {
                    option(next("the options are not closed"));
                }
            }
        }
        if (literal) {
            return new Node.Sequence(
                    source.substring(at)
                            .codePoints()
                            .<Node>mapToObj(c -> new Node.OneOf(range(c, c)))
                            .toList());
        }
        Node pattern = choice();
        if (at < source.length()) {
            throw invalid("parentheses () are not balanced");
        }
        return pattern;
    }

    private boolean takes(String text) {
        boolean found = source.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    private int peek() {
        return at < source.length() ? source.codePointAt(at) : -1;
    }

    private int next(String ifNone) {
        int character = peek();
        if (character < 0) {
            throw invalid(ifNone);
        }
        at += Character.charCount(character);
        return character;
    }

    /// The next character that is no comment and, in the expanded syntax, no blank.
    private int upcoming() {
        while (true) {
            boolean line = expanded && peek() == '#';
            if (line || source.startsWith("(?#", at)) {
                int end = source.indexOf(line ? '\n' : ')', at);
                at = end < 0 ? source.length() : end + 1;
            } else if (expanded && peek() >= 0 && Character.isWhitespace(peek())) {
                at++;
            } else {
                return peek();
            }
        }
    }

    private Node choice() {
        if (++depth > DEEPEST || groups > MOST_GROUPS) {
            throw invalid(
                    "it has more than "
                            + MOST_GROUPS
                            + " groups, or is nested more than "
                            + DEEPEST
                            + " deep");
        }
        List<Node> branches = new ArrayList<>();
        do {
            List<Node> items = new ArrayList<>();
            while (upcoming() >= 0 && peek() != '|' && peek() != ')') {
                Node constraint = constraint();
                items.add(constraint != null ? constraint : quantified(atom()));
            }
            branches.add(new Node.Sequence(items));
        } while (takes("|"));
        depth--;
        return branches.size() == 1 ? branches.getFirst() : new Node.Choice(branches);
    }

    private Node closed() {
        Node body = choice();
        if (!takes(")")) {
            throw invalid("parentheses () are not balanced");
        }
        return body;
    }

    private @Nullable Node constraint() {
        for (String opening : List.of("(?=", "(?!", "(?<=", "(?<!")) {
            if (takes(opening)) {
                openLooks++;
                Node body = closed();
                openLooks--;
                return look(new Look(body, opening.length() == 3, opening.endsWith("!")));
            }
        }
        if (takes("\\m") || takes("[[:<:]]")) {
            return between(false, true);
        }
        if (takes("\\M") || takes("[[:>:]]")) {
            return between(true, false);
        }
        if (takes("\\y") || takes("\\Y")) {
            boolean edge = source.charAt(at - 1) == 'y';
            return look(
                    new Look(
                            new Node.Choice(List.of(between(true, !edge), between(false, edge))),
                            true,
                            false));
        }
        int place =
                takes("^")
                        ? (anchorsAtLines ? Places.LINE_START : Places.TEXT_START)
                        : takes("$")
                                ? (anchorsAtLines ? Places.LINE_END : Places.TEXT_END)
                                : takes("\\A")
                                        ? Places.TEXT_START
                                        : takes("\\Z") ? Places.TEXT_END : 0;
        return place == 0 ? null : new Node.Anchor(place);
    }

    private Node between(boolean wordBefore, boolean wordAfter) {
        Node word = new Node.OneOf(named("word"));
        return new Node.Sequence(
                List.of(
                        look(new Look(word, false, !wordBefore)),
                        look(new Look(word, true, !wordAfter))));
    }

    private Node look(Look look) {
        if (!looks.contains(look)) {
            looks.add(look);
        }
        if (looks.size() > MOST_LOOKS) {
            throw invalid("it has more than " + MOST_LOOKS + " look-arounds");
        }
        return new Node.Anchor(FIRST_LOOK << looks.indexOf(look));
    }

    private boolean startsBound() {
        int start = at;
        boolean found = takes("{") && upcoming() >= '0' && peek() <= '9';
        at = start;
        return found;
    }

    private Node atom() {
        if (startsBound() || "*+?".indexOf(peek()) >= 0) {
            throw invalid("a quantifier has nothing to repeat");
        }
        if (takes("(?:") || (openLooks > 0 && takes("("))) {
            return closed();
        }
        int character = next("it ends too soon");
        return switch (character) {
            case '(' -> new Node.Group(++groups, closed());
            case '.' -> new Node.OneOf(allBut(List.of()));
            case '[' -> new Node.OneOf(bracket());
            case '\\' -> {
                CharacterSet set = shorthand();
                int meant = set == null ? escape(false) : 0;
                yield new Node.OneOf(set != null ? set : range(meant, meant));
            }
            default -> new Node.OneOf(range(character, character));
        };
    }

    private Node quantified(Node body) {
        int sign = upcoming();
        int min = sign == '+' ? 1 : 0;
        int max = sign == '?' ? 1 : Node.UNBOUNDED;
        boolean ranges = true;
        if (startsBound()) {
            at++;
            min = count();
            ranges = takes(",");
            max = !ranges ? min : upcoming() == '}' ? Node.UNBOUNDED : count();
            if (!takes("}") || (max != Node.UNBOUNDED && max < min)) {
                throw invalid("a count of repetitions is {n}, {n,} or {n,m}");
            }
        } else if (!takes("*") && !takes("+") && !takes("?")) {
            return body;
        }
        Node repeat = new Node.Repeat(body, min, max, !takes("?") || !ranges);
        if (!ranges) {
            exact.add(repeat);
        }
        return max == 0 ? NOTHING : repeat;
    }

    private int count() {
        int count = upcoming() < 0 ? -1 : digits(10, 1, 4);
        if (count < 0 || count > MOST_COPIES) {
            throw invalid("a count of repetitions is from 0 to " + MOST_COPIES);
        }
        upcoming();
        return count;
    }

    /// A number, which is negative if it has too few digits or is too large for a character.
    private int digits(int radix, int fewest, int most) {
        long value = 0;
        int count = 0;
        for (;
                count < most && peek() >= 0 && peek() < 0x80 && Character.digit(peek(), radix) >= 0;
                count++) {
            value =
                    Math.min(
                            value * radix + Character.digit(source.charAt(at++), radix),
                            CharacterSet.END);
        }
        return count < fewest || value == CharacterSet.END ? -1 : (int) value;
    }

    private CharacterSet range(int first, int last) {
        return anyCase ? classes.inAnyCase(first, last) : CharacterSet.range(first, last);
    }

    private CharacterSet allBut(List<CharacterSet> sets) {
        return CharacterSet.union(
                        stopsAtLines
                                ? Stream.concat(sets.stream(), Stream.of(CharacterSet.of('\n')))
                                        .toList()
                                : sets)
                .complement();
    }

    private CharacterSet named(String name) {
        CharacterSet set = classes.named(anyCase && name.matches("lower|upper") ? "alpha" : name);
        if (set == null) {
            throw invalid("there is no class [:" + name + ":]");
        }
        return set;
    }

    /// The class whose letter follows a backslash, if any.
    private @Nullable CharacterSet shorthand() {
        int which = "dswDSW".indexOf(peek());
        if (which < 0) {
            return null;
        }
        at++;
        CharacterSet set = named(List.of("digit", "space", "word").get(which % 3));
        return which < 3 ? set : set.complement();
    }

    /// The character that an escape stands for, after its backslash.
    private int escape(boolean inBracket) {
        int start = at;
        int letter = next("it ends in a backslash");
        int simple = "abBefnrtv".indexOf(letter);
        int meant =
                switch (letter) {
                    case 'c' -> next("it ends in \\c") & 0x1F;
                    case 'u' -> digits(16, 4, 4);
                    case 'U' -> digits(16, 8, 8);
                    case 'x' -> digits(16, 1, 255);
                    case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9' -> {
                        at = start;
                        int number = digits(10, 1, 255);
                        if (letter != '0'
                                && (at == start + 1 || (number > 0 && number <= groups))) {
                            throw inBracket || number > groups
                                    ? invalid("a back reference names no group")
                                    : unsupported(
                                            "back references such as \\1 are not supported, since matching then has no bound in time");
                        }
                        at = start;
                        int octal = digits(8, 1, 3);
                        at -= octal > 0xFF ? 1 : 0;
                        yield octal > 0xFF ? octal >> 3 : octal;
                    }
                    default ->
                            simple >= 0
                                    ? "\007\b\\\033\f\n\r\t\013".charAt(simple)
                                    : letter < 0x80 && Character.isLetter(letter) ? -1 : letter;
                };
        if (meant < 0) {
            throw invalid("\\" + source.substring(start, at) + " is no escape");
        }
        return meant;
    }

    private CharacterSet bracket() {
        boolean negated = takes("^");
        List<CharacterSet> sets = new ArrayList<>();
        while (sets.isEmpty() || !takes("]")) {
            int start = at;
            CharacterSet whole =
                    takes("[:") ? named(until(":]")) : takes("\\") ? shorthand() : null;
            if (whole == null) {
                at = start;
                boolean dash = peek() == '-' && !sets.isEmpty();
                int first = member();
                boolean spans = peek() == '-' && !source.startsWith("-]", at) && takes("-");
                int last = spans ? member() : first;
                if (last < first || (dash && peek() != ']') || (dash && spans)) {
                    throw invalid("a range of characters is not valid");
                }
                whole = range(first, last);
            }
            sets.add(whole);
        }
        return negated ? allBut(sets) : CharacterSet.union(sets);
    }

    private int member() {
        if (source.startsWith("[:", at)) {
            throw invalid("a class cannot end a range of characters");
        }
        if (takes("[.") || takes("[=")) {
            String name = until(source.charAt(at - 1) + "]");
            if (name.codePointCount(0, name.length()) != 1) {
                throw unsupported("a collating element is one character");
            }
            return name.codePointAt(0);
        }
        return takes("\\") ? escape(true) : next("brackets [] are not balanced");
    }

    private String until(String closing) {
        int end = source.indexOf(closing, at);
        if (end < 0) {
            throw invalid("brackets [] are not balanced");
        }
        String text = source.substring(at, end);
        at = end + closing.length();
        return text;
    }
}
