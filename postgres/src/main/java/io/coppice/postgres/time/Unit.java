package io.coppice.postgres.time;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The units and the other fields of times, by the words that intervals, `extract` and `date_trunc`
/// take.
public enum Unit {
    MICROSECOND("us usec usecs usecond useconds microsecon"),
    MILLISECOND("ms msec msecs msecond mseconds millisecon"),
    SECOND("s sec secs second seconds"),
    MINUTE("m min mins minute minutes"),
    HOUR("h hr hrs hour hours"),
    DAY("d day days"),
    WEEK("w week weeks"),
    MONTH("mon mons month months"),
    QUARTER("qtr quarter"),
    YEAR("y yr yrs year years"),
    DECADE("dec decs decade decades"),
    CENTURY("c cent century centuries"),
    MILLENNIUM("mil mils millennia millennium"),
    DOW("dow"),
    ISODOW("isodow"),
    DOY("doy"),
    ISOYEAR("isoyear"),
    JULIAN("j jd julian"),
    EPOCH("epoch"),
    TIMEZONE("timezone"),
    TIMEZONE_HOUR("timezone_h"),
    TIMEZONE_MINUTE("timezone_m");

    /// Only so many letters of a word count.
    private static final int LETTERS = 10;

    private static final Map<String, Unit> BY_WORD = new HashMap<>();

    static {
        for (Unit unit : values()) {
            for (String word : unit.words.split(" ", -1)) {
                BY_WORD.put(word, unit);
            }
        }
    }

    private final String words;

    Unit(String words) {
        this.words = words;
    }

    public static @Nullable Unit named(String word) {
        return BY_WORD.get(
                word.substring(0, Math.min(LETTERS, word.length())).toLowerCase(Locale.ROOT));
    }

    /// Whether it is a length of time, and no longer than another.
    public boolean isAtMost(Unit other) {
        return compareTo(other) <= 0;
    }

    /// The length of a unit of at most a week.
    public long micros() {
        return switch (this) {
            case MICROSECOND -> 1;
            case MILLISECOND -> 1000;
            case SECOND -> Times.SECOND;
            case MINUTE -> Times.MINUTE;
            case HOUR -> Times.HOUR;
            case DAY -> Times.DAY;
            case WEEK -> 7 * Times.DAY;
            default -> throw new IllegalStateException(name());
        };
    }

    /// The length of a unit of at least a month.
    public int months() {
        return switch (this) {
            case MONTH -> 1;
            case QUARTER -> 3;
            case YEAR -> 12;
            case DECADE -> 120;
            case CENTURY -> 1200;
            case MILLENNIUM -> 12_000;
            default -> throw new IllegalStateException(name());
        };
    }
}
