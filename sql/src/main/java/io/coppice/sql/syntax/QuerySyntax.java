package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A query as written.
public sealed interface QuerySyntax {
    Position position();

    /// One SELECT. `GROUP BY ALL` and `ORDER BY ALL` hold the name `all`.
    record Select(
            List<NamedQuery> withQueries,
            List<ExpressionSyntax.Aliased> withValues,
            boolean distinct,
            List<ExpressionSyntax> items,
            @Nullable From from,
            @Nullable ExpressionSyntax prewhere,
            @Nullable ExpressionSyntax where,
            List<ExpressionSyntax> groupBy,
            @Nullable ExpressionSyntax having,
            List<SortItem> orderBy,
            @Nullable ExpressionSyntax limit,
            @Nullable ExpressionSyntax offset,
            List<Setting> settings,
            Position position)
            implements QuerySyntax {
        /// `SELECT * FROM relation`.
        public static Select allOf(Relation relation) {
            Position position = relation.position();
            return new Select(
                    List.of(),
                    List.of(),
                    false,
                    List.of(new ExpressionSyntax.Star(List.of(), List.of(), position)),
                    new From(new Source(relation, null, false), List.of()),
                    null,
                    null,
                    List.of(),
                    null,
                    List.of(),
                    null,
                    null,
                    List.of(),
                    position);
        }

        public Select withoutSettings() {
            return new Select(
                    withQueries,
                    withValues,
                    distinct,
                    items,
                    from,
                    prewhere,
                    where,
                    groupBy,
                    having,
                    orderBy,
                    limit,
                    offset,
                    List.of(),
                    position);
        }
    }

    record Union(List<QuerySyntax> branches, boolean distinct, Position position)
            implements QuerySyntax {}

    /// `WITH name AS (query)`.
    record NamedQuery(String name, QuerySyntax query) {}

    record SortItem(ExpressionSyntax value, boolean descending, boolean nullsFirst) {}

    record From(Source first, List<Join> joins) {}

    record Source(Relation relation, @Nullable String alias, boolean isFinal) {}

    /// A join to all that stands left of it. A CROSS join has neither `on` nor `using`.
    record Join(
            JoinKind kind,
            Source right,
            @Nullable ExpressionSyntax on,
            List<String> using,
            Position position) {}

    enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        CROSS
    }
}
