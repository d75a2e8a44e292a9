package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;
import static io.coppice.postgres.routine.Rowwise.writing;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.text.Normalizer2;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.string.LetterCase;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Collation;
import io.coppice.sql.parse.Lexemes;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// The routines that know characters: their case, their numbers and their normal forms.
final class Letters {
    /// The languages whose case differs from the usual one.
    private static final Set<String> OWN_CASE = Set.of("tr", "az", "lt", "el", "hy");

    private static final Pattern ESCAPE =
            Pattern.compile(
                    "\\\\(?:\\\\|u?(\\p{XDigit}{4})|\\+(\\p{XDigit}{6})|U(\\p{XDigit}{8})|)");
    private static final Pattern NAME_PART =
            Pattern.compile(
                    "\\s*(?:\"((?:[^\"]++|\"\")++)\"|([A-Za-z_[^\\p{ASCII}]][\\w$[^\\p{ASCII}]]*))\\s*");

    private Letters() {}

    static List<Routine> all() {
        return List.of(
                routine("lower(text) text")
                        .is("In lower case, by the collation.")
                        .collated()
                        .binds(PIECEWISE, call -> inCase(call, false)),
                routine("upper(text) text")
                        .is("In upper case, by the collation.")
                        .collated()
                        .binds(PIECEWISE, call -> inCase(call, true)),
                routine("initcap(text) text")
                        .is("With each word's first letter in upper case, and the others in lower.")
                        .collated()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    Collation collation = Collations.of(call);
                                    return mapped(
                                            call,
                                            text ->
                                                    collation.mapsCaseFully()
                                                                    && !collation.ordersByBytes()
                                                            ? UCharacter.toTitleCase(
                                                                    collation.locale(), text, null)
                                                            : capitalised(text, collation));
                                }),
                routine("casefold(text) text")
                        .is("Without distinctions of case, by the collation.")
                        .collated()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    Collation collation = Collations.of(call);
                                    return collation.mapsCaseFully()
                                            ? mapped(
                                                    call,
                                                    text ->
                                                            UCharacter.foldCase(
                                                                    text,
                                                                    !collation
                                                                            .locale()
                                                                            .getLanguage()
                                                                            .matches("tr|az")))
                                            : collation.name().equals("pg_c_utf8")
                                                    ? mapped(
                                                            call,
                                                            text ->
                                                                    text.codePoints()
                                                                            .mapToObj(letter ->
                                                                                    Character
                                                                                            .toString(
                                                                                                    UCharacter
                                                                                                            .foldCase(
                                                                                                                    letter,
                                                                                                                    true)))
                                                                            .collect(
                                                                                    Collectors
                                                                                            .joining()))
                                                    : Routine.call(
                                                            call.environment(),
                                                            "lower(text)",
                                                            call.argument(0));
                                }),
                rowwise(
                        "ascii(text) int4",
                        "The number of the first character.",
                        (row, out) ->
                                out.appendLong(
                                        row.start(0) == row.end(0)
                                                ? 0
                                                : row.text(0).codePointAt(0))),
                writing(
                        "chr(int4) text",
                        "The character with a number.",
                        (row, out) -> out.append(character(row.integer(0)))),
                writing(
                        "normalize(text, text = 'NFC') text",
                        "In a normal form of Unicode.",
                        (row, out) -> out.append(form(row.text(1)).normalize(row.text(0)))),
                rowwise(
                        "is_normalized(text, text = 'NFC') bool",
                        "Whether it is in a normal form of Unicode.",
                        (row, out) ->
                                out.appendLong(
                                        form(row.text(1)).isNormalized(row.text(0)) ? 1 : 0)),
                rowwise(
                        "unicode_assigned(text) bool",
                        "Whether Unicode has all its characters.",
                        (row, out) ->
                                out.appendLong(
                                        row.text(0).codePoints().allMatch(Character::isDefined)
                                                ? 1
                                                : 0)),
                writing(
                        "unistr(text) text",
                        "With characters for escapes such as `\\0061`.",
                        (row, out) -> out.append(unescaped(row.text(0)))),
                rowwise(
                        "parse_ident(str text, strict bool = true) text[]",
                        "The parts of a qualified name.",
                        Letters::nameParts));
    }

    private static Expression mapped(CallSite call, UnaryOperator<String> change) {
        return call.returns(DataType.STRING)
                .costs(100)
                .computes(
                        Row.kernel(
                                call,
                                DataType.STRING,
                                () -> (row, out) -> out.appendString(change.apply(row.text(0)))))
                .unbounded();
    }

    private static Expression inCase(CallSite call, boolean upper) {
        Collation collation = Collations.of(call);
        Locale locale = collation.locale();
        if (collation.knowsOnlyAscii()) {
            return call.call(upper ? "upper" : "lower", call.argument(0));
        }
        if (OWN_CASE.contains(locale.getLanguage())
                && (collation.mapsCaseFully() || locale.getLanguage().matches("tr|az"))) {
            return mapped(
                    call,
                    text ->
                            upper
                                    ? UCharacter.toUpperCase(locale, text)
                                    : UCharacter.toLowerCase(locale, text));
        }
        return collation.mapsCaseFully()
                ? call.call(upper ? "upperUTF8" : "lowerUTF8", call.argument(0))
                : LetterCase.bindSimple(call, upper);
    }

    /// A word is a run of letters and digits.
    private static String capitalised(String text, Collation collation) {
        StringBuilder out = new StringBuilder();
        boolean inWord = false;
        for (int letter : text.codePoints().toArray()) {
            boolean known = letter < 0x80 || !collation.knowsOnlyAscii();
            if (collation.mapsCaseFully()) {
                String one = Character.toString(letter);
                out.append(
                        inWord
                                ? one.toLowerCase(Locale.ROOT)
                                : UCharacter.toTitleCase(Locale.ROOT, one, null));
            } else {
                out.appendCodePoint(
                        !known
                                ? letter
                                : inWord
                                        ? Character.toLowerCase(letter)
                                        : Character.toUpperCase(letter));
            }
            inWord = known && (Character.isAlphabetic(letter) || Character.isDigit(letter));
        }
        return out.toString();
    }

    private static String character(long number) {
        if (number <= 0
                || number > Character.MAX_CODE_POINT
                || Character.getType((int) number) == Character.SURROGATE) {
            throw Rowwise.invalid("No character of a text has the number " + number);
        }
        return Character.toString((int) number);
    }

    private static Normalizer2 form(String name) {
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "NFC" -> Normalizer2.getNFCInstance();
            case "NFD" -> Normalizer2.getNFDInstance();
            case "NFKC" -> Normalizer2.getNFKCInstance();
            case "NFKD" -> Normalizer2.getNFKDInstance();
            default ->
                    throw Rowwise.invalid(
                            "The normal forms are NFC, NFD, NFKC and NFKD, not " + name);
        };
    }

    private static String unescaped(String text) {
        String plain =
                ESCAPE.matcher(text)
                        .replaceAll(escape -> {
                            if (escape.group().equals("\\\\")) {
                                return escape.group();
                            }
                            long number =
                                    escape.group().length() == 1
                                            ? 0
                                            : Long.parseLong(
                                                    escape.group().replaceFirst("\\\\[uU+]?", ""),
                                                    16);
                            if (number == 0 || number > Character.MAX_CODE_POINT) {
                                throw Rowwise.invalid(
                                        "Invalid Unicode escape. Write \\XXXX, \\+XXXXXX, \\uXXXX or \\UXXXXXXXX");
                            }
                            return Matcher.quoteReplacement(Character.toString((int) number));
                        });
        // Half of a surrogate pair is no character.
        return plain.codePoints().mapToObj(Letters::character).collect(Collectors.joining());
    }

    private static void nameParts(Row row, VectorBuilder out) {
        String text = row.text(0);
        Matcher part = NAME_PART.matcher(text);
        int at = -1;
        do {
            if (!part.region(at + 1, text.length()).lookingAt()
                    || (row.truth(1)
                            && part.end() < text.length()
                            && text.charAt(part.end()) != '.')) {
                throw Rowwise.invalid("The string is not a valid name: \"" + text + "\"");
            }
            out.child(0)
                    .appendString(
                            part.group(1) != null
                                    ? part.group(1).replace("\"\"", "\"")
                                    : Lexemes.folded(part.group(2)));
            at = part.end();
        } while (text.startsWith(".", at));
        out.endRow();
    }
}
