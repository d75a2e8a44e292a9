package io.coppice.bench.generated;

import java.util.regex.Pattern;

/// An expression. Where the engines' words differ, its text holds both, as
/// `{ClickHouse's|DuckDB's}`.
///
/// @param values about how many distinct values it has
record Formula(String text, Sort sort, double values) {
    private static final Pattern CHOICE = Pattern.compile("\\{([^{|}]*)\\|([^{|}]*)}");

    /// The kinds of value that functions tell apart.
    enum Sort {
        INTEGER,
        FLOAT,
        DECIMAL,
        TEXT,
        DATE,
        TIME,
        OTHER
    }

    /// A text in one engine's words.
    static String spelled(String text, boolean forDuckDb) {
        String chosen = CHOICE.matcher(text).replaceAll(forDuckDb ? "$2" : "$1");
        return chosen.equals(text) ? text : spelled(chosen, forDuckDb);
    }

    /// An aggregate over a column of such values that depends on all rows, and that both engines
    /// print alike.
    String digest(String column) {
        return switch (sort) {
            case INTEGER -> "coalesce(sum({toInt64(#)|#} % 1009), 0)".replace("#", column);
            case FLOAT, DECIMAL ->
                    "coalesce(sum({toFloat64(#)|#::DOUBLE}), 0)".replace("#", column);
            case TEXT -> "coalesce(sum({length|strlen}(#)), 0)".replace("#", column);
            case DATE, TIME ->
                    "coalesce(sum({toInt64(toDateTime(#, 'UTC'))|epoch(#)::BIGINT} % 1009), 0)"
                            .replace("#", column);
            case OTHER -> "count(#)".replace("#", column);
        };
    }
}
