package io.coppice.engine.settings;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.engine.schedule.ProjectionOptions;
import io.coppice.engine.schedule.QueryOptions;
import io.coppice.engine.schedule.ReadLimits;
import io.coppice.formats.FormatSettings;
import io.coppice.sql.bind.HistoryArguments;
import io.coppice.sql.bind.QuerySettings;
import io.coppice.sql.bind.Quirk;
import io.coppice.sql.bind.RowLimit;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.storage.table.CommitRequirements;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A checked value for every setting. It never changes.
public final class Settings {
    public static final ZoneId UTC = ZoneId.of("UTC");
    public static final Settings DEFAULT = new Settings(Map.of(), Dialect.CLICKHOUSE);

    private static final int LONGEST_TOKEN = 1024;

    private final Map<String, String> changed;

    /// Those, over the defaults that `compatibility` brings.
    private final Map<String, String> effective;

    private final Dialect dialect;
    private final FormatSettings formats;
    private final QueryOptions queryOptions;
    private final @Nullable Literal asOf;

    private Settings(Map<String, String> changed, Dialect dialect) {
        this.changed = changed;
        this.dialect = dialect;
        this.effective = Compatibility.defaultsUnder(changed);
        String zone = value(KnownSettings.SESSION_TIMEZONE);
        formats = FormatSettings.of(zone.isEmpty() ? UTC : ZoneId.of(zone), effective);
        asOf = time(value(KnownSettings.AS_OF), formats.zone());
        boolean endsInTime = breaks(KnownSettings.TIMEOUT_OVERFLOW);
        Duration time = duration(KnownSettings.MAX_EXECUTION_TIME);
        queryOptions =
                new QueryOptions(
                        isOn(KnownSettings.USE_DATA_SKIPPING),
                        isOn(KnownSettings.REMEMBER_FILTERS),
                        Integer.parseInt(value(KnownSettings.MAX_THREADS)),
                        Long.parseLong(value(KnownSettings.MAX_MEMORY_USAGE)),
                        Long.parseLong(value(KnownSettings.EXTERNAL_SORT)),
                        Long.parseLong(value(KnownSettings.EXTERNAL_GROUP_BY)),
                        endsInTime ? Duration.ZERO : time,
                        isOn(KnownSettings.LOG_SKIPPING_MAP),
                        isOn(KnownSettings.FINAL_BY_PARTITION),
                        new ReadLimits(
                                number(KnownSettings.ROWS_TO_READ),
                                number(KnownSettings.BYTES_TO_READ),
                                breaks(KnownSettings.READ_OVERFLOW),
                                endsInTime ? time : Duration.ZERO,
                                isOn(KnownSettings.FORCE_PRIMARY_KEY),
                                isOn(KnownSettings.FORCE_PARTITION_KEY),
                                Arrays.stream(value(KnownSettings.FORCE_INDEXES).split(",", -1))
                                        .map(name -> name.strip().replace("`", ""))
                                        .filter(name -> !name.isEmpty())
                                        .toList()),
                        new ProjectionOptions(
                                isOn(KnownSettings.USE_PROJECTIONS),
                                isOn(KnownSettings.FORCE_PROJECTION),
                                value(KnownSettings.FORCE_PROJECTION_NAME)));
    }

    private static @Nullable Literal time(String text, ZoneId zone) {
        try {
            return text.isEmpty()
                    ? null
                    : HistoryArguments.time(
                            Literal.of(text), "as_of", FunctionContext.inZone(zone));
        } catch (CoppiceException failure) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The setting as_of takes a date or a time, such as '2019-01-11 10:00:00', or '' for the present, not '"
                            + text
                            + "'.",
                    failure);
        }
    }

    /// The past time that statements read, if they do not read the present.
    public @Nullable Literal asOf() {
        return asOf;
    }

    /// The refusal of something that has only a present, while [#asOf] is set.
    public static CoppiceException withoutPast(String name) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                name
                        + " keeps no history, so it cannot be read while as_of is set. To mix it with past rows, SET as_of = '' and write FOR SYSTEM_TIME AS OF after the other tables");
    }

    public Duration duration(KnownSetting seconds) {
        return Duration.ofNanos(new BigDecimal(value(seconds)).movePointRight(9).longValue());
    }

    /// These settings with other values, all given at once. An unknown name or a bad value is
    /// refused.
    public Settings with(Map<String, String> values) {
        if (values.isEmpty()) {
            return this;
        }
        Map<String, String> all = new HashMap<>(changed);
        values.forEach((name, value) -> {
            KnownSetting setting = KnownSettings.named(name);
            String canonical = setting.canonical(value);
            if (isLocked(setting) && !canonical.equals(value(setting))) {
                throw new CoppiceException(
                        ErrorCode.READONLY,
                        "The setting "
                                + setting.name()
                                + " cannot be changed, since readonly is "
                                + value(KnownSettings.READONLY));
            }
            all.put(setting.name(), canonical);
        });
        return new Settings(all, dialect);
    }

    /// With the dialect that holds while the setting names none.
    public Settings with(Dialect chosen) {
        return new Settings(changed, chosen);
    }

    public Dialect dialect() {
        String named = changed.getOrDefault(KnownSettings.DIALECT.name(), "");
        return named.isEmpty() ? dialect : Dialect.named(named);
    }

    /// These settings, but that `readonly` is as in some others.
    public Settings withReadOnlyOf(Settings other) {
        Map<String, String> all = new HashMap<>(changed);
        all.put(KnownSettings.READONLY.name(), other.value(KnownSettings.READONLY));
        return other.readOnly() ? new Settings(all, dialect) : this;
    }

    /// These settings with those of a SET or a SETTINGS clause.
    public Settings with(List<Setting> clause) {
        return with(values(clause));
    }

    public static Map<String, String> values(List<Setting> clause) {
        Map<String, String> values = new LinkedHashMap<>();
        clause.forEach(setting -> values.put(setting.name(), setting.value()));
        return values;
    }

    public boolean isLocked(KnownSetting setting) {
        return setting.equals(KnownSettings.READONLY)
                ? readOnly()
                : value(KnownSettings.READONLY).equals("1")
                        && setting.isHonoured()
                        && !setting.equals(KnownSettings.DIALECT);
    }

    public String value(KnownSetting setting) {
        return setting.domain() == KnownSetting.Domain.DIALECT
                ? dialect().name()
                : effective.getOrDefault(setting.name(), setting.initial());
    }

    public boolean isChanged(KnownSetting setting) {
        return changed.containsKey(setting.name());
    }

    public boolean isOn(KnownSetting setting) {
        return !value(setting).equals("0");
    }

    public ZoneId zone() {
        return formats.zone();
    }

    public FormatSettings formats() {
        return formats;
    }

    public QueryOptions queryOptions() {
        return queryOptions;
    }

    private long number(KnownSetting setting) {
        return Long.parseLong(value(setting));
    }

    private boolean breaks(KnownSetting overflowMode) {
        return value(overflowMode).equals("break");
    }

    /// What the binder reads of these settings.
    public QuerySettings ofQueries() {
        return new QuerySettings(
                isOn(KnownSettings.JOIN_USE_NULLS),
                isOn(KnownSettings.GROUP_BY_USE_NULLS),
                isOn(KnownSettings.WINDOW_USE_NULLS),
                isOn(KnownSettings.FINAL),
                QuerySettings.filters(value(KnownSettings.TABLE_FILTERS)),
                Stream.of(Quirk.values()).filter(this::asksFor).collect(Collectors.toSet()),
                rowLimits(),
                this::inSubquery);
    }

    /// Those at which a statement fails. The other modes permit a partial result, and Coppice gives
    /// the whole.
    private Map<RowLimit, Long> rowLimits() {
        Map<RowLimit, Long> limits = new EnumMap<>(RowLimit.class);
        for (RowLimit limit : RowLimit.values()) {
            long most = Long.parseLong(effective.getOrDefault(limit.setting(), "0"));
            if (most != 0 && effective.getOrDefault(limit.mode(), "throw").equals("throw")) {
                limits.put(limit, most);
            }
        }
        return limits;
    }

    private boolean asksFor(Quirk quirk) {
        String value = effective.get(quirk.setting());
        return value != null && quirk.isAskedForBy(value);
    }

    /// These settings with those of a subquery or a view. One that can hold only for a whole
    /// statement is refused, unless the statement has it too.
    private QuerySettings inSubquery(List<Setting> clause) {
        Map<String, String> all = new HashMap<>(changed);
        for (Setting given : clause) {
            KnownSetting setting = KnownSettings.named(given.name());
            String value = setting.canonical(given.value());
            if (KnownSettings.OF_SUBQUERIES.contains(setting)
                    || setting.equals(KnownSettings.COMPATIBILITY)) {
                all.put(setting.name(), value);
            } else if (setting.isHonoured()
                    && !KnownSettings.OF_RESOURCES.contains(setting)
                    && !value.equals(value(setting))) {
                throw given.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                given.name()
                                        + " holds for a whole statement, so a subquery or a view cannot set it. Put it at the end of the statement.");
            }
        }
        return new Settings(all, dialect).ofQueries();
    }

    /// A statement's query, cut as `limit` and `offset` ask.
    public QuerySyntax cut(QuerySyntax query) {
        if (!isOn(KnownSettings.LIMIT) && !isOn(KnownSettings.OFFSET)) {
            return query;
        }
        Function<KnownSetting, @Nullable ExpressionSyntax> count =
                setting ->
                        isOn(setting)
                                ? new ExpressionSyntax.IntegerLiteral(
                                        BigInteger.valueOf(number(setting)), query.position())
                                : null;
        return QuerySyntax.Select.allOf(
                new QuerySyntax.Source(
                        new Relation.Derived(query, query.position()), null, List.of(), false),
                List.of(),
                null,
                count.apply(KnownSettings.LIMIT),
                count.apply(KnownSettings.OFFSET));
    }

    public ResultLimits resultLimits() {
        return new ResultLimits(
                number(KnownSettings.RESULT_ROWS),
                number(KnownSettings.RESULT_BYTES),
                breaks(KnownSettings.RESULT_OVERFLOW));
    }

    public boolean readOnly() {
        return isOn(KnownSettings.READONLY);
    }

    public boolean logQueries() {
        return isOn(KnownSettings.LOG_QUERIES);
    }

    /// Empty if there is none.
    public String deduplicationToken() {
        String token = value(KnownSettings.DEDUPLICATION_TOKEN);
        if (token.length() > LONGEST_TOKEN) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "insert_deduplication_token has at most " + LONGEST_TOKEN + " characters");
        }
        return deduplicates() ? token : "";
    }

    private boolean deduplicates() {
        return !value(KnownSettings.DEDUPLICATION_MODE).equals("disable");
    }

    /// Zero for no limit.
    public Duration lockTimeout() {
        return duration(KnownSettings.LOCK_TIMEOUT);
    }

    public boolean allowsNullableEventTime() {
        return isOn(KnownSettings.NULLABLE_EVENT_TIME);
    }

    public boolean checksAsOneValue() {
        return isOn(KnownSettings.CHECK_AS_ONE_VALUE);
    }

    /// The number of copies that `insert_quorum` names, or 0 if it leaves that to the table.
    public int quorum() {
        String quorum = value(KnownSettings.INSERT_QUORUM);
        return quorum.equals("auto") ? 0 : Integer.parseInt(quorum);
    }

    /// What a commit asks of replicas.
    public CommitRequirements terms(Runnable checkCancelled) {
        String quorum = value(KnownSettings.INSERT_QUORUM);
        return new CommitRequirements(
                quorum(),
                quorum.equals("auto"),
                quorum.equals("0"),
                Duration.ofMillis(Long.parseLong(value(KnownSettings.QUORUM_TIMEOUT))),
                duration(KnownSettings.REPLICA_TIMEOUT),
                value(KnownSettings.MUTATIONS_SYNC).equals("2"),
                checkCancelled);
    }

    public boolean deduplicatesByContent() {
        return deduplicates() && isOn(KnownSettings.DEDUPLICATE);
    }

    /// Whether a table that asks for it may drop an insert that repeats another.
    public boolean allowsDeduplication() {
        return deduplicates()
                && (isOn(KnownSettings.DEDUPLICATE) || !isChanged(KnownSettings.DEDUPLICATE));
    }

    public boolean restoresAsPlain() {
        return isOn(KnownSettings.RESTORE_AS_PLAIN);
    }
}
