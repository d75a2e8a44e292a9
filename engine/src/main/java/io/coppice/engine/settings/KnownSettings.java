package io.coppice.engine.settings;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.settings.KnownSetting.Domain;
import io.coppice.formats.FormatSettings;
import io.coppice.sql.bind.RowLimit;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The settings that Coppice honours. [ClickHouseSettings] has the rest of ClickHouse's.
public final class KnownSettings {
    static final KnownSetting USE_DATA_SKIPPING =
            new KnownSetting(
                    "use_data_skipping",
                    Domain.FLAG,
                    "1",
                    "Whether statistics skip data and answer aggregates.");
    static final KnownSetting REMEMBER_FILTERS =
            new KnownSetting(
                    "use_query_condition_cache",
                    Domain.FLAG,
                    "1",
                    "Whether a scan skips the granules in which an earlier one found no match for the same filters.");
    public static final KnownSetting SELF_TUNING =
            new KnownSetting(
                    "self_tuning",
                    Domain.FLAG,
                    "1",
                    "Whether the server learns from this query which indexes and projections to build. It is also a setting of tables.");
    static final KnownSetting MAX_THREADS =
            new KnownSetting(
                    "max_threads",
                    Domain.COUNT,
                    "0",
                    "The most threads of a statement. 0 is all cores.");
    static final KnownSetting MAX_MEMORY_USAGE =
            new KnownSetting(
                    "max_memory_usage",
                    Domain.BYTES,
                    "0",
                    "The most memory of a statement. 0 leaves only the limit of the process.");
    static final KnownSetting EXTERNAL_SORT =
            new KnownSetting(
                    "max_bytes_before_external_sort",
                    Domain.BYTES,
                    "0",
                    "The size at which a sort spills to disk. 0 lets Coppice choose.");
    static final KnownSetting EXTERNAL_GROUP_BY =
            new KnownSetting(
                    "max_bytes_before_external_group_by",
                    Domain.BYTES,
                    "0",
                    "The size at which a thread's groups spill to disk. 0 spills only when memory is short.");
    static final KnownSetting MAX_EXECUTION_TIME =
            new KnownSetting(
                    "max_execution_time",
                    Domain.SECONDS,
                    "0",
                    "The seconds after which a statement fails. 0 is no limit.");
    static final KnownSetting SESSION_TIMEZONE =
            new KnownSetting(
                    "session_timezone",
                    Domain.ZONE,
                    "",
                    "The time zone of times whose type names none. Empty is UTC.");
    static final KnownSetting JOIN_USE_NULLS =
            new KnownSetting(
                    "join_use_nulls",
                    Domain.FLAG,
                    "1",
                    "Whether the missing side of an outer join is NULL, or zeros and empty strings.");
    static final KnownSetting GROUP_BY_USE_NULLS =
            new KnownSetting(
                    "group_by_use_nulls",
                    Domain.FLAG,
                    "1",
                    "Whether a key that a grouping set lacks is NULL, or zero or an empty string.");
    public static final KnownSetting DIALECT =
            new KnownSetting(
                    "dialect",
                    Domain.DIALECT,
                    "",
                    "Whose SQL statements are. Empty is PostgreSQL's on its port, and else ClickHouse's.");
    public static final KnownSetting READONLY =
            new KnownSetting(
                    "readonly",
                    Domain.LEVEL,
                    "0",
                    "2 refuses statements that write, but for those on temporary tables. 1 refuses all, and changes of settings. It cannot be taken back.");
    static final KnownSetting LOG_QUERIES =
            new KnownSetting(
                    "log_queries",
                    Domain.FLAG,
                    "1",
                    "Whether a statement enters system.query_log.");
    static final KnownSetting LOG_SKIPPING_MAP =
            new KnownSetting(
                    "log_skipping_map",
                    Domain.FLAG,
                    "0",
                    "Whether what became of each granule enters system.skipping_map.");

    static final KnownSetting DEDUPLICATION_TOKEN =
            new KnownSetting(
                    "insert_deduplication_token",
                    Domain.TEXT,
                    "",
                    "An INSERT does nothing if one of its table's last 10,000 with a token had this one.");
    static final KnownSetting LOCK_TIMEOUT =
            new KnownSetting(
                    "lock_acquire_timeout",
                    Domain.SECONDS,
                    "120",
                    "The seconds that a writer waits for another's lock on a table. 0 is no limit.");
    static final KnownSetting NULLABLE_EVENT_TIME =
            new KnownSetting(
                    "hg_experimental_enable_nullable_segment_key",
                    Domain.FLAG,
                    "0",
                    "Whether a new table's event-time key may have a nullable column.");
    static final KnownSetting CHECK_AS_ONE_VALUE =
            new KnownSetting(
                    "check_query_single_value_result",
                    Domain.FLAG,
                    "0",
                    "Whether CHECK TABLE answers 1 or 0, rather than with a row for each part.");

    public static final KnownSetting SKIP_UNAVAILABLE_SHARDS =
            new KnownSetting(
                    "skip_unavailable_shards",
                    Domain.FLAG,
                    "0",
                    "Whether a query leaves out the shards that cannot be reached, or fails.");
    public static final KnownSetting USE_SHARDING_KEY =
            new KnownSetting(
                    "optimize_skip_unused_shards",
                    Domain.FLAG,
                    "1",
                    "Whether a query uses the sharding key, for the rows that prove to lie where it puts them.");
    public static final KnownSetting ROWS_TO_TRANSFER =
            new KnownSetting(
                    "max_rows_to_transfer",
                    Domain.COUNT,
                    "2000000",
                    "The most rows of a join's side that are sent to the shards. 0 is no limit.");
    public static final KnownSetting RECEIVE_TIMEOUT =
            new KnownSetting(
                    "receive_timeout",
                    Domain.SECONDS,
                    "15",
                    "The seconds of silence after which a shard's server counts as dead. A busy one is not silent.");
    static final KnownSetting INSERT_QUORUM =
            new KnownSetting(
                    "insert_quorum",
                    Domain.QUORUM,
                    "0",
                    "How many replicas have an insert on disk when it returns. 0 is two if another is active, and 'auto' more than half.");
    static final KnownSetting QUORUM_TIMEOUT =
            new KnownSetting(
                    "insert_quorum_timeout",
                    Domain.COUNT,
                    "600000",
                    "The milliseconds that a write waits for other replicas to take its rows.");
    static final KnownSetting DEDUPLICATE =
            new KnownSetting(
                    "insert_deduplicate",
                    Domain.FLAG,
                    "0",
                    "Whether an insert into a replicated table, without a token, does nothing if a recent one had the same rows.");
    static final KnownSetting DEDUPLICATION_MODE =
            KnownSetting.choice(
                    "deduplicate_insert",
                    "With disable, an insert is made whatever its token and its rows are.",
                    "enable",
                    "backward_compatible_choice",
                    "disable");
    static final KnownSetting REPLICA_TIMEOUT =
            new KnownSetting(
                    "replica_wait_timeout",
                    Domain.SECONDS,
                    "30",
                    "The seconds that a statement waits for a replica that makes no progress, or for ZooKeeper to tell whether it committed.");
    static final KnownSetting MUTATIONS_SYNC =
            new KnownSetting(
                    "mutations_sync",
                    Domain.LEVEL,
                    "2",
                    "An ALTER is done here when it returns, and at 2 on all active replicas.");
    static final KnownSetting RESTORE_AS_PLAIN =
            new KnownSetting(
                    "restore_replicated_as_plain",
                    Domain.FLAG,
                    "0",
                    "Whether RESTORE makes a plain table of a replicated one, rather than refuse.");

    public static final KnownSetting SNAPSHOT_LEASE =
            new KnownSetting(
                    "snapshot_lease",
                    Domain.TEXT,
                    "",
                    "An id from system$lease. The statement then reads that snapshot, and cannot write.");

    static final KnownSetting AS_OF =
            new KnownSetting(
                    "as_of",
                    Domain.TEXT,
                    "",
                    "A past time at which all tables are read, and which now() gives. Statements cannot write then. Empty is the present.");

    static final KnownSetting COMPATIBILITY =
            new KnownSetting(
                    "compatibility",
                    Domain.VERSION,
                    "",
                    "A version of ClickHouse, whose defaults then replace ours.");
    static final KnownSetting WINDOW_USE_NULLS =
            new KnownSetting(
                    "window_use_nulls",
                    Domain.FLAG,
                    "1",
                    "Whether lag, lead and nth_value are NULL without a row, and first_value and last_value can be NULL.");

    /// One for each [Quirk].
    private static final List<KnownSetting> OF_QUIRKS =
            List.of(
                    KnownSetting.choice(
                            "except_default_mode", "What EXCEPT alone means.", "DISTINCT", "ALL"),
                    KnownSetting.choice(
                            "intersect_default_mode",
                            "What INTERSECT alone means.",
                            "DISTINCT",
                            "ALL"),
                    KnownSetting.choice(
                            "union_default_mode",
                            "What UNION alone means. Empty is DISTINCT.",
                            "",
                            "DISTINCT",
                            "ALL"),
                    KnownSetting.choice(
                            "join_default_strictness", "What JOIN alone means.", "ALL", "ANY"),
                    new KnownSetting(
                            "any_join_distinct_right_table_keys",
                            Domain.FLAG,
                            "0",
                            "Whether ANY drops duplicates of the right side only, in every kind of join."),
                    new KnownSetting(
                            "enable_positional_arguments",
                            Domain.FLAG,
                            "1",
                            "Whether a number in GROUP BY, ORDER BY or LIMIT BY names a column of the result."),
                    new KnownSetting(
                            "prefer_column_name_to_alias",
                            Domain.FLAG,
                            "0",
                            "Whether a name means a column where an alias has it too."),
                    new KnownSetting(
                            "cast_keep_nullable",
                            Domain.FLAG,
                            "0",
                            "Whether CAST of a nullable value gives a nullable one."),
                    new KnownSetting(
                            "enable_unaligned_array_join",
                            Domain.FLAG,
                            "0",
                            "Whether the arrays of an ARRAY JOIN may differ in length."),
                    new KnownSetting(
                            "asterisk_include_materialized_columns",
                            Domain.FLAG,
                            "0",
                            "Whether `*` stands for MATERIALIZED columns too."),
                    new KnownSetting(
                            "asterisk_include_alias_columns",
                            Domain.FLAG,
                            "0",
                            "Whether `*` stands for ALIAS columns too."),
                    new KnownSetting(
                            "transform_null_in",
                            Domain.FLAG,
                            "0",
                            "Whether IN takes NULL for a value, which equals itself."),
                    new KnownSetting(
                            "aggregate_functions_null_for_empty",
                            Domain.FLAG,
                            "0",
                            "Whether an aggregate of no rows is NULL."),
                    new KnownSetting(
                            "empty_result_for_aggregation_by_empty_set",
                            Domain.FLAG,
                            "0",
                            "Whether aggregates without GROUP BY give no row for no rows."),
                    KnownSetting.choice(
                            "totals_mode",
                            "Whether totals count the groups that HAVING drops. All but before_having do not.",
                            "after_having_exclusive",
                            "after_having_inclusive",
                            "after_having_auto",
                            "before_having"));

    public static final KnownSetting EXACT_ROWS_BEFORE_LIMIT =
            new KnownSetting(
                    "exact_rows_before_limit",
                    Domain.FLAG,
                    "0",
                    "Whether `rows_before_limit_at_least` is the exact number, for which the query runs again without its LIMIT.");
    public static final KnownSetting EXTREMES =
            new KnownSetting(
                    "extremes",
                    Domain.FLAG,
                    "0",
                    "Whether a result is followed by each column's least and greatest value.");
    static final KnownSetting FINAL =
            new KnownSetting(
                    "final",
                    Domain.FLAG,
                    "0",
                    "Whether every table whose engine merges rows is read as with FINAL.");
    static final KnownSetting TABLE_FILTERS =
            new KnownSetting(
                    "additional_table_filters",
                    Domain.TEXT,
                    "{}",
                    "A condition for each of some tables, as in {'visits': 'site = 7'}.");
    static final KnownSetting LIMIT =
            new KnownSetting(
                    "limit", Domain.ROWS, "0", "The most rows that a query gives. 0 is all.");
    static final KnownSetting OFFSET =
            new KnownSetting(
                    "offset", Domain.ROWS, "0", "How many of a query's first rows are left out.");
    static final KnownSetting ROWS_TO_READ =
            new KnownSetting(
                    "max_rows_to_read",
                    Domain.ROWS,
                    "0",
                    "The most rows that a statement reads from tables. 0 is no limit.");
    static final KnownSetting BYTES_TO_READ =
            new KnownSetting(
                    "max_bytes_to_read",
                    Domain.BYTES,
                    "0",
                    "The most bytes that a statement reads from tables. 0 is no limit.");
    static final KnownSetting READ_OVERFLOW =
            KnownSetting.choice(
                    "read_overflow_mode",
                    "Whether a query that reads too much fails, or answers from what it has read.",
                    "throw",
                    "break");
    static final KnownSetting TIMEOUT_OVERFLOW =
            KnownSetting.choice(
                    "timeout_overflow_mode",
                    "Whether a query that reaches max_execution_time fails, or answers from what it has read.",
                    "throw",
                    "break");
    static final KnownSetting RESULT_ROWS =
            new KnownSetting(
                    "max_result_rows",
                    Domain.ROWS,
                    "0",
                    "The most rows of a result. 0 is no limit.");
    static final KnownSetting RESULT_BYTES =
            new KnownSetting(
                    "max_result_bytes",
                    Domain.BYTES,
                    "0",
                    "The most bytes of a result. 0 is no limit.");
    static final KnownSetting RESULT_OVERFLOW =
            KnownSetting.choice(
                    "result_overflow_mode",
                    "Whether too large a result fails, or ends with the batch that reaches the limit.",
                    "throw",
                    "break");
    static final KnownSetting USE_PROJECTIONS =
            new KnownSetting(
                    "optimize_use_projections",
                    Domain.FLAG,
                    "1",
                    "Whether queries read from projections.");
    static final KnownSetting FORCE_PROJECTION =
            new KnownSetting(
                    "force_optimize_projection",
                    Domain.FLAG,
                    "0",
                    "Whether a query fails that reads a table of which no projection suits it.");
    static final KnownSetting FORCE_PROJECTION_NAME =
            new KnownSetting(
                    "force_optimize_projection_name",
                    Domain.TEXT,
                    "",
                    "A projection that must suit the query, and is then read.");
    static final KnownSetting FORCE_PRIMARY_KEY =
            new KnownSetting(
                    "force_primary_key",
                    Domain.FLAG,
                    "0",
                    "Whether a query fails that has no condition on a column of the sort key.");
    static final KnownSetting FORCE_PARTITION_KEY =
            new KnownSetting(
                    "force_index_by_date",
                    Domain.FLAG,
                    "0",
                    "Whether a query fails that has no condition on a column of the partition key.");
    static final KnownSetting FORCE_INDEXES =
            new KnownSetting(
                    "force_data_skipping_indices",
                    Domain.TEXT,
                    "",
                    "Names of indexes. A query fails that has no condition on a column of each.");
    public static final KnownSetting MATERIALIZE_TTL =
            new KnownSetting(
                    "materialize_ttl_after_modify",
                    Domain.FLAG,
                    "1",
                    "Whether MODIFY TTL applies at once, or only as parts merge.");

    public static final KnownSetting DROP_DELAY =
            new KnownSetting(
                    "database_atomic_delay_before_drop_table_sec",
                    Domain.SECONDS,
                    "86400",
                    "The seconds for which UNDROP can bring back what a statement drops. 0 drops for good.");

    public static final KnownSetting FILE_TRUNCATE_ON_INSERT =
            new KnownSetting(
                    "engine_file_truncate_on_insert",
                    Domain.FLAG,
                    "0",
                    "Whether `INSERT INTO FUNCTION file(...)` replaces a file, and does not add to it.");
    public static final KnownSetting S3_TRUNCATE_ON_INSERT =
            new KnownSetting(
                    "s3_truncate_on_insert",
                    Domain.FLAG,
                    "0",
                    "Whether `INSERT INTO FUNCTION s3(...)` replaces an object, rather than refuse.");
    public static final KnownSetting ICEBERG_SNAPSHOT_ID =
            new KnownSetting(
                    "iceberg_snapshot_id",
                    Domain.SIGNED,
                    "0",
                    "The snapshot that `iceberg()` reads. 0 is the current one.");
    public static final KnownSetting ICEBERG_TIMESTAMP_MS =
            new KnownSetting(
                    "iceberg_timestamp_ms",
                    Domain.SIGNED,
                    "0",
                    "Makes `iceberg()` read the snapshot that was current at this time, in milliseconds since 1970.");
    public static final KnownSetting MAX_HTTP_GET_REDIRECTS =
            new KnownSetting(
                    "max_http_get_redirects",
                    Domain.COUNT,
                    "0",
                    "How many redirects `url()` follows.");
    public static final KnownSetting HTTP_CONNECTION_TIMEOUT =
            new KnownSetting(
                    "http_connection_timeout",
                    Domain.SECONDS,
                    "10",
                    "How long `url()` waits for a connection.");
    public static final KnownSetting HTTP_RECEIVE_TIMEOUT =
            new KnownSetting(
                    "http_receive_timeout",
                    Domain.SECONDS,
                    "30",
                    "How long `url()` waits for the next bytes of an answer.");
    public static final KnownSetting INSERT_MATERIALIZED =
            new KnownSetting(
                    "insert_allow_materialized_columns",
                    Domain.FLAG,
                    "0",
                    "Whether an INSERT may give the values of a MATERIALIZED column.");

    public static final KnownSetting LOG_COMMENT =
            new KnownSetting(
                    "log_comment",
                    Domain.TEXT,
                    "",
                    "A text that enters system.query_log with the statement.");

    public static final KnownSetting OLD_ENGINE_SYNTAX =
            new KnownSetting(
                    "allow_deprecated_syntax_for_merge_tree",
                    Domain.FLAG,
                    "0",
                    "Whether CREATE TABLE takes keys as arguments, as in MergeTree(day, key, 8192).");

    static final KnownSetting FINAL_BY_PARTITION =
            new KnownSetting(
                    "do_not_merge_across_partitions_select_final",
                    Domain.FLAG,
                    "0",
                    "Whether FINAL takes each partition by itself.");

    /// One for each [RowLimit], and its mode.
    private static final List<KnownSetting> OF_ROW_LIMITS =
            Stream.of(RowLimit.values())
                    .flatMap(limit ->
                            Stream.of(
                                    new KnownSetting(
                                            limit.setting(),
                                            Domain.ROWS,
                                            "0",
                                            "The most " + limit.counted() + ". 0 is no limit."),
                                    KnownSetting.choice(
                                            limit.mode(),
                                            "Whether passing "
                                                    + limit.setting()
                                                    + " is an error, or only permits a partial result.",
                                            "throw",
                                            "break",
                                            "any")))
                    .toList();

    /// Those that a subquery or a view can set for itself.
    static final List<KnownSetting> OF_SUBQUERIES =
            Plans.concat(
                    Plans.concat(OF_QUIRKS, OF_ROW_LIMITS),
                    List.of(
                            JOIN_USE_NULLS,
                            GROUP_BY_USE_NULLS,
                            WINDOW_USE_NULLS,
                            FINAL,
                            TABLE_FILTERS));

    /// Those that change only how a query is run. In a subquery they do nothing.
    static final List<KnownSetting> OF_RESOURCES =
            List.of(
                    MAX_THREADS,
                    EXTERNAL_SORT,
                    EXTERNAL_GROUP_BY,
                    USE_SHARDING_KEY,
                    LOG_QUERIES,
                    LOG_COMMENT,
                    MUTATIONS_SYNC);

    /// Those about what the statement's own client gets, which a shard must not apply to its share.
    public static final List<KnownSetting> OF_RESULTS =
            List.of(LIMIT, OFFSET, RESULT_ROWS, RESULT_BYTES, EXTREMES);

    private static final Map<String, KnownSetting> BY_NAME = byName();

    private KnownSettings() {}

    private static Map<String, KnownSetting> byName() {
        List<KnownSetting> all =
                new ArrayList<>(
                        List.of(
                                USE_DATA_SKIPPING,
                                REMEMBER_FILTERS,
                                SELF_TUNING,
                                MAX_THREADS,
                                MAX_MEMORY_USAGE,
                                EXTERNAL_SORT,
                                EXTERNAL_GROUP_BY,
                                MAX_EXECUTION_TIME,
                                SESSION_TIMEZONE,
                                JOIN_USE_NULLS,
                                GROUP_BY_USE_NULLS,
                                DIALECT,
                                READONLY,
                                LOG_QUERIES,
                                LOG_SKIPPING_MAP,
                                DEDUPLICATION_TOKEN,
                                LOCK_TIMEOUT,
                                NULLABLE_EVENT_TIME,
                                CHECK_AS_ONE_VALUE,
                                SKIP_UNAVAILABLE_SHARDS,
                                USE_SHARDING_KEY,
                                ROWS_TO_TRANSFER,
                                SNAPSHOT_LEASE,
                                AS_OF,
                                RECEIVE_TIMEOUT,
                                INSERT_QUORUM,
                                QUORUM_TIMEOUT,
                                DEDUPLICATE,
                                DEDUPLICATION_MODE,
                                REPLICA_TIMEOUT,
                                MUTATIONS_SYNC,
                                RESTORE_AS_PLAIN,
                                COMPATIBILITY,
                                WINDOW_USE_NULLS,
                                EXACT_ROWS_BEFORE_LIMIT,
                                EXTREMES,
                                FINAL,
                                TABLE_FILTERS,
                                LIMIT,
                                OFFSET,
                                ROWS_TO_READ,
                                BYTES_TO_READ,
                                READ_OVERFLOW,
                                TIMEOUT_OVERFLOW,
                                RESULT_ROWS,
                                RESULT_BYTES,
                                RESULT_OVERFLOW,
                                FORCE_PRIMARY_KEY,
                                FORCE_PARTITION_KEY,
                                FORCE_INDEXES,
                                USE_PROJECTIONS,
                                FORCE_PROJECTION,
                                FORCE_PROJECTION_NAME,
                                MATERIALIZE_TTL,
                                DROP_DELAY,
                                INSERT_MATERIALIZED,
                                FILE_TRUNCATE_ON_INSERT,
                                S3_TRUNCATE_ON_INSERT,
                                ICEBERG_SNAPSHOT_ID,
                                ICEBERG_TIMESTAMP_MS,
                                MAX_HTTP_GET_REDIRECTS,
                                HTTP_CONNECTION_TIMEOUT,
                                HTTP_RECEIVE_TIMEOUT,
                                LOG_COMMENT,
                                OLD_ENGINE_SYNTAX));
        all.addAll(OF_QUIRKS);
        all.addAll(OF_ROW_LIMITS);
        all.add(FINAL_BY_PARTITION);
        FormatSettings.DEFAULTS.forEach((name, initial) ->
                all.add(new KnownSetting(name, Domain.TEXT, initial, "A setting of the formats.")));
        Map<String, KnownSetting> byName = new TreeMap<>();
        all.forEach(setting -> byName.put(setting.name(), setting));
        return byName;
    }

    /// Those that are honoured, by name.
    public static List<KnownSetting> honoured() {
        return List.copyOf(BY_NAME.values());
    }

    /// All settings, by name.
    public static List<KnownSetting> all() {
        Map<String, KnownSetting> all = new TreeMap<>(ClickHouseSettings.ofStatements());
        all.putAll(BY_NAME);
        return List.copyOf(all.values());
    }

    public static @Nullable KnownSetting find(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        KnownSetting own = BY_NAME.get(lower);
        return own != null ? own : ClickHouseSettings.ofStatements().get(lower);
    }

    public static KnownSetting named(String name) {
        KnownSetting setting = find(name);
        if (setting == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_SETTING,
                    "Unknown setting "
                            + name
                            + "."
                            + Suggestions.hint(
                                    name, all().stream().map(KnownSetting::name).toList()));
        }
        return setting;
    }
}
