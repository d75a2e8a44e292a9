package io.coppice.sql.parse;

import static java.util.Objects.requireNonNull;

import io.coppice.sql.syntax.Position;
import java.util.Map;
import java.util.NavigableMap;

/// One statement of a PostgreSQL client, in Coppice's spelling.
public final class Respelled {
    private final String original;
    private final String sql;
    private final int parameters;
    private final NavigableMap<Integer, Integer> origins;

    /// @param origins for some offsets in `sql`, the offset in `original` from which the two run in
    ///   step
    Respelled(String original, String sql, int parameters, NavigableMap<Integer, Integer> origins) {
        this.original = original;
        this.sql = sql;
        this.parameters = parameters;
        this.origins = origins;
    }

    public String sql() {
        return sql;
    }

    /// The highest number after `$`.
    public int parameters() {
        return parameters;
    }

    /// Which character of the client's whole text a place in [#sql()] came from, counted from 1. It
    /// is 0 if there is no such place.
    public int origin(Position position) {
        int offset = 0;
        for (int line = 1; line < position.line(); line++) {
            offset = sql.indexOf('\n', offset) + 1;
            if (offset == 0) {
                return 0;
            }
        }
        if (position.column() - 1 > sql.codePointCount(offset, sql.length())) {
            return 0;
        }
        offset = sql.offsetByCodePoints(offset, position.column() - 1);
        Map.Entry<Integer, Integer> step = requireNonNull(origins.floorEntry(offset));
        return 1
                + original.codePointCount(
                        0, Math.min(original.length(), step.getValue() + offset - step.getKey()));
    }
}
