package io.coppice.engine.catalog;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.settings.ClickHouseSettings;
import io.coppice.engine.settings.KnownSetting;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The SETTINGS of a table.
///
/// @param targetRows about how many rows a part of a clustered or an event-time table is to have
/// @param keptEntries how many entries of a replicated table's log ZooKeeper keeps at least
/// @param unusedTime how long what the tuner has built stays without being used
public record TableSettings(
        int granularity,
        long targetRows,
        int keptEntries,
        boolean tunesItself,
        Duration unusedTime) {
    public static final String GRANULARITY = "index_granularity";
    static final String TARGET_ROWS = "target_part_rows";
    private static final String KEPT_ENTRIES = "max_replicated_logs_to_keep";
    private static final String DEDUPLICATION_WINDOW = "non_replicated_deduplication_window";
    private static final int DEFAULT_KEPT_ENTRIES = 1000;
    private static final String SELF_TUNING = KnownSettings.SELF_TUNING.name();
    private static final String UNUSED_SECONDS = "self_tuning_unused_seconds";
    private static final Duration DEFAULT_UNUSED_TIME = Duration.ofDays(8);

    private static final List<String> HONOURED =
            List.of(
                    GRANULARITY,
                    TARGET_ROWS,
                    KEPT_ENTRIES,
                    SELF_TUNING,
                    UNUSED_SECONDS,
                    TableSyntax.HISTORY_RETENTION,
                    DEDUPLICATION_WINDOW);
    private static final Pattern SPAN =
            Pattern.compile("(?i) *([0-9]{1,9}) *(second|minute|hour|day)s? *");
    private static final Duration LONGEST_RETENTION = Duration.ofDays(36_500);

    public static TableSettings of(TableSyntax table) {
        int granularity = TableSchema.DEFAULT_GRANULARITY;
        long targetRows = Clustering.DEFAULT_TARGET_ROWS;
        int keptEntries = DEFAULT_KEPT_ENTRIES;
        boolean tunesItself = true;
        Duration unusedTime = DEFAULT_UNUSED_TIME;
        for (Setting setting :
                Stream.concat(
                                table.properties().stream()
                                        .filter(property -> property.name().equals(TARGET_ROWS)),
                                table.settings().stream())
                        .toList()) {
            if (!HONOURED.contains(setting.name())
                    && !MoveRules.SETTINGS.contains(setting.name())) {
                check(setting);
            } else if (setting.name().equals(DEDUPLICATION_WINDOW)) {
                int _ = window(setting);
            }
            granularity = setting.name().equals(GRANULARITY) ? positive(setting) : granularity;
            targetRows = setting.name().equals(TARGET_ROWS) ? positive(setting) : targetRows;
            keptEntries = setting.name().equals(KEPT_ENTRIES) ? positive(setting) : keptEntries;
            if (setting.name().equals(SELF_TUNING)) {
                tunesItself = KnownSettings.SELF_TUNING.canonical(setting.value()).equals("1");
            } else if (setting.name().equals(UNUSED_SECONDS)) {
                unusedTime = Duration.ofSeconds(positive(setting));
            }
        }
        return new TableSettings(granularity, targetRows, keptEntries, tunesItself, unusedTime);
    }

    /// For how long a table keeps its history. It is zero for one that keeps none.
    public static Duration retention(TableSyntax table) {
        Duration retention = Duration.ZERO;
        for (Setting setting : table.settings()) {
            if (setting.name().equals(TableSyntax.HISTORY_RETENTION)) {
                Matcher span =
                        SPAN.matcher(setting.value().equals("0") ? "0 days" : setting.value());
                Duration given =
                        span.matches()
                                ? Duration.of(
                                        Long.parseLong(span.group(1)),
                                        ChronoUnit.valueOf(
                                                span.group(2).toUpperCase(Locale.ROOT) + "S"))
                                : null;
                if (given == null || given.compareTo(LONGEST_RETENTION) > 0) {
                    throw setting.position()
                            .error(
                                    ErrorCode.BAD_ARGUMENTS,
                                    "history_retention takes whole seconds, minutes, hours or days, such as '7 days', up to "
                                            + LONGEST_RETENTION.toDays()
                                            + " days, or 0 for no history. It is not '"
                                            + setting.value()
                                            + "'.");
                }
                if (!given.isZero()
                        && (ReplicaName.isIn(table)
                                || Sharding.isOf(table)
                                || !Declarations.keepsRows(table))) {
                    throw setting.position()
                            .error(
                                    ErrorCode.NOT_IMPLEMENTED,
                                    "Only a table that stores its own rows, and is not replicated, can keep its history. Leave history_retention out.");
                }
                retention = given;
            }
        }
        return retention;
    }

    /// How many of its latest inserts a table that is not replicated compares a new one with.
    public static int deduplicationWindow(TableDefinition table) {
        return table.isReplicated()
                ? 0
                : ColumnRules.of(table).syntax().settings().stream()
                        .filter(setting -> setting.name().equals(DEDUPLICATION_WINDOW))
                        .mapToInt(TableSettings::window)
                        .findFirst()
                        .orElse(0);
    }

    private static int window(Setting setting) {
        return setting.value().equals("0") ? 0 : positive(setting);
    }

    private static void check(Setting setting) {
        Map<String, KnownSetting> known = ClickHouseSettings.ofTables();
        // A statement's settings may stand among those of its table.
        KnownSetting found =
                known.containsKey(setting.name())
                        ? known.get(setting.name())
                        : KnownSettings.find(setting.name());
        if (found == null || found.isHonoured()) {
            throw setting.position()
                    .error(
                            ErrorCode.UNKNOWN_SETTING,
                            "Unknown table setting "
                                    + setting.name()
                                    + "."
                                    + Suggestions.hint(
                                            setting.name(),
                                            Stream.concat(
                                                            HONOURED.stream(),
                                                            known.keySet().stream())
                                                    .toList()));
        }
        String _ = found.canonical(setting.value());
    }

    /// Some settings, with others in place of those of their names.
    public static List<Setting> merged(List<Setting> old, List<Setting> changed) {
        return Stream.concat(
                        old.stream()
                                .filter(setting ->
                                        changed.stream()
                                                .noneMatch(other ->
                                                        other.name().equals(setting.name()))),
                        changed.stream())
                .toList();
    }

    private static int positive(Setting setting) {
        if (!setting.value().matches("0*[1-9][0-9]*")) {
            throw setting.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            setting.name()
                                    + " takes a positive whole number, not '"
                                    + setting.value()
                                    + "'.");
        }
        return new BigInteger(setting.value())
                .min(BigInteger.valueOf(Integer.MAX_VALUE))
                .intValue();
    }
}
