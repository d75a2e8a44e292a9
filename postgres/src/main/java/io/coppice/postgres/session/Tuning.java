package io.coppice.postgres.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.Quoting;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// PostgreSQL's variables that only steer its planner, its memory or its logs. They change no
/// result, so they are kept and shown, and do nothing.
final class Tuning {
    private static final String PLANS =
            "async_append bitmapscan gathermerge hashagg hashjoin incremental_sort indexonlyscan indexscan material memoize mergejoin nestloop parallel_append parallel_hash partition_pruning presorted_aggregate seqscan sort tidscan";
    private static final String OTHERS =
            """
            jit=on jit_above_cost=100000 work_mem=4MB maintenance_work_mem=64MB temp_buffers=8MB effective_cache_size=4GB
            hash_mem_multiplier=2 random_page_cost=4 seq_page_cost=1 cpu_tuple_cost=0.01 cpu_index_tuple_cost=0.005
            cpu_operator_cost=0.0025 parallel_setup_cost=1000 parallel_tuple_cost=0.1 min_parallel_table_scan_size=8MB
            max_parallel_workers=8 max_parallel_workers_per_gather=2 join_collapse_limit=8 from_collapse_limit=8 geqo=on
            cursor_tuple_fraction=0.1 plan_cache_mode=auto default_statistics_target=100 synchronize_seqscans=on
            synchronous_commit=on constraint_exclusion=partition enable_partitionwise_join=off
            enable_partitionwise_aggregate=off debug_parallel_query=off log_statement=none log_min_duration_statement=-1
            tcp_keepalives_idle=0 tcp_keepalives_interval=0 tcp_keepalives_count=0\
            """;

    static final Map<String, String> DEFAULTS =
            Stream.concat(
                            Stream.of(PLANS.split(" ", -1)).map(plan -> "enable_" + plan + "=on"),
                            Stream.of(OTHERS.split("\\s+", -1)))
                    .collect(
                            Collectors.toUnmodifiableMap(
                                    pair -> pair.substring(0, pair.indexOf('=')),
                                    pair -> pair.substring(pair.indexOf('=') + 1)));

    private Tuning() {}

    static String checked(String name, String value) {
        boolean isFlag = DEFAULTS.getOrDefault(name, "").matches("on|off");
        if (isFlag && value.matches("(?i)on|true|yes|1|off|false|no|0")) {
            return value.matches("(?i)on|true|yes|1") ? "on" : "off";
        }
        if (!value.matches("[-\\w. ]{1,32}")
                || (isFlag && !name.matches("synchronous_commit|debug_parallel_query"))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The setting " + name + " cannot be " + Quoting.string(value));
        }
        return value;
    }
}
