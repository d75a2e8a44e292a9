package io.coppice.formats.input;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.ZoneOffsets;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Narrows down the type of one column in every [Spelling] at once. A spelling drops out at the
/// first value that breaks it.
@SuppressWarnings(
        "EnumOrdinal") // Sets of spellings are bits, since every value passes through them.
final class ColumnGuess {
    private static final Spelling[] SPELLINGS = Spelling.values();

    /// The values that read alike in all spellings that are left.
    final TypeGuess common;

    private final ZoneOffsets zone;
    // The other values, as each spelling reads them.
    private final Map<Spelling, TypeGuess> own = new EnumMap<>(Spelling.class);
    private final TextBuffer[] respelled =
            Stream.generate(() -> new TextBuffer(32))
                    .limit(SPELLINGS.length)
                    .toArray(TextBuffer[]::new);
    // Sets of spellings, a bit for each: those that are left, and those that have changed a value.
    private int left = (1 << SPELLINGS.length) - 1;
    private int changing;
    private boolean sawComma;
    private boolean orderMatters;
    private String example = "";

    ColumnGuess(ZoneOffsets zone) {
        this.zone = zone;
        common = new TypeGuess(zone);
    }

    private static int bit(Spelling spelling) {
        return 1 << spelling.ordinal();
    }

    /// Notes a cell, which is not empty.
    void see(byte[] text, int from, int to) {
        see(text, from, to, false);
    }

    /// Notes a JSON string, which is a time or text.
    void seeString(byte[] text, int from, int to) {
        left &= ~(bit(Spelling.DECIMAL_POINT) | bit(Spelling.DECIMAL_COMMA));
        see(text, from, to, true);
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
            left = common.isOnlyText() ? bit(Spelling.PLAIN) : left;
            return;
        }
        changing |= changed;
        sawComma |= ByteSearch.find(text, from, to, ',') < to;
        TextBuffer dayFirst = respelled[Spelling.DAY_FIRST.ordinal()];
        TextBuffer monthFirst = respelled[Spelling.MONTH_FIRST.ordinal()];
        // Dates with points have the day first wherever they are in use.
        boolean differs =
                (changed & bit(Spelling.MONTH_FIRST)) != 0
                        && text[LocalNumbers.skipDigits(text, from, to - 1)] != '.'
                        && !Arrays.equals(
                                dayFirst.bytes(),
                                0,
                                dayFirst.size(),
                                monthFirst.bytes(),
                                0,
                                monthFirst.size());
        example =
                example.isEmpty() || (differs && !orderMatters)
                        ? Dialect.shown(text, from, to)
                        : example;
        orderMatters |= differs;
        for (Spelling spelling : SPELLINGS) {
            TextBuffer plain = respelled[spelling.ordinal()];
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

    void merge(ColumnGuess other) {
        common.merge(other.common);
        other.own.forEach((spelling, guess) -> own(spelling).merge(guess));
        left &= other.left;
        changing |= other.changing;
        sawComma |= other.sawComma;
        example = example.isEmpty() ? other.example : example;
        orderMatters |= other.orderMatters;
    }

    /// All values, as one spelling reads them.
    TypeGuess in(Spelling spelling) {
        TypeGuess all = new TypeGuess(zone);
        all.merge(common);
        all.merge(own(spelling));
        return all;
    }

    boolean hasLocalValues() {
        return changing != 0;
    }

    /// The spellings that change some value, and make numbers or times of all.
    List<Spelling> fitting() {
        return Stream.of(SPELLINGS)
                .filter(spelling ->
                        (left & changing & bit(spelling)) != 0 && !in(spelling).isText())
                .toList();
    }

    /// Whether the values are numbers or times, in any spelling.
    boolean isTyped() {
        return !in(Spelling.PLAIN).isText() || !fitting().isEmpty();
    }

    /// Whether some number can only have a decimal point.
    boolean hasDecimalPoint() {
        return (left & bit(Spelling.DECIMAL_COMMA)) == 0 && in(Spelling.PLAIN).type().isFloat();
    }

    boolean sawComma() {
        return sawComma;
    }

    /// Whether some date is another day if its month comes first.
    boolean orderMatters() {
        return orderMatters;
    }

    /// A value that is not spelled plainly, in quotes.
    String example() {
        return example;
    }
}
