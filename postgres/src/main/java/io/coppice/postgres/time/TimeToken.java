package io.coppice.postgres.time;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// One field of the text of a date, a time or an interval, in lower case.
record TimeToken(Form form, String text) {
    enum Form {
        /// Digits with colons.
        CLOCK,
        /// Parts joined by punctuation: a date, or a zone's name.
        JOINED,
        NUMBER,
        /// A number or a clock with a sign.
        SIGNED,
        WORD
    }

    private static final int LONGEST = 256;

    /// The words that end where a digit or a plus follows.
    private static final Pattern KEYWORD =
            Pattern.compile(
                    "[tjdhmsy]|jd|julian|[ap]m|ad|bc|at|on|mm|"
                            + String.join("|", Times.MONTHS)
                            + "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat");

    private static final Pattern NEXT =
            Pattern.compile(
                    "(?<clock>\\d++:[\\d:.]*+)"
                            + "|(?<joined>\\d++(?:-\\d++(?:-[\\d-]*+)?|/\\d++(?:/[\\d/]*+)?|\\.\\d++\\.[\\d.]*+"
                            + "|-[a-z\\d-]*+|/[a-z\\d/]*+|\\.(?!\\d)[a-z\\d.]*+))"
                            + "|(?<number>\\d++(?:\\.\\d++)?|\\.\\d*+)"
                            + "|(?<signed>[-+]\\s*+\\d[\\d:.-]*+)"
                            + "|(?<word>[-+]\\s*+[a-z]++)"
                            + "|(?<name>[a-z]++)(?<rest>[-+/.\\d][-+/_.:a-z\\d]*+)?"
                            + "|[\\s\\p{Punct}&&[^-+]]");

    /// The fields of a text, or none if it has anything else.
    static List<TimeToken> split(String written) {
        String text = written.strip().toLowerCase(Locale.ROOT);
        List<TimeToken> tokens = new ArrayList<>();
        Matcher next = NEXT.matcher(text);
        for (int at = 0; at < text.length(); ) {
            if (text.length() > LONGEST || !next.region(at, text.length()).lookingAt()) {
                return List.of();
            }
            at = next.end();
            String name = next.group("name");
            if (name != null) {
                String rest = next.group("rest");
                boolean alone =
                        rest == null
                                || ("-/.".indexOf(rest.charAt(0)) < 0
                                        && KEYWORD.matcher(name).matches());
                tokens.add(
                        alone
                                ? new TimeToken(Form.WORD, name)
                                : new TimeToken(Form.JOINED, next.group()));
                at = alone ? next.end("name") : at;
            }
            for (Form form : Form.values()) {
                if (next.group(form.name().toLowerCase(Locale.ROOT)) != null) {
                    tokens.add(new TimeToken(form, next.group().replaceAll("\\s", "")));
                }
            }
        }
        return tokens;
    }

    /// The microseconds of a point and the digits after it, if any.
    static long fraction(@Nullable String digits) {
        return digits == null
                ? 0
                : (long) Math.rint(Double.parseDouble("0" + digits) * Times.SECOND);
    }
}
