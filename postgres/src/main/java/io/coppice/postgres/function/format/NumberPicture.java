package io.coppice.postgres.function.format;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A picture of a number, such as `FM999,990.00`: its marks, and what they say together.
final class NumberPicture {
    /// In the locale `C`, `D` is the point and `G` the comma.
    enum Mark {
        NINE("9"),
        ZERO("0"),
        POINT(".", "D"),
        COMMA(",", "G"),
        EEEE("EEEE"),
        FM("FM"),
        L("L"),
        MI("MI"),
        PL("PL"),
        PR("PR"),
        RN("RN"),
        SG("SG"),
        /// These show nothing.
        IDLE("B", "C", "SP"),
        S("S"),
        TH("TH"),
        V("V"),
        LITERAL;

        private final String names;

        Mark(String... names) {
            this.names = String.join(" ", names);
        }

        private @Nullable String nameAt(String text, int at) {
            return Stream.of(names.split(" ", -1))
                    .filter(name -> !name.isEmpty() && TimePicture.hasWord(text, at, name))
                    .findFirst()
                    .orElse(null);
        }
    }

    /// A mark as it is written.
    record Node(Mark mark, String text) {}

    final List<Node> nodes = new ArrayList<>();
    private final Set<Mark> marks = EnumSet.noneOf(Mark.class);

    /// The digits before the point, after it, and after `V`.
    int whole;

    int fraction;
    int shifted;

    /// The place of the first `0` before the point, or the greatest int.
    int firstZero = Integer.MAX_VALUE;

    /// How many digits there are up to the last `0`.
    int throughZeros;

    /// The digits before `S`, or -1 if it follows the point.
    private int beforeSign = -1;

    NumberPicture(String text) {
        for (int at = 0; at < text.length(); ) {
            int start = at;
            Mark mark =
                    Stream.of(Mark.values())
                            .filter(any -> any.nameAt(text, start) != null)
                            .findFirst()
                            .orElse(Mark.LITERAL);
            if (mark == Mark.LITERAL) {
                at =
                        TimePicture.literal(
                                text,
                                at,
                                (character, _) -> nodes.add(new Node(Mark.LITERAL, character)));
            } else {
                at += requireNonNull(mark.nameAt(text, at)).length();
                add(mark);
                nodes.add(new Node(mark, text.substring(start, at)));
            }
        }
        require(
                !has(Mark.S) || !(hasLooseSign() || has(Mark.PR)),
                "S cannot go with PL, MI, SG or PR");
        require(!has(Mark.PR) || !hasLooseSign(), "PR cannot go with PL, MI or SG");
        require(!has(Mark.V) || !has(Mark.POINT), "V cannot go with a point");
        require(
                !has(Mark.EEEE)
                        || Stream.of(
                                        Mark.FM, Mark.S, Mark.PR, Mark.MI, Mark.PL, Mark.SG,
                                        Mark.RN, Mark.V)
                                .noneMatch(this::has),
                "EEEE goes only with digits and a point");
        require(
                !has(Mark.RN)
                        || (firstZero == Integer.MAX_VALUE
                                && Stream.of(
                                                Mark.POINT,
                                                Mark.S,
                                                Mark.PR,
                                                Mark.MI,
                                                Mark.PL,
                                                Mark.SG,
                                                Mark.V)
                                        .noneMatch(this::has)),
                "RN goes only with FM");
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR, "In the picture of a number, " + rule);
        }
    }

    private void add(Mark mark) {
        require(!has(Mark.EEEE), "EEEE must be last");
        require(
                !has(mark) || !(mark == Mark.POINT || mark == Mark.S || mark == Mark.RN),
                "a point, S or RN comes only once");
        if (mark == Mark.NINE || mark == Mark.ZERO) {
            require(!has(Mark.PR), "digits must be ahead of PR");
            if (mark == Mark.NINE && has(Mark.V)) {
                shifted++;
            } else if (has(Mark.POINT)) {
                fraction++;
            } else {
                firstZero = mark == Mark.ZERO ? Math.min(firstZero, whole) : firstZero;
                whole++;
            }
            throughZeros = mark == Mark.ZERO ? whole + fraction : throughZeros;
        }
        beforeSign = mark == Mark.S && !has(Mark.POINT) ? whole : beforeSign;
        marks.add(mark);
    }

    boolean has(Mark mark) {
        return marks.contains(mark);
    }

    /// Whether a sign has a place of its own, apart from the digits.
    boolean hasLooseSign() {
        return has(Mark.MI) || has(Mark.PL) || has(Mark.SG);
    }

    /// Whether `S` stands among the digits before the point, and not after them all.
    boolean signLeads() {
        return beforeSign >= 0 && beforeSign != whole + shifted;
    }
}
