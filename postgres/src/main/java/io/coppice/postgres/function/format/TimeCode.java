package io.coppice.postgres.function.format;

import io.coppice.postgres.time.Unit;
import java.util.List;
import java.util.Locale;

/// The fields of a picture of a time. Where one's name starts another's, the longer comes first.
enum TimeCode {
    DOTTED_ERA("A.D. B.C.", 0, Unit.MONTH),
    DOTTED_MERIDIEM("A.M. P.M.", 0, Unit.HOUR),
    ERA("AD BC", 0, Unit.MONTH),
    MERIDIEM("AM PM", 0, Unit.HOUR),
    CC("CC", 2, Unit.MONTH),
    DAY("DAY Day", 0, Unit.DAY),
    DDD("DDD", 3, Unit.DAY),
    DD("DD", 2, Unit.DAY),
    DY("DY Dy", 0, Unit.DAY),
    D("D", 1, Unit.DAY),
    FF("FF1 FF2 FF3 FF4 FF5 FF6", 6, Unit.SECOND),
    FX("FX", 0, Unit.MONTH),
    HH24("HH24", 2, Unit.HOUR),
    HH12("HH12 HH", 2, Unit.HOUR),
    IDDD("IDDD", 3, Unit.DAY),
    ID("ID", 1, Unit.DAY),
    IW("IW", 2, Unit.DAY),
    ISO_YEAR("IYYY IYY IY I", 4, Unit.DAY),
    J("J", 1, Unit.DAY),
    MI("MI", 2, Unit.MINUTE),
    MM("MM", 2, Unit.MONTH),
    MONTH("MONTH Month", 0, Unit.MONTH),
    MON("MON Mon", 0, Unit.MONTH),
    MS("MS", 3, Unit.SECOND),
    OF("OF", 0, Unit.SECOND),
    Q("Q", 1, Unit.MONTH),
    RM("RM", 0, Unit.MONTH),
    SSSS("SSSSS SSSS", 4, Unit.SECOND),
    SS("SS", 2, Unit.SECOND),
    TZH("TZH", 0, Unit.SECOND),
    TZM("TZM", 2, Unit.SECOND),
    TZ("TZ", 0, Unit.SECOND),
    US("US", 6, Unit.SECOND),
    WW("WW", 2, Unit.DAY),
    W("W", 1, Unit.DAY),
    COMMA_YEAR("Y,YYY", 5, Unit.MONTH),
    YEAR("YYYY YYY YY Y", 4, Unit.MONTH),
    /// One character that stands for itself.
    LITERAL("", 0, Unit.MONTH),
    /// The same for a blank or a mark outside quotes.
    SEPARATOR("", 0, Unit.MONTH);

    private final String names;

    /// The digits of a number, or 0 for what is none.
    final int digits;

    /// The field stays the same throughout each of these.
    final Unit steady;

    TimeCode(String names, int digits, Unit steady) {
        this.names = names;
        this.digits = digits;
        this.steady = steady;
    }

    /// Its spellings, in both cases.
    List<String> names() {
        return names.isEmpty()
                ? List.of()
                : List.of((names + " " + names.toLowerCase(Locale.ROOT)).split(" ", -1));
    }
}
