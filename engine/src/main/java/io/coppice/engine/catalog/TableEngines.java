package io.coppice.engine.catalog;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Checks the ENGINE and SETTINGS of a new table. Every engine that is accepted is stored as a
/// MergeTree.
final class TableEngines {
    static final String MERGE_TREE = "MergeTree";

    private static final List<String> ENGINES = List.of(MERGE_TREE, "Memory", "Log", "TinyLog");
    private static final String GRANULARITY = "index_granularity";

    /// All but the first tune ClickHouse's files, and mean nothing here.
    private static final List<String> SETTINGS =
            List.of(
                    GRANULARITY,
                    "allow_nullable_key",
                    "allow_floating_point_partition_key",
                    "index_granularity_bytes",
                    "min_bytes_for_wide_part",
                    "min_rows_for_wide_part",
                    "old_parts_lifetime",
                    "parts_to_delay_insert",
                    "parts_to_throw_insert",
                    "max_parts_in_total");

    private TableEngines() {}

    /// The engine under its proper name. A standard table has none.
    static TableDefinition.@Nullable Engine of(TableDefinition table) {
        TableDefinition.Engine engine = table.engine();
        if (engine == null) {
            return table.orderBy() == null
                    ? null
                    : new TableDefinition.Engine(MERGE_TREE, List.of(), Position.START);
        }
        String name =
                Names.match(engine.name(), ENGINES)
                        .orElseThrow(() ->
                                engine.position()
                                        .error(
                                                ErrorCode.UNKNOWN_STORAGE,
                                                "The table engine "
                                                        + engine.name()
                                                        + " is not supported. There are "
                                                        + String.join(", ", ENGINES)
                                                        + "."
                                                        + Suggestions.hint(
                                                                engine.name(), ENGINES)));
        if (!engine.arguments().isEmpty()) {
            throw engine.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            name + " takes no arguments. Use PARTITION BY, ORDER BY and SETTINGS.");
        }
        if (!name.equals(MERGE_TREE)
                && (table.orderBy() != null
                        || table.partitionBy() != null
                        || table.primaryKey() != null)) {
            throw engine.position()
                    .error(ErrorCode.BAD_ARGUMENTS, name + " takes no keys. Use MergeTree.");
        }
        return new TableDefinition.Engine(name, List.of(), engine.position());
    }

    /// Checks all of a table's settings, and gives the rows of a granule.
    static int granularity(List<Setting> settings) {
        int granularity = TableSchema.DEFAULT_GRANULARITY;
        for (Setting setting : settings) {
            if (!SETTINGS.contains(setting.name())) {
                throw setting.position()
                        .error(
                                ErrorCode.UNKNOWN_SETTING,
                                "Unknown table setting "
                                        + setting.name()
                                        + "."
                                        + Suggestions.hint(setting.name(), SETTINGS));
            }
            if (setting.name().equals(GRANULARITY)) {
                if (!setting.value().matches("0*[1-9][0-9]*")) {
                    throw setting.position()
                            .error(
                                    ErrorCode.BAD_ARGUMENTS,
                                    GRANULARITY
                                            + " takes a positive whole number, not '"
                                            + setting.value()
                                            + "'.");
                }
                granularity =
                        new BigInteger(setting.value())
                                .min(BigInteger.valueOf(Integer.MAX_VALUE))
                                .intValue();
            }
        }
        return granularity;
    }
}
