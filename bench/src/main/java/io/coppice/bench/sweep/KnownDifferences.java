package io.coppice.bench.sweep;

import java.util.List;

/// The calls whose answers are not compared: those that are random, approximate or in no fixed
/// order, and those that `docs/functions.md` lists as different on purpose.
final class KnownDifferences {
    private static final List<String> CALLS =
            List.of(
                    "(rand|generateUUID|now).*",
                    "(any|groupUniqArray).*",
                    "modulo.*\\(price.*",
                    "arrayAvg.*",
                    "(ngramDistance|ngramSearch|farmHash64|toColumnTypeName).*",
                    "JSONExtractU?Int\\(document, small.*",
                    "toTimeOr.*\\(digits.*");

    private KnownDifferences() {}

    static boolean covers(String call) {
        return CALLS.stream().anyMatch(call::matches);
    }
}
