package io.coppice.postgres.typing;

import io.coppice.postgres.function.aggregate.AggregateRoutines;
import io.coppice.postgres.function.comparison.Comparisons;
import io.coppice.postgres.function.format.FormatRoutines;
import io.coppice.postgres.function.money.MoneyRoutines;
import io.coppice.postgres.function.network.NetworkRoutines;
import io.coppice.postgres.function.number.NumberRoutines;
import io.coppice.postgres.function.range.RangeRoutines;
import io.coppice.postgres.function.system.ObjectRoutines;
import io.coppice.postgres.function.text.TextRoutines;
import io.coppice.postgres.function.time.TimeRoutines;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.PostgresType.Base;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The table of all routines.
public final class Routines {
    private static final Map<String, List<Routine>> FAMILIES = new LinkedHashMap<>();
    private static final Map<String, List<Routine>> BY_NAME = new HashMap<>();
    private static final Map<String, Routine> BY_KEY = new HashMap<>();

    static {
        add("Comparison", Comparisons.all());
        add("Numbers", NumberRoutines.all());
        add("Conversion", Coercions.routines());
        add("Aggregates", AggregateRoutines.all());
        TextRoutines.families().forEach(Routines::add);
        TimeRoutines.families().forEach(Routines::add);
        add("Formatting", FormatRoutines.all());
        add("Ranges", RangeRoutines.all());
        add("Network addresses", NetworkRoutines.all());
        add("Money", MoneyRoutines.all());
        add("Objects of the catalog", ObjectRoutines.all());
    }

    private Routines() {}

    private static void add(String family, List<Routine> routines) {
        FAMILIES.put(family, routines);
        for (Routine routine : routines) {
            BY_NAME.computeIfAbsent(routine.signature().name(), _ -> new ArrayList<>())
                    .add(routine);
            if (BY_KEY.put(routine.signature().key(), routine) != null) {
                throw new IllegalStateException(routine.signature().key() + " is declared twice");
            }
        }
    }

    /// All declarations, under the titles of their families.
    public static Map<String, List<Routine>> families() {
        return Collections.unmodifiableMap(FAMILIES);
    }

    static List<Routine> named(String name) {
        return BY_NAME.getOrDefault(name, List.of());
    }

    static @Nullable Routine withKey(String key) {
        return BY_KEY.get(key);
    }

    static @Nullable Routine cast(Base from, Base to) {
        return BY_KEY.get(
                Routine.CAST + "(" + from.single().name() + "," + to.single().name() + ")");
    }
}
