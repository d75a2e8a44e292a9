package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.formats.FormatSettings;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Picks each column's [Spelling]: by the settings, else by its own values, else as the other
/// columns of the input are written.
final class Habits {
    /// So many rows without a local spelling end a sample.
    private static final int PLAIN_ROWS = 100;

    private final FormatSettings settings;
    private final boolean decimalCommas;
    private final Set<Spelling> proven = EnumSet.noneOf(Spelling.class);

    /// @param decimalCommas whether `1,5` is a number without a setting, and not a list
    Habits(Collection<ColumnGuess> columns, boolean decimalCommas, FormatSettings settings) {
        this.settings = settings;
        this.decimalCommas = decimalCommas;
        for (ColumnGuess column : columns) {
            proven.add(column.hasDecimalPoint() ? Spelling.DECIMAL_POINT : evident(column));
        }
    }

    /// The one spelling that a column's own values leave, or else the plain one.
    private Spelling evident(ColumnGuess column) {
        List<Spelling> fitting = column.fitting();
        return fitting.size() != 1
                        || !column.in(Spelling.PLAIN).isText()
                        || (fitting.contains(Spelling.DECIMAL_COMMA)
                                && !(decimalCommas && column.sawComma()))
                ? Spelling.PLAIN
                : fitting.getFirst();
    }

    Spelling of(ColumnGuess column) {
        List<Spelling> fitting = column.fitting();
        if (fitting.isEmpty()) {
            return Spelling.PLAIN;
        }
        boolean dates = fitting.getFirst().isOfDates();
        Spelling prescribed = Spelling.prescribed(dates, settings);
        if (prescribed != Spelling.PLAIN) {
            return fitting.contains(prescribed) ? prescribed : Spelling.PLAIN;
        }
        if (evident(column) != Spelling.PLAIN || (dates && !column.orderMatters())) {
            return fitting.getFirst();
        }
        List<Spelling> usual =
                proven.stream()
                        .filter(spelling ->
                                spelling != Spelling.PLAIN && spelling.isOfDates() == dates)
                        .toList();
        return usual.size() == 1 && fitting.containsAll(usual) ? usual.getFirst() : Spelling.PLAIN;
    }

    /// Why a column stays text although it has numbers or dates, or `null` if it does not.
    @Nullable String doubt(ColumnGuess column) {
        List<Spelling> fitting = column.fitting();
        if (fitting.size() < 2 || of(column) != Spelling.PLAIN) {
            return null;
        }
        return "all values can be read in two ways, such as "
                + column.example()
                + ". "
                + Spelling.advice(fitting.getFirst().isOfDates());
    }

    /// The spellings of columns whose types are given, from an input's first rows.
    ///
    /// @param targets for each cell, the field that it fills, or -1
    static Map<String, Spelling> sample(
            Dialect dialect, Chunk chunk, List<Field> fields, List<Integer> targets) {
        Map<Integer, ColumnGuess> guesses = new HashMap<>();
        for (int cell = 0; cell < targets.size(); cell++) {
            if (targets.get(cell) >= 0 && hasSpelling(fields.get(targets.get(cell)).type())) {
                guesses.put(cell, new ColumnGuess(ZoneOffsets.of(dialect.settings().zone())));
            }
        }
        try {
            Cells cells = new Cells(dialect, chunk.copy());
            for (int row = 0;
                    (row < PLAIN_ROWS
                                    || guesses.values().stream()
                                            .anyMatch(ColumnGuess::hasLocalValues))
                            && cells.nextFilled();
                    row++) {
                if (cells.count >= targets.size()) {
                    guesses.forEach((cell, guess) -> showIfItHasDigits(cells, cell, guess));
                }
            }
        } catch (CoppiceException _) {
            // The parser will report the row. Those before it have been seen.
        }
        Habits habits =
                guesses.values().stream().anyMatch(ColumnGuess::hasLocalValues)
                        ? new Habits(guesses.values(), true, dialect.settings())
                        : null;
        Map<String, Spelling> spellings = new HashMap<>();
        guesses.forEach((cell, guess) -> {
            Field field = fields.get(targets.get(cell));
            Spelling found = habits == null ? Spelling.PLAIN : habits.of(guess);
            if (found != Spelling.PLAIN && found.isOfDates() != field.type().isNumber()) {
                spellings.put(field.name(), found);
            }
        });
        return spellings;
    }

    static boolean hasSpelling(DataType type) {
        return type.isNumber() || type.isDate() || type.isDateTime();
    }

    /// A word such as `n/a` tells nothing about how the other values are written.
    private static void showIfItHasDigits(Cells cells, int cell, ColumnGuess guess) {
        for (int at = cells.starts[cell]; at < cells.ends[cell]; at++) {
            if (cells.bytes[at] >= '0' && cells.bytes[at] <= '9') {
                cells.show(cell, guess);
                return;
            }
        }
    }
}
