package io.coppice.sql.parse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The units of time, under all the names that ClickHouse's dialect has for them.
final class IntervalUnits {
    /// Each unit as functions spell it, and then its short forms.
    private static final List<String> NAMES =
            List.of(
                    "Nanosecond ns",
                    "Microsecond mcs",
                    "Millisecond ms",
                    "Second s ss",
                    "Minute mi n",
                    "Hour h hh",
                    "Day d dd",
                    "Week wk ww",
                    "Month m mm",
                    "Quarter q qq",
                    "Year yy yyyy");

    private static final Map<String, String> BY_NAME = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (String line : NAMES) {
            List<String> names = List.of(line.split(" ", -1));
            String unit = names.getFirst();
            Stream.concat(names.stream(), Stream.of(unit + "s", "SQL_TSI_" + unit))
                    .forEach(name -> BY_NAME.put(name, unit));
        }
    }

    private IntervalUnits() {}

    /// The unit as it stands in `toIntervalDay`, or null if there is none of that name.
    static @Nullable String named(String name) {
        return BY_NAME.get(name);
    }

    static String all() {
        return NAMES.stream().map(line -> line.split(" ", 2)[0]).collect(Collectors.joining(", "));
    }
}
