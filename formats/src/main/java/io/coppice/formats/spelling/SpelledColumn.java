package io.coppice.formats.spelling;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.text.ByteSearch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/// How one column of one input is read from text. Any thread may use it.
public final class SpelledColumn {
    /// The advice for a value that [#isTooFewSeconds].
    public static final String TOO_FEW_SECONDS =
            ". As Unix seconds it would be a time in 1970. Write it as in '2024-01-31 10:15:00'";

    private static final long SECONDS_OF_1970 = 365 * 86_400;

    private final DataType type;
    private final Spelling spelling;
    private final boolean takesNullWords;
    private final boolean instants;
    private final AtomicInteger unit = new AtomicInteger();

    /// @param found the spelling that the input shows, or `null` to go by the settings
    public SpelledColumn(Field field, @Nullable Spelling found, FormatSettings settings) {
        type = field.type();
        boolean spelled = Habits.hasSpelling(type);
        spelling =
                found != null
                        ? found
                        : spelled
                                ? Spelling.prescribed(!type.isNumber(), settings)
                                : Spelling.PLAIN;
        takesNullWords =
                (spelled || type.kind() == Kind.BOOL)
                        && type.nullable()
                        && settings.takesNullWords(field.name());
        instants = type.isDateTime();
    }

    /// Appends a cell's value, and tells whether it has one.
    ///
    /// @param room is overwritten
    public boolean read(
            byte[] text,
            int from,
            int to,
            ValueReader reader,
            VectorBuilder out,
            RespelledValue room) {
        Spelling.Outcome outcome =
                spelling == Spelling.PLAIN
                        ? Spelling.Outcome.SAME
                        : spelling.respell(text, from, to, room);
        if (outcome == Spelling.Outcome.CHANGED) {
            return readRespelled(reader, out, room);
        }
        // A date that is not of the spelling may still be one that the plain reader knows, such as
        // Unix seconds.
        if ((outcome == Spelling.Outcome.SAME || spelling.isOfDates())
                && !(instants && isTooFewSeconds(text, from, to, true, room))
                && reader.readText(text, from, to, out)) {
            return true;
        }
        return readNullWord(text, from, to, out)
                || (outcome == Spelling.Outcome.SAME && readWhole(text, from, to, reader, out))
                || (spelling == Spelling.PLAIN
                        && type.isNumber()
                        && hasOneReading(text, from, to, room)
                        && readRespelled(reader, out, room));
    }

    /// Appends NULL if the text is a word such as `n/a`, and the column takes those.
    public boolean readNullWord(byte[] text, int from, int to, VectorBuilder out) {
        boolean missing = takesNullWords && Look.isMissing(text, from, to);
        if (missing) {
            out.appendNull();
        }
        return missing;
    }

    public boolean takesNullWords() {
        return takesNullWords;
    }

    public boolean hasLocalDates() {
        return spelling.isOfDates();
    }

    private boolean readRespelled(ValueReader reader, VectorBuilder out, RespelledValue room) {
        return !(room.shortYear && room.firstYear == 0)
                && (room.unit == 0
                        || unit.get() == room.unit
                        || unit.compareAndSet(0, room.unit)
                        || unit.get() == room.unit)
                && (reader.readText(room.text.bytes(), 0, room.text.size(), out)
                        || readWhole(room.text.bytes(), 0, room.text.size(), reader, out));
    }

    /// Reads `12.0` as an integer. `12.000` may be twelve thousand.
    private boolean readWhole(
            byte[] text, int from, int to, ValueReader reader, VectorBuilder out) {
        int point = to - 1;
        while (point > from && text[point] == '0') {
            point--;
        }
        return type.isInteger()
                && point > from
                && text[point] == '.'
                && to - point != 4
                && reader.readText(text, from, point, out);
    }

    /// Whether a number such as `$5` or `1,234.5` can stand among plain ones. It is left in `room`.
    private static boolean hasOneReading(byte[] text, int from, int to, RespelledValue room) {
        double rival = Look.number(text, from, to, Spelling.DECIMAL_COMMA, room);
        double value = Look.number(text, from, to, Spelling.DECIMAL_POINT, room);
        return !Double.isNaN(value)
                && (Double.isNaN(rival) || rival == value)
                && room.text.size() > 0;
    }

    /// Whether a bare number, as Unix seconds, would be a time in 1970 other than zero. It is a
    /// year, a spreadsheet's day count or a slip far more often than such a time.
    ///
    /// @param compact whether eight digits spell a day
    public static boolean isTooFewSeconds(
            byte[] text, int from, int to, boolean compact, RespelledValue room) {
        int end = LocalNumbers.skipDigits(text, from, Math.min(to, from + 9));
        return end > from
                && (end == to ? !(compact && to - from == 8) : text[end] == '.')
                && room.numbers.float64(text, from, to)
                && room.numbers.real() > 0
                && room.numbers.real() < SECONDS_OF_1970;
    }

    /// The way out for a value that [#read] refused: sentences that start with a point, or nothing.
    public String advice(byte[] text, int from, int to, RespelledValue room) {
        if (instants && isTooFewSeconds(text, from, to, false, room)) {
            return TOO_FEW_SECONDS;
        }
        for (Spelling other : Spelling.values()) {
            if (Habits.hasSpelling(type)
                    && other.isOfDates() != type.isNumber()
                    && other.respell(text, from, to, room) == Spelling.Outcome.CHANGED) {
                if (room.shortYear) {
                    return ". " + Spelling.YEAR_ADVICE;
                }
                if (room.unit != 0 && unit.get() != 0 && room.unit != unit.get()) {
                    return ". Other values of the column are in " + Units.name(unit.get());
                }
                if (other != spelling) {
                    return ". " + Spelling.advice(other.isOfDates());
                }
            }
        }
        return spelling == Spelling.DECIMAL_COMMA && ByteSearch.find(text, from, to, '.') < to
                ? ". " + Spelling.advice(false)
                : "";
    }
}
