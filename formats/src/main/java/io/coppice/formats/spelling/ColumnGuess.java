package io.coppice.formats.spelling;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.text.ByteSearch;
import io.coppice.formats.text.Cells;
import io.coppice.formats.text.TextDialect;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Narrows down the type of one column in every [Spelling] at once. A spelling drops out at the
/// first value that breaks it.
@SuppressWarnings(
        "EnumOrdinal") // Sets of spellings are bits, since every value passes through them.
public final class ColumnGuess {
    private static final Spelling[] SPELLINGS = Spelling.values();

    private static final int DATE_SPELLINGS = bit(Spelling.DAY_FIRST) | bit(Spelling.MONTH_FIRST);

    /// The values that read alike in all spellings that are left.
    public final TypeGuess common;

    private final ZoneOffsets zone;
    // The other values, as each spelling reads them.
    private final Map<Spelling, TypeGuess> own = new EnumMap<>(Spelling.class);
    private final RespelledValue[] respelled;
    // Sets of spellings, a bit for each: those that are left, and those that have changed a value.
    private int left = (1 << SPELLINGS.length) - 1;
    private int changing;
    // While the same spellings are left, another number of one of these shapes tells nothing new.
    private final NumberShapes shapes = new NumberShapes();

    private boolean sawComma;
    private boolean readingsDiffer;
    private boolean surelyNumbers;
    private boolean sawNoCode;
    private boolean sawLateSign;
    private boolean sawShortYear;
    private boolean sawBareNumber;
    private boolean sawAnything;
    // A bit for each unit that stood beside a number.
    private long units;
    private String example = "";

    public ColumnGuess(FormatSettings settings) {
        zone = ZoneOffsets.of(settings.zone());
        respelled =
                Stream.generate(() -> new RespelledValue(settings.firstYear()))
                        .limit(SPELLINGS.length)
                        .toArray(RespelledValue[]::new);
        common = new TypeGuess(zone);
    }

    private static int bit(Spelling spelling) {
        return 1 << spelling.ordinal();
    }

    /// Notes a cell of the current record, if it has that one.
    public void see(Cells cells, int cell) {
        sawAnything |= cell < cells.count && cells.kinds[cell] != Cells.EMPTY;
        if (!cells.isFilled(cell)) {
            return;
        }
        int from = cells.starts[cell];
        int to = cells.ends[cell];
        int shape =
                (left & DATE_SPELLINGS) == 0 && !common.isOnlyText()
                        ? NumberShapes.of(cells.bytes, from, to)
                        : NumberShapes.NONE;
        if (!shapes.has(shape)) {
            seeNew(cells.bytes, from, to, shape);
        }
    }

    private void seeNew(byte[] text, int from, int to, int shape) {
        int before = left;
        if ((common.isOnlyText() && !common.isCodes()) || !Look.isMissing(text, from, to)) {
            see(text, from, to, false);
        }
        if (left == before) {
            shapes.add(shape);
        } else {
            shapes.clear();
        }
    }

    /// Whether every cell was empty, and none even spelled NULL.
    public boolean isBlank() {
        return !sawAnything;
    }

    /// Notes a JSON string, which is a time or text.
    public void seeString(byte[] text, int from, int to) {
        if (!Look.isMissing(text, from, to)) {
            left &= ~(bit(Spelling.DECIMAL_POINT) | bit(Spelling.DECIMAL_COMMA));
            see(text, from, to, true);
        }
    }

    private static void show(TypeGuess guess, byte[] text, int from, int to, boolean string) {
        if (string) {
            guess.seeString(text, from, to);
        } else {
            guess.see(text, from, to, false);
        }
    }

    private void see(byte[] text, int from, int to, boolean string) {
        int changed = 0;
        for (int i = 1; left >>> i != 0; i++) {
            if ((left & (1 << i)) != 0) {
                switch (SPELLINGS[i].respell(text, from, to, respelled[i])) {
                    case INVALID -> left &= ~(1 << i);
                    case CHANGED -> changed |= 1 << i;
                    case SAME -> {}
                }
            }
        }
        if (changed == 0) {
            show(common, text, from, to, string);
            sawBareNumber |= to - from != 1 || text[from] != '0';
            left = common.isOnlyText() ? bit(Spelling.PLAIN) : left;
            return;
        }
        changing |= changed;
        sawComma |= ByteSearch.find(text, from, to, ',') < to;
        RespelledValue first = respelled[Integer.numberOfTrailingZeros(changed)];
        boolean dates = SPELLINGS[Integer.numberOfTrailingZeros(changed)].isOfDates();
        Spelling rival = dates ? Spelling.MONTH_FIRST : Spelling.DECIMAL_COMMA;
        TextBuffer other = respelled[rival.ordinal()].text;
        // Dates with points have the day first wherever they are in use.
        boolean differs =
                (changed & bit(rival)) != 0
                        && !(dates && text[LocalNumbers.skipDigits(text, from, to - 1)] == '.')
                        && (changed == bit(rival)
                                ? !dates
                                : !first.reads(other.bytes(), 0, other.size()));
        example =
                example.isEmpty() || (differs && !readingsDiffer)
                        ? TextDialect.shown(text, from, to)
                        : example;
        readingsDiffer |= differs;
        surelyNumbers |= first.surelyNumber;
        sawNoCode |= !first.likeCode;
        sawLateSign |= first.lateSign;
        sawShortYear |= first.shortYear;
        sawBareNumber |= first.unit == 0;
        units |= first.unit == 0 ? 0 : 1L << first.unit;
        for (Spelling spelling : SPELLINGS) {
            TextBuffer plain = respelled[spelling.ordinal()].text;
            if ((changed & bit(spelling)) != 0) {
                show(own(spelling), plain.bytes(), 0, plain.size(), string);
            } else if ((left & bit(spelling)) != 0) {
                show(own(spelling), text, from, to, string);
            }
        }
    }

    private TypeGuess own(Spelling spelling) {
        TypeGuess guess = own.get(spelling);
        if (guess == null) {
            guess = new TypeGuess(zone);
            own.put(spelling, guess);
        }
        return guess;
    }

    public void merge(ColumnGuess other) {
        common.merge(other.common);
        other.own.forEach((spelling, guess) -> own(spelling).merge(guess));
        left &= other.left;
        changing |= other.changing;
        sawComma |= other.sawComma;
        example = example.isEmpty() ? other.example : example;
        readingsDiffer |= other.readingsDiffer;
        surelyNumbers |= other.surelyNumbers;
        sawNoCode |= other.sawNoCode;
        sawLateSign |= other.sawLateSign;
        sawShortYear |= other.sawShortYear;
        sawBareNumber |= other.sawBareNumber;
        sawAnything |= other.sawAnything;
        units |= other.units;
    }

    /// All values, as one spelling reads them.
    public TypeGuess in(Spelling spelling) {
        TypeGuess all = new TypeGuess(zone);
        all.merge(common);
        all.merge(own(spelling));
        return all;
    }

    public boolean hasLocalValues() {
        return changing != 0;
    }

    /// The spellings that change some value, and make numbers or times of all.
    public List<Spelling> fitting() {
        return Stream.of(SPELLINGS)
                .filter(spelling ->
                        (left & changing & bit(spelling)) != 0 && !in(spelling).isText())
                .toList();
    }

    /// Whether the values are numbers or times, in any spelling.
    public boolean isTyped() {
        return !in(Spelling.PLAIN).isText() || !fitting().isEmpty();
    }

    /// Whether some number can only have a decimal point.
    public boolean hasDecimalPoint() {
        return (left & bit(Spelling.DECIMAL_COMMA)) == 0 && in(Spelling.PLAIN).type().isFloat();
    }

    public boolean sawComma() {
        return sawComma;
    }

    /// Whether some value is another day if its month comes first, or another number if its comma
    /// is decimal.
    boolean readingsDiffer() {
        return readingsDiffer;
    }

    /// Whether some value can be nothing but a number.
    boolean surelyNumbers() {
        return surelyNumbers;
    }

    /// Whether all local values may as well be codes. `(5)` is none among plain numbers.
    boolean mayBeCodes() {
        return !sawNoCode && !(sawLateSign && common.hasSeenValue());
    }

    boolean sawShortYear() {
        return sawShortYear;
    }

    /// Whether the numbers cannot be compared: they are in two currencies, or only some are
    /// percentages.
    boolean mixesUnits() {
        return Long.bitCount(units) > 1 || (units == 1L << RespelledValue.PERCENT && sawBareNumber);
    }

    /// A value that is not spelled plainly, in quotes.
    public String example() {
        return example;
    }
}
