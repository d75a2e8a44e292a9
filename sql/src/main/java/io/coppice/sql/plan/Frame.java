package io.coppice.sql.plan;

import io.coppice.core.expression.Expression;
import io.coppice.sql.syntax.WindowSyntax;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// The rows around a row, within its partition, that a window function sees. Both ends are
/// included.
public record Frame(Edge start, Edge end, WindowSyntax.Exclusion exclusion) {
    public Frame(Edge start, Edge end) {
        this(start, end, WindowSyntax.Exclusion.NO_OTHERS);
    }

    /// Whether it leaves out some of the rows between its ends.
    public boolean hasHole() {
        return exclusion != WindowSyntax.Exclusion.NO_OTHERS;
    }

    /// One end of a frame. Distances are negative before the row.
    public sealed interface Edge {}

    /// The partition's first or last row.
    public record Unbounded() implements Edge {}

    public record RowsAway(long distance) implements Edge {}

    /// The first or last of the rows that tie in the window's order, so many ties away.
    public record PeersAway(long distance) implements Edge {}

    /// The first or last row whose `key` has not passed the row's own `limit`. The key orders as
    /// the window's one sort key does, and both have one type.
    public record AtValue(Expression key, Expression limit) implements Edge {}

    public static final Frame WHOLE_PARTITION = new Frame(new Unbounded(), new Unbounded());
    public static final Frame UP_TO_PEERS = new Frame(new Unbounded(), new PeersAway(0));

    List<Expression> expressions() {
        return Stream.of(start, end)
                .flatMap(edge ->
                        edge instanceof AtValue at ? Stream.of(at.key, at.limit) : Stream.empty())
                .toList();
    }

    Frame map(UnaryOperator<Expression> change) {
        UnaryOperator<Edge> mapped =
                edge ->
                        edge instanceof AtValue at
                                ? new AtValue(change.apply(at.key), change.apply(at.limit))
                                : edge;
        return new Frame(mapped.apply(start), mapped.apply(end), exclusion);
    }
}
