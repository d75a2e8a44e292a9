package io.coppice.engine.settings;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/// The defaults in which ClickHouse differs from Coppice, and which the setting `compatibility`
/// brings.
final class Compatibility {
    private static final Map<String, String> DEFAULTS =
            Map.of(
                    "join_use_nulls",
                    "0",
                    "group_by_use_nulls",
                    "0",
                    "window_use_nulls",
                    "0",
                    "except_default_mode",
                    "ALL",
                    "intersect_default_mode",
                    "ALL",
                    "input_format_skip_unknown_fields",
                    "1",
                    "insert_deduplicate",
                    "1");

    private Compatibility() {}

    /// The values that were set, over the defaults of the version that they name.
    static Map<String, String> defaultsUnder(Map<String, String> changed) {
        String version = changed.getOrDefault(KnownSettings.COMPATIBILITY.name(), "");
        if (version.isEmpty()) {
            return changed;
        }
        Map<String, String> values = new HashMap<>(DEFAULTS);
        if (isBefore(version, 25, 8)) {
            values.put("output_format_json_quote_64bit_integers", "1");
        }
        if (isBefore(version, 25, 12)) {
            values.put("check_query_single_value_result", "1");
        }
        values.putAll(changed);
        return values;
    }

    private static boolean isBefore(String version, int year, int month) {
        return Arrays.compare(
                        Arrays.stream(version.split("\\.", -1))
                                .mapToInt(Integer::parseInt)
                                .toArray(),
                        new int[] {year, month})
                < 0;
    }
}
