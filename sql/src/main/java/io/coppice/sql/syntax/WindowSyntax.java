package io.coppice.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What follows OVER, or `WINDOW name AS`.
///
/// @param base the named window that this one adds to
public record WindowSyntax(
        @Nullable String base,
        List<ExpressionSyntax> partitionBy,
        List<QuerySyntax.SortItem> orderBy,
        @Nullable Frame frame) {
    /// `WINDOW name AS (window)`.
    public record Named(String name, WindowSyntax window) {}

    public enum Unit {
        ROWS,
        RANGE,
        GROUPS
    }

    public record Frame(Unit unit, Bound start, Bound end, Exclusion exclusion) {}

    /// What `EXCLUDE` takes out of a row's frame: nothing, the row, the row with its peers, or only
    /// the peers.
    public enum Exclusion {
        NO_OTHERS,
        CURRENT_ROW,
        GROUP,
        TIES
    }

    /// The places of a bound, from first to last.
    public enum Side {
        UNBOUNDED_PRECEDING,
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING,
        UNBOUNDED_FOLLOWING
    }

    /// One end of a frame.
    ///
    /// @param offset for PRECEDING and FOLLOWING
    public record Bound(Side side, @Nullable ExpressionSyntax offset) {}

    public List<ExpressionSyntax> expressions() {
        List<ExpressionSyntax> all = new ArrayList<>(partitionBy);
        orderBy.forEach(item -> all.add(item.value()));
        if (frame != null) {
            Stream.of(frame.start.offset, frame.end.offset)
                    .filter(Objects::nonNull)
                    .forEach(all::add);
        }
        return all;
    }

    /// The canonical SQL, in its parentheses unless it is only a name.
    String text() {
        List<String> parts = new ArrayList<>();
        if (!partitionBy.isEmpty()) {
            parts.add("PARTITION BY " + SqlText.joined(partitionBy, ExpressionPrinter::item));
        }
        if (!orderBy.isEmpty()) {
            parts.add("ORDER BY " + SqlText.joined(orderBy, QueryPrinter::sortItem));
        }
        if (frame != null) {
            parts.add(frame.unit + " BETWEEN " + text(frame.start) + " AND " + text(frame.end));
            if (frame.exclusion != Exclusion.NO_OTHERS) {
                parts.add("EXCLUDE " + frame.exclusion.name().replace('_', ' '));
            }
        }
        if (base != null && parts.isEmpty()) {
            return Quoting.name(base);
        }
        return "("
                + (base == null ? "" : Quoting.backticked(base) + " ")
                + String.join(" ", parts)
                + ")";
    }

    private static String text(Bound bound) {
        String side = bound.side.name().replace('_', ' ');
        if (bound.offset == null) {
            return side;
        }
        String offset = SqlText.of(bound.offset);
        return (bound.offset instanceof ExpressionSyntax.Constant ? offset : "(" + offset + ")")
                + " "
                + side;
    }
}
