package io.coppice.sql.bind;

import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Setting;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A way to read queries that is off unless a setting of ClickHouse's asks for it.
public enum Quirk {
    EXCEPT_ALL("except_default_mode", "ALL", "DISTINCT", " EXCEPT (?!ALL|DISTINCT)"),
    INTERSECT_ALL("intersect_default_mode", "ALL", "DISTINCT", " INTERSECT (?!ALL|DISTINCT)"),
    UNION_ALL("union_default_mode", "ALL", "DISTINCT", " UNION (?!ALL|DISTINCT)"),
    ANY_JOINS("join_default_strictness", "ANY", "ALL", " JOIN "),
    /// ANY drops duplicates of the right side only, whatever the kind of join.
    DISTINCT_RIGHT_KEYS("any_join_distinct_right_table_keys", "1", "0", " JOIN "),
    /// A number in GROUP BY or ORDER BY is a constant, and names no column.
    CONSTANT_KEYS("enable_positional_arguments", "0", "1", " BY "),
    COLUMNS_BEFORE_ALIASES("prefer_column_name_to_alias", "1", "0", " AS "),
    CAST_KEEPS_NULL("cast_keep_nullable", "1", "0", "CAST\\(|::"),
    /// The shorter arrays of an ARRAY JOIN go on with defaults.
    UNALIGNED_ARRAYS("enable_unaligned_array_join", "1", "0", " ARRAY JOIN "),
    STAR_WITH_MATERIALIZED("asterisk_include_materialized_columns", "1", "0", "\\*|COLUMNS"),
    STAR_WITH_ALIASES("asterisk_include_alias_columns", "1", "0", "\\*|COLUMNS"),
    /// To IN, NULL is a value like any other.
    NULL_IN("transform_null_in", "1", "0", null),
    /// An aggregate of no rows is NULL.
    NULL_FOR_EMPTY("aggregate_functions_null_for_empty", "1", "0", null),
    /// No rows make no group, also without keys.
    NO_EMPTY_GROUP("empty_result_for_aggregation_by_empty_set", "1", "0", null),
    TOTALS_BEFORE_HAVING("totals_mode", "before_having", "after_having_exclusive", null);

    private final String setting;
    private final String on;
    private final String off;
    private final @Nullable String construct;

    /// @param construct a pattern for the canonical text whose meaning it changes, if a stored
    ///   query keeps that meaning. Without one, it holds in the views that a query reads too.
    Quirk(String setting, String on, String off, @Nullable String construct) {
        this.setting = setting;
        this.on = on;
        this.off = off;
        this.construct = construct;
    }

    public String setting() {
        return setting;
    }

    public boolean isAskedForBy(String value) {
        return value.equals(on);
    }

    boolean isKeptByViews() {
        return construct != null;
    }

    boolean changes(String query) {
        return construct != null && Pattern.compile(construct).matcher(query).find();
    }

    Setting set(boolean wanted) {
        return new Setting(setting, wanted ? on : off, Position.START);
    }
}
