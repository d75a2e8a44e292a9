package io.coppice.postgres.function.pattern;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.writing;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.string.Utf8;
import io.coppice.core.regex.MatchFinder;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import java.util.ArrayList;
import java.util.List;

/// The routines of regular expressions and of SIMILAR TO.
public final class RegexRoutines {
    private static final DataType TEXT = DataType.STRING.withNullable(true);
    private static final DataType TEXTS = DataType.array(TEXT);
    private static final String SUBJECT = "string text, pattern text";
    private static final String FLAGS = ", flags text = ''";
    private static final Search.Flags NO_FLAGS = new Search.Flags(Search.Flags.NONE, "", false);

    private RegexRoutines() {}

    public static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String sides : LikeRoutines.SIDES) {
            for (String symbol : List.of("~", "~*")) {
                String key = symbol + "(" + sides.replace(" ", "") + ")";
                Search.Flags flags =
                        new Search.Flags(
                                Search.Flags.NONE,
                                symbol.endsWith("*") || sides.startsWith("citext") ? "i" : "",
                                false);
                String manner = flags.implied().isEmpty() ? "." : ", in any case.";
                routines.add(
                        routine(symbol + "(" + sides + ") bool")
                                .is("Whether a regular expression matches" + manner)
                                .collated()
                                .binds(RANGE_TEST, call -> Search.test(call, flags)));
                routines.add(
                        routine("!" + symbol + "(" + sides + ") bool")
                                .is("Whether a regular expression does not match" + manner)
                                .collated()
                                .binds(
                                        RANGE_TEST,
                                        call ->
                                                call.call(
                                                        "not",
                                                        Routine.call(
                                                                call.environment(),
                                                                key,
                                                                call.argument(0),
                                                                call.argument(1)))));
            }
        }
        for (String subject : List.of(SUBJECT, "string citext, pattern citext")) {
            String implied = subject.equals(SUBJECT) ? "" : "i";
            Search.Flags once = new Search.Flags(2, implied, false);
            routines.addAll(
                    List.of(
                            searching(
                                    "regexp_match(" + subject + FLAGS + ") text[]",
                                    "What the groups of the first match took, or the whole match.",
                                    TEXTS.withNullable(true),
                                    once,
                                    (search, row, out) -> {
                                        if (search.find()) {
                                            groups(search, row, out);
                                        } else {
                                            out.appendNull();
                                        }
                                    }),
                            searching(
                                    "regexp_matches(" + subject + FLAGS + ") setof text[]",
                                    "A row for the first match, or with the flag `g` for each.",
                                    DataType.array(TEXTS),
                                    new Search.Flags(2, implied, true),
                                    (search, row, out) -> {
                                        for (boolean more = true;
                                                more && search.find();
                                                more = search.isGlobal()) {
                                            groups(search, row, out.child(0));
                                        }
                                        out.endRow();
                                    }),
                            searching(
                                    "regexp_split_to_array(" + subject + FLAGS + ") text[]",
                                    "The fields between the matches.",
                                    TEXTS,
                                    once,
                                    RegexRoutines::split),
                            searching(
                                    "regexp_split_to_table(" + subject + FLAGS + ") setof text",
                                    "A row for each field between the matches.",
                                    TEXTS,
                                    once,
                                    RegexRoutines::split),
                            searching(
                                    "regexp_replace("
                                            + subject
                                            + ", replacement text"
                                            + FLAGS
                                            + ") text",
                                    "With the first match replaced, or with the flag `g` each.",
                                    DataType.STRING,
                                    new Search.Flags(3, implied, true),
                                    (search, row, out) ->
                                            replace(search, row, search.isGlobal() ? 0 : 1, out))));
        }
        routines.addAll(
                List.of(
                        routine("regexp_like(" + SUBJECT + FLAGS + ") bool")
                                .is("Whether a regular expression matches.")
                                .collated()
                                .binds(
                                        RANGE_TEST,
                                        call -> Search.test(call, new Search.Flags(2, "", false))),
                        searching(
                                "regexp_replace("
                                        + SUBJECT
                                        + ", replacement text, start int4) text",
                                "With the first match from a position replaced.",
                                DataType.STRING,
                                NO_FLAGS,
                                (search, row, out) ->
                                        replace(
                                                search,
                                                row,
                                                starts(search, row, 3) ? 1 : Long.MAX_VALUE,
                                                out)),
                        searching(
                                "regexp_replace("
                                        + SUBJECT
                                        + ", replacement text, start int4, n int4"
                                        + FLAGS
                                        + ") text",
                                "With the Nth match from a position replaced, or for 0 each.",
                                DataType.STRING,
                                new Search.Flags(5, "", true),
                                (search, row, out) -> {
                                    long which = atLeast(0, row, 4);
                                    replace(
                                            search,
                                            row,
                                            starts(search, row, 3) ? which : Long.MAX_VALUE,
                                            out);
                                }),
                        searching(
                                "regexp_count(" + SUBJECT + ", start int4 = 1" + FLAGS + ") int4",
                                "The number of matches from a position.",
                                DataType.INT32,
                                new Search.Flags(3, "", false),
                                (search, row, out) -> {
                                    int count = 0;
                                    for (boolean inside = starts(search, row, 2);
                                            inside && search.find(); ) {
                                        count++;
                                    }
                                    out.appendLong(count);
                                }),
                        searching(
                                "regexp_instr("
                                        + SUBJECT
                                        + ", start int4 = 1, n int4 = 1, endoption int4 = 0"
                                        + FLAGS
                                        + ", subexpr int4 = 0) int4",
                                "Where the Nth match, or a group of it, starts or ends, or 0.",
                                DataType.INT32,
                                new Search.Flags(5, "", false),
                                (search, row, out) -> {
                                    if (row.integer(4) >>> 1 != 0) {
                                        throw Rowwise.invalid(
                                                "The endoption of regexp_instr is 0 or 1");
                                    }
                                    int group = foundGroup(search, row, 6);
                                    int place =
                                            group < 0
                                                    ? -1
                                                    : row.truth(4)
                                                            ? search.finder().end(group)
                                                            : search.finder().start(group);
                                    out.appendLong(
                                            place < 0
                                                    ? 0
                                                    : 1
                                                            + Utf8.count(
                                                                    row.bytes(0),
                                                                    row.start(0),
                                                                    place));
                                }),
                        searching(
                                "regexp_substr("
                                        + SUBJECT
                                        + ", start int4 = 1, n int4 = 1"
                                        + FLAGS
                                        + ", subexpr int4 = 0) text",
                                "The Nth match, or a group of it.",
                                TEXT,
                                new Search.Flags(4, "", false),
                                (search, row, out) -> {
                                    int group = foundGroup(search, row, 5);
                                    search.appendGroup(
                                            group < 0 ? Integer.MAX_VALUE : group, row, out);
                                }),
                        searching(
                                "substring(text, text) text",
                                "What the first group of the first match took, or the whole match.",
                                TEXT,
                                NO_FLAGS,
                                (search, row, out) ->
                                        search.appendGroup(
                                                search.find()
                                                        ? Math.min(1, search.groupCount())
                                                        : Integer.MAX_VALUE,
                                                row,
                                                out)),
                        routine("substring(text, text, text) text")
                                .is(
                                        "The part between the escaped quotes of a pattern of SIMILAR TO.")
                                .collated()
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                Routine.call(
                                                        call.environment(),
                                                        "substring(text,text)",
                                                        call.argument(0),
                                                        Routine.call(
                                                                call.environment(),
                                                                "similar_to_escape(text,text)",
                                                                call.argument(1),
                                                                call.argument(2)))),
                        writing(
                                "similar_to_escape(text, text = '\\') text",
                                "The regular expression for a pattern of SIMILAR TO.",
                                (row, out) ->
                                        out.append(
                                                similar(
                                                        row.text(0),
                                                        LikeRoutines.escape(row.text(1)))))));
        return routines;
    }

    private static Routine searching(
            String signature, String summary, DataType type, Search.Flags flags, Search.Use use) {
        return routine(signature)
                .is(summary)
                .collated()
                .binds(FEW_VALUES, call -> Search.bind(call, type, flags, use));
    }

    private static long atLeast(int least, Row row, int argument) {
        if (row.integer(argument) < least) {
            throw Rowwise.invalid(
                    "Argument "
                            + (argument + 1)
                            + " must be at least "
                            + least
                            + ", not "
                            + row.integer(argument));
        }
        return row.integer(argument);
    }

    /// Goes to the position in an argument, unless that is beyond the text's end.
    private static boolean starts(Search search, Row row, int argument) {
        long skipped = atLeast(1, row, argument) - 1;
        int place = Utf8.skip(row.bytes(0), row.start(0), row.end(0), skipped);
        search.finder().skipTo(place);
        return Utf8.count(row.bytes(0), row.start(0), place) == skipped;
    }

    /// Finds the Nth match, and gives the group that an argument asks for, or -1 for no such match
    /// or group. In a pattern without groups, the first is the whole match.
    private static int foundGroup(Search search, Row row, int argument) {
        long group = atLeast(0, row, argument);
        long left = atLeast(1, row, 3);
        for (boolean inside = starts(search, row, 2); inside && left > 0 && search.find(); ) {
            left--;
        }
        return left > 0 || group > Math.max(1, search.groupCount())
                ? -1
                : (int) Math.min(group, search.groupCount());
    }

    private static void groups(Search search, Row row, VectorBuilder out) {
        for (int group = Math.min(1, search.groupCount()); group <= search.groupCount(); group++) {
            search.appendGroup(group, row, out.child(0));
        }
        out.endRow();
    }

    /// An empty match at either end of the text, or right after another match, separates nothing.
    private static void split(Search search, Row row, VectorBuilder out) {
        MatchFinder match = search.finder();
        int at = row.start(0);
        while (match.find()) {
            if (match.start(0) < row.end(0) && match.end(0) > at) {
                out.child(0).appendBytes(row.bytes(0), at, match.start(0) - at);
                at = match.end(0);
            }
        }
        out.child(0).appendBytes(row.bytes(0), at, row.end(0) - at);
        out.endRow();
    }

    /// @param which the number of the match, or 0 for all
    private static void replace(Search search, Row row, long which, VectorBuilder out) {
        MatchFinder match = search.finder();
        TextBuffer text = search.text;
        byte[] replacement = row.bytes(2);
        int copied = row.start(0);
        text.clear();
        for (long count = 1; (which == 0 || count <= which) && match.find(); count++) {
            if (count < which) {
                continue;
            }
            text.append(row.bytes(0), copied, match.start(0));
            copied = match.end(0);
            for (int at = row.start(2), end = row.end(2); at < end; at++) {
                int escaped = replacement[at] == '\\' && at + 1 < end ? replacement[at + 1] : 0;
                int group =
                        escaped == '&' ? 0 : escaped >= '1' && escaped <= '9' ? escaped - '0' : -1;
                if (group < 0) {
                    text.append(replacement[at]);
                } else if (group <= search.groupCount() && match.start(group) >= 0) {
                    text.append(row.bytes(0), match.start(group), match.end(group));
                }
                at += group >= 0 || escaped == '\\' ? 1 : 0;
            }
        }
        text.append(row.bytes(0), copied, row.end(0));
        out.appendBytes(text.bytes(), 0, text.size());
    }

    /// The text before the first escaped quote takes as little as it can, and that up to the second
    /// as much.
    private static String similar(String pattern, int escape) {
        StringBuilder out = new StringBuilder("^(?:");
        int quotes = 0;
        int openBrackets = 0;
        int firstMember = 0;
        int[] characters = pattern.codePoints().toArray();
        for (int at = 0; at < characters.length; at++) {
            int character = characters[at];
            if (character == escape) {
                if (++at == characters.length) {
                    break;
                }
                if (characters[at] != '"' || openBrackets > 0) {
                    out.append('\\').appendCodePoint(characters[at]);
                } else if (++quotes <= 2) {
                    out.append(quotes == 1 ? "){1,1}?(" : "){1,1}(?:");
                } else {
                    throw new CoppiceException(
                            ErrorCode.INVALID_ESCAPE,
                            "A pattern of SIMILAR TO has at most two escaped double quotes");
                }
            } else if (openBrackets > 0 || character == '[') {
                if (openBrackets == 0) {
                    firstMember =
                            at + (at + 1 < characters.length && characters[at + 1] == '^' ? 2 : 1);
                }
                openBrackets +=
                        character == '[' ? 1 : character == ']' && at > firstMember ? -1 : 0;
                out.append(character == '\\' ? "\\" : "").appendCodePoint(character);
            } else {
                out.append(
                        switch (character) {
                            case '%' -> ".*";
                            case '_' -> ".";
                            case '(' -> "(?:";
                            case '\\', '.', '^', '$' -> "\\" + (char) character;
                            default -> Character.toString(character);
                        });
            }
        }
        return out.append(")$").toString();
    }
}
