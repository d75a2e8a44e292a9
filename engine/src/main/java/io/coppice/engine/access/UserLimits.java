package io.coppice.engine.access;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.schedule.QueryOptions;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.sql.syntax.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/// A user's settings: the most that each statement may take, where zero is no limit, and the values
/// that any other settings have when a session begins.
public record UserLimits(Duration time, long memoryBytes, Map<String, String> defaults) {
    public static final UserLimits NONE = new UserLimits(Duration.ZERO, 0, Map.of());
    private static final String TIME = "max_execution_time";
    private static final String MEMORY = "max_memory_usage";

    /// These limits with those of a SETTINGS clause.
    public UserLimits with(List<Setting> clause) {
        UserLimits limits = this;
        for (Setting setting : clause) {
            boolean isTime = setting.name().equalsIgnoreCase(TIME);
            if (!isTime && !setting.name().equalsIgnoreCase(MEMORY)) {
                limits = limits.withDefault(setting);
                continue;
            }
            QueryOptions given = Settings.DEFAULT.with(List.of(setting)).queryOptions();
            limits =
                    isTime
                            ? new UserLimits(given.timeLimit(), limits.memoryBytes, limits.defaults)
                            : new UserLimits(limits.time, given.maxMemoryBytes(), limits.defaults);
        }
        return limits;
    }

    private UserLimits withDefault(Setting setting) {
        Map<String, String> all = new TreeMap<>(defaults);
        all.put(setting.name().toLowerCase(Locale.ROOT), setting.value());
        Map<String, String> own = new TreeMap<>(all);
        own.remove(Profiles.SETTING);
        if (!Settings.DEFAULT.with(own).value(KnownSettings.SNAPSHOT_LEASE).isEmpty()) {
            throw setting.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A lease ends, and so cannot be a user's default.");
        }
        return new UserLimits(time, memoryBytes, all);
    }

    public double seconds() {
        return (double) time.toNanos() / 1e9;
    }

    /// Refuses a change of settings that asks for more than these limits.
    public void checkChange(Settings before, Settings after) {
        QueryOptions old = before.queryOptions();
        QueryOptions wanted = after.queryOptions();
        if (!time.isZero()
                && wanted.timeLimit().compareTo(time) > 0
                && !wanted.timeLimit().equals(old.timeLimit())) {
            throw tooHigh(TIME, seconds() + " seconds");
        }
        if (memoryBytes != 0
                && wanted.maxMemoryBytes() > memoryBytes
                && wanted.maxMemoryBytes() != old.maxMemoryBytes()) {
            throw tooHigh(MEMORY, memoryBytes + " bytes");
        }
    }

    private static CoppiceException tooHigh(String setting, String limit) {
        return new CoppiceException(
                ErrorCode.SETTING_CONSTRAINT_VIOLATION,
                "For this user, "
                        + setting
                        + " is at most "
                        + limit
                        + ". An administrator can raise that with ALTER USER");
    }

    /// The options, lowered to these limits.
    public QueryOptions applyTo(QueryOptions options) {
        if (time.isZero() && memoryBytes == 0) {
            return options;
        }
        return new QueryOptions(
                options.skipping(),
                options.remembersFilters(),
                options.maxThreads(),
                tighter(memoryBytes, options.maxMemoryBytes()),
                options.externalSortBytes(),
                options.externalGroupBytes(),
                Duration.ofNanos(tighter(time.toNanos(), options.timeLimit().toNanos())),
                options.tracesScans(),
                options.finalByPartition(),
                options.reads(),
                options.projections());
    }

    private static long tighter(long one, long other) {
        return one == 0 || other == 0 ? one + other : Math.min(one, other);
    }
}
