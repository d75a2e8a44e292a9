package io.coppice.postgres.function.pattern;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.writing;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.text.TextBuffer;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// LIKE and ILIKE. They become the engine's `like`, and so skip data as that does.
public final class LikeRoutines {
    /// The types of the sides. A `char(n)` is matched with its padding, and a `citext` in any case.
    static final List<String> SIDES =
            List.of("text, text", "bpchar, text", "citext, citext", "citext, text");

    private LikeRoutines() {}

    public static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String symbol : List.of("~~", "!~~", "~~*", "!~~*")) {
            boolean negated = symbol.startsWith("!");
            String summary = (negated ? "NOT " : "") + (symbol.endsWith("*") ? "ILIKE." : "LIKE.");
            for (String sides : SIDES) {
                Routine.Draft draft = routine(symbol + "(" + sides + ") bool").is(summary);
                routines.add(
                        symbol.endsWith("*") || sides.startsWith("citext")
                                ? draft.collated()
                                        .binds(
                                                RANGE_TEST,
                                                call -> like(call, "lower(text)", negated))
                                : draft.binds(RANGE_TEST, call -> like(call, null, negated)));
            }
            if (!symbol.endsWith("*")) {
                routines.add(
                        routine(symbol + "(bytea, bytea) bool")
                                .is(summary)
                                .binds(
                                        FEW_VALUES,
                                        call -> like(call, "_characters(bytea)", negated)));
            }
        }
        routines.add(
                writing(
                        "_characters(bytea) text",
                        "A character for each byte.",
                        (row, out) -> out.append(new String(Rowwise.bytes(row, 0), ISO_8859_1))));
        routines.add(
                writing(
                        "_like_pattern(text) text",
                        "A pattern in which a backslash stands only before a wildcard or a backslash.",
                        LikeRoutines::forEngine));
        routines.add(
                writing(
                        "like_escape(text, text) text",
                        "A pattern of LIKE, with a backslash for its escape character.",
                        (row, out) -> out.append(withBackslashes(row.text(0), row.text(1)))));
        routines.add(
                writing(
                        "like_escape(bytea, bytea) bytea",
                        "A pattern of LIKE, with a backslash for its escape byte.",
                        (row, out) ->
                                out.append(
                                        withBackslashes(
                                                        new String(
                                                                Rowwise.bytes(row, 0), ISO_8859_1),
                                                        new String(
                                                                Rowwise.bytes(row, 1), ISO_8859_1))
                                                .getBytes(ISO_8859_1))));
        return routines;
    }

    /// @param first the key of a routine that both sides go through
    private static Expression like(CallSite call, @Nullable String first, boolean negated) {
        if (first != null) {
            call.arguments().replaceAll(side -> Routine.call(call.environment(), first, side));
        }
        return call.call(
                negated ? "notLike" : "like",
                Rowwise.plain(call, 0),
                Routine.call(call.environment(), "_like_pattern(text)", call.argument(1)));
    }

    private static void forEngine(Row row, TextBuffer out) {
        byte[] pattern = row.bytes(0);
        for (int at = row.start(0); at < row.end(0); at++) {
            if (pattern[at] == '\\') {
                if (++at == row.end(0)) {
                    throw new CoppiceException(
                            ErrorCode.INVALID_ESCAPE,
                            "A pattern of LIKE must not end with its escape character");
                }
                out.append("%_\\".indexOf(pattern[at]) >= 0 ? "\\" : "");
            }
            out.append(pattern[at]);
        }
    }

    /// The escape character, or -1 for none.
    static int escape(String text) {
        if (text.codePointCount(0, text.length()) > 1) {
            throw new CoppiceException(
                    ErrorCode.INVALID_ESCAPE, "An escape string is empty or one character");
        }
        return text.isEmpty() ? -1 : text.codePointAt(0);
    }

    private static String withBackslashes(String pattern, String escapeText) {
        int escape = escape(escapeText);
        StringBuilder out = new StringBuilder();
        boolean escaped = false;
        for (int character : pattern.codePoints().toArray()) {
            boolean escapes = character == escape && !escaped;
            out.append(
                    escapes
                            ? "\\"
                            : character == '\\' && !escaped
                                    ? "\\\\"
                                    : Character.toString(character));
            escaped = escapes;
        }
        return out.toString();
    }
}
