package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.writing;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.function.string.SubstringSearch;
import io.coppice.core.function.string.Utf8;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// The routines that measure, search, cut and fill strings: `text` by characters, and `bytea` by
/// bytes.
final class Substrings {
    /// As in PostgreSQL.
    private static final int LONGEST = (1 << 30) - 5;

    private Substrings() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String type : List.of("text", "bytea")) {
            boolean characters = type.equals("text");
            String unit = characters ? "characters" : "bytes";
            String suffix = characters ? "UTF8" : "";
            String two = type + ", " + type;
            routines.add(
                    engine(
                            "length(" + type + ") int4",
                            "The number of " + unit + ".",
                            RANGE_TEST,
                            "length" + suffix));
            routines.add(
                    engine(
                            "octet_length(" + type + ") int4",
                            "The number of bytes.",
                            RANGE_TEST,
                            "length"));
            routines.add(
                    routine("bit_length(" + type + ") int4")
                            .is("The number of bits.")
                            .binds(
                                    RANGE_TEST,
                                    call ->
                                            call.call(
                                                    "multiply",
                                                    call.call("length", call.argument(0)),
                                                    Literal.of(DataType.UINT8, 8))));
            routines.add(
                    engine(
                            "position(" + two + ") int4",
                            "Where the second string starts in the first, or 0.",
                            RANGE_TEST,
                            "position" + suffix));
            routines.add(
                    engine(
                            "reverse(" + type + ") " + type,
                            "The " + unit + " backwards.",
                            FEW_VALUES,
                            "reverse" + suffix));
            for (String rest : List.of(", int4) ", ", int4, int4) ")) {
                Routine part =
                        routine("substring(" + type + rest + type)
                                .is("So many " + unit + " from a position, or all.")
                                .binds(PIECEWISE, call -> substring(call, characters));
                routines.addAll(List.of(part, part.alias("substr")));
                routines.add(
                        writing(
                                "overlay(" + two + rest + type,
                                "With the second string in the place of so many "
                                        + unit
                                        + " from a position.",
                                (row, out) -> overlay(row, characters, out)));
            }
            String trimmed = "(" + two + (characters ? " = ' '" : "") + ") " + type;
            routines.add(
                    routine("ltrim" + trimmed)
                            .is("Without these " + unit + " at the start.")
                            .binds(PIECEWISE, call -> trim(call, "trimLeft", characters)));
            routines.add(
                    routine("rtrim" + trimmed)
                            .is("Without these " + unit + " at the end.")
                            .binds(PIECEWISE, call -> trim(call, "trimRight", characters)));
            routines.add(
                    routine("btrim" + trimmed)
                            .is("Without these " + unit + " at either end.")
                            .binds(PIECEWISE, call -> trim(call, "trimBoth", characters)));
        }
        Routine length =
                engine(
                        "char_length(text) int4",
                        "The number of characters.",
                        RANGE_TEST,
                        "lengthUTF8");
        Routine starts =
                engine(
                        "starts_with(text, text) bool",
                        "Whether the first string starts with the second.",
                        RANGE_TEST,
                        "startsWith");
        routines.addAll(
                List.of(
                        length,
                        length.alias("character_length"),
                        starts,
                        starts.alias("^@"),
                        engine(
                                "octet_length(bpchar) int4",
                                "The number of bytes, with the padding.",
                                RANGE_TEST,
                                "length"),
                        engine(
                                "strpos(text, text) int4",
                                "Where the second string starts in the first, or 0.",
                                RANGE_TEST,
                                "positionUTF8"),
                        engine(
                                "left(text, int4) text",
                                "The first so many characters, or all but the last.",
                                PIECEWISE,
                                "leftUTF8"),
                        engine(
                                "right(text, int4) text",
                                "The last so many characters, or all but the first.",
                                PIECEWISE,
                                "rightUTF8"),
                        engine(
                                "replace(text, text, text) text",
                                "With the third string for each occurrence of the second.",
                                FEW_VALUES,
                                "replaceAll"),
                        routine("split_part(text, text, int4) text")
                                .is("A field between separators, counted from the end if negative.")
                                .binds(FEW_VALUES, Substrings::splitPart),
                        writing(
                                "lpad(text, int4, text = ' ') text",
                                "Filled at the start, or cut, to so many characters.",
                                (row, out) -> pad(row, true, out)),
                        writing(
                                "rpad(text, int4, text = ' ') text",
                                "Filled at the end, or cut, to so many characters.",
                                (row, out) -> pad(row, false, out)),
                        writing(
                                "repeat(text, int4) text",
                                "The string so many times.",
                                (row, out) -> {
                                    int end =
                                            checkedSize(
                                                    row.integer(1) * (row.end(0) - row.start(0)));
                                    while (out.size() < end) {
                                        out.append(row.bytes(0), row.start(0), row.end(0));
                                    }
                                }),
                        writing(
                                "translate(text, text, text) text",
                                "With each character of the second string changed to its match in the third, or dropped.",
                                Substrings::translate),
                        Rowwise.declared(
                                routine("string_to_array(text, text, text = NULL) text[]")
                                        .is(
                                                "The fields between separators, with NULL for those equal to the third string.")
                                        .seeingNulls(),
                                true,
                                () -> Substrings::split),
                        Rowwise.declared(
                                routine("string_to_table(text, text, text = NULL) setof text")
                                        .is("A row for each field between separators.")
                                        .seeingNulls(),
                                true,
                                () -> Substrings::split)));
        return routines;
    }

    private static Routine engine(
            String signature, String summary, RuleName rule, String function) {
        return routine(signature)
                .is(summary)
                .binds(rule, call -> call.environment().call(function, call.arguments()));
    }

    /// A size in bytes, and 0 for a negative one.
    static int checkedSize(long size) {
        if (size > LONGEST) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    "The requested length is too large: a string has at most 1 GB");
        }
        return (int) Math.max(size, 0);
    }

    /// Where so many characters or bytes from a place end.
    private static int skip(Row row, int from, long count, boolean characters) {
        return characters
                ? Utf8.skip(row.bytes(0), from, row.end(0), count)
                : Math.clamp(from + count, from, row.end(0));
    }

    private static CoppiceException negativeLength() {
        return new CoppiceException(
                ErrorCode.INVALID_SUBSTRING, "A substring cannot have a negative length");
    }

    /// Positions before the first count towards the length.
    private static Expression substring(CallSite call, boolean characters) {
        if (call.constant(1) != null
                && (call.count() == 2
                        || (call.constant(2) != null && call.constantLong(2, 0) >= 0))) {
            long position = call.constantLong(1, 0);
            long first = Math.max(position, 1);
            long length = Math.max(0, position + call.constantLong(2, 1L << 33) - first);
            return call.call(
                    characters ? "substringUTF8" : "substring",
                    call.argument(0),
                    Literal.of(DataType.INT64, first),
                    Literal.of(DataType.INT64, length));
        }
        return Rowwise.bind(
                call,
                DataType.STRING,
                () ->
                        (row, out) -> {
                            long length = row.count() > 2 ? row.integer(2) : 1L << 33;
                            if (length < 0) {
                                throw negativeLength();
                            }
                            int from = skip(row, row.start(0), row.integer(1) - 1, characters);
                            int to =
                                    skip(
                                            row,
                                            from,
                                            length + Math.min(row.integer(1) - 1, 0),
                                            characters);
                            out.appendBytes(row.bytes(0), from, to - from);
                        });
    }

    private static void overlay(Row row, boolean characters, TextBuffer out) {
        long position = row.integer(2);
        long length =
                row.count() > 3
                        ? row.integer(3)
                        : characters
                                ? Utf8.count(row.bytes(1), row.start(1), row.end(1))
                                : row.end(1) - row.start(1);
        if (position <= 0) {
            throw negativeLength();
        }
        if (position + length > Integer.MAX_VALUE) {
            throw new CoppiceException(
                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "The end of an overlay is out of range for type integer");
        }
        out.append(row.bytes(0), row.start(0), skip(row, row.start(0), position - 1, characters))
                .append(row.bytes(1), row.start(1), row.end(1))
                .append(
                        row.bytes(0),
                        skip(row, row.start(0), position + length - 1, characters),
                        row.end(0));
    }

    private static Expression trim(CallSite call, String function, boolean characters) {
        Literal set = call.constant(1);
        if (set != null && (!characters || Utf8.isAscii(set.bytesValue()))) {
            return call.environment().call(function, call.arguments());
        }
        boolean left = !function.equals("trimRight");
        boolean right = !function.equals("trimLeft");
        return Rowwise.bind(
                call,
                DataType.STRING,
                () ->
                        (row, out) -> {
                            byte[] text = row.bytes(0);
                            int from = row.start(0);
                            int to = row.end(0);
                            while (left && from < to) {
                                int next = characters ? Utf8.next(text, from, to) : from + 1;
                                if (find(row, from, next) < 0) {
                                    break;
                                }
                                from = next;
                            }
                            while (right && from < to) {
                                int last = to - 1;
                                while (characters && last > from && (text[last] & 0xC0) == 0x80) {
                                    last--;
                                }
                                if (find(row, last, to) < 0) {
                                    break;
                                }
                                to = last;
                            }
                            out.appendBytes(text, from, to - from);
                        });
    }

    /// Where the second argument holds a part of the first, or -1.
    private static int find(Row row, int from, int to) {
        return SubstringSearch.find(row.bytes(1), row.start(1), row.end(1), row.bytes(0), from, to);
    }

    private static void translate(Row row, TextBuffer out) {
        for (int at = row.start(0), next; at < row.end(0); at = next) {
            next = Utf8.next(row.bytes(0), at, row.end(0));
            int found = find(row, at, next);
            if (found < 0) {
                out.append(row.bytes(0), at, next);
            } else {
                int other =
                        Utf8.skip(
                                row.bytes(2),
                                row.start(2),
                                row.end(2),
                                Utf8.count(row.bytes(1), row.start(1), found));
                out.append(row.bytes(2), other, Utf8.skip(row.bytes(2), other, row.end(2), 1));
            }
        }
    }

    private static void pad(Row row, boolean left, TextBuffer out) {
        long length = checkedSize(4 * row.integer(1)) / 4;
        int end = skip(row, row.start(0), length, true);
        long missing = length - Utf8.count(row.bytes(0), row.start(0), end);
        out.append(row.bytes(0), row.start(0), left ? row.start(0) : end);
        for (int at = row.start(2); missing > 0 && at < row.end(2); missing--) {
            int next = Utf8.next(row.bytes(2), at, row.end(2));
            out.append(row.bytes(2), at, next);
            at = next == row.end(2) ? row.start(2) : next;
        }
        out.append(row.bytes(0), row.start(0), left ? end : row.start(0));
    }

    private static Expression splitPart(CallSite call) {
        return call.returns(DataType.STRING)
                .costs(15)
                .mayThrow(call.constant(2) == null || call.constantLong(2, 0) == 0)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    Texts separators = Texts.of(arguments[1], scratch);
                    long[] fields = arguments[2].longs(scratch);
                    return RowKernels.text(
                            rows,
                            texts.totalLength(rows),
                            scratch,
                            (row, out) -> {
                                long field = fields[row];
                                int end = texts.end(row);
                                int step = Math.max(1, separators.length(row));
                                if (field == 0) {
                                    throw Rowwise.invalid(
                                            "The field position of split_part must not be zero");
                                }
                                if (field < 0) {
                                    field++;
                                    for (int at = texts.start(row); at <= end; field++) {
                                        at = fieldEnd(texts, separators, row, at) + step;
                                    }
                                }
                                int at = texts.start(row);
                                for (; field > 1 && at <= end; field--) {
                                    at = fieldEnd(texts, separators, row, at) + step;
                                }
                                if (field == 1 && at <= end) {
                                    out.append(
                                            texts.bytes(),
                                            at,
                                            fieldEnd(texts, separators, row, at));
                                }
                            });
                })
                .unbounded();
    }

    private static int fieldEnd(Texts texts, Texts separators, int row, int from) {
        int found =
                separators.length(row) == 0
                        ? -1
                        : SubstringSearch.find(
                                texts.bytes(),
                                from,
                                texts.end(row),
                                separators.bytes(),
                                separators.start(row),
                                separators.end(row));
        return found < 0 ? texts.end(row) : found;
    }

    /// A NULL separator gives each character, and an empty one the whole string.
    private static void split(Row row, VectorBuilder out) {
        if (row.isNull(0)) {
            out.appendNull();
            return;
        }
        byte[] text = row.bytes(0);
        int end = row.end(0);
        int step = row.isNull(1) ? 0 : row.end(1) - row.start(1);
        for (int at = row.start(0), to = at; to < end; at = to + step) {
            to =
                    row.isNull(1)
                            ? Utf8.next(text, at, end)
                            : step == 0
                                    ? -1
                                    : SubstringSearch.find(
                                            text, at, end, row.bytes(1), row.start(1), row.end(1));
            to = to < 0 ? end : to;
            if (!row.isNull(2)
                    && Arrays.equals(text, at, to, row.bytes(2), row.start(2), row.end(2))) {
                out.child(0).appendNull();
            } else {
                out.child(0).appendBytes(text, at, to - at);
            }
        }
        out.endRow();
    }
}
