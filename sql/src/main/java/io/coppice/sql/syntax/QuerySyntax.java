package io.coppice.sql.syntax;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A query as written.
public sealed interface QuerySyntax {
    /// The name of the call that stands for `GROUPING SETS (...)`.
    String GROUPING_SETS = "GROUPING SETS";

    /// The call that stands for an empty select list.
    String NO_COLUMNS = "noColumns";

    Position position();

    /// One SELECT. `GROUP BY ALL` and `ORDER BY ALL` hold the name `all`. ROLLUP, CUBE and GROUPING
    /// SETS are calls among the keys.
    record Select(
            List<NamedQuery> withQueries,
            List<ExpressionSyntax.Aliased> withValues,
            boolean distinct,
            List<ExpressionSyntax> items,
            @Nullable From from,
            @Nullable ExpressionSyntax prewhere,
            @Nullable ExpressionSyntax where,
            List<ExpressionSyntax> groupBy,
            Totals totals,
            @Nullable ExpressionSyntax having,
            List<WindowSyntax.Named> windows,
            @Nullable ExpressionSyntax qualify,
            List<SortItem> orderBy,
            @Nullable LimitBy limitBy,
            @Nullable ExpressionSyntax limit,
            @Nullable ExpressionSyntax offset,
            boolean withTies,
            List<Setting> settings,
            Position position)
            implements QuerySyntax {
        /// `SELECT item`.
        public static Select of(ExpressionSyntax item) {
            return new Select(
                    List.of(),
                    List.of(),
                    false,
                    List.of(item),
                    null,
                    null,
                    null,
                    List.of(),
                    Totals.NONE,
                    null,
                    List.of(),
                    null,
                    List.of(),
                    null,
                    null,
                    null,
                    false,
                    List.of(),
                    item.position());
        }

        /// `SELECT items FROM from`, with no other clause.
        public static Select of(List<ExpressionSyntax> items, @Nullable From from) {
            return new Select(
                    List.of(),
                    List.of(),
                    false,
                    items,
                    from,
                    null,
                    null,
                    List.of(),
                    Totals.NONE,
                    null,
                    List.of(),
                    null,
                    List.of(),
                    null,
                    null,
                    null,
                    false,
                    List.of(),
                    items.getFirst().position());
        }

        /// `SELECT * FROM relation`.
        public static Select allOf(Relation relation) {
            return allOf(new Source(relation, null, List.of(), false), List.of(), null, null, null);
        }

        /// `SELECT * FROM source`, in an order and with limits.
        public static Select allOf(
                Source source,
                List<SortItem> orderBy,
                @Nullable LimitBy limitBy,
                @Nullable ExpressionSyntax limit,
                @Nullable ExpressionSyntax offset) {
            Position position = source.relation().position();
            return new Select(
                    List.of(),
                    List.of(),
                    false,
                    List.of(new ExpressionSyntax.Star(List.of(), position)),
                    new From(source, List.of()),
                    null,
                    null,
                    List.of(),
                    Totals.NONE,
                    null,
                    List.of(),
                    null,
                    orderBy,
                    limitBy,
                    limit,
                    offset,
                    false,
                    List.of(),
                    position);
        }

        /// The same rows in any order, without LIMIT and OFFSET.
        public Select unlimited() {
            return new Select(
                    withQueries,
                    withValues,
                    distinct,
                    items,
                    from,
                    prewhere,
                    where,
                    groupBy,
                    totals,
                    having,
                    windows,
                    qualify,
                    orderBy.stream().anyMatch(key -> key.fill() != null) ? orderBy : List.of(),
                    limitBy,
                    null,
                    null,
                    false,
                    settings,
                    position);
        }

        public Select withoutSettings() {
            return withSettings(List.of());
        }

        public Select withSettings(List<Setting> others) {
            return new Select(
                    withQueries,
                    withValues,
                    distinct,
                    items,
                    from,
                    prewhere,
                    where,
                    groupBy,
                    totals,
                    having,
                    windows,
                    qualify,
                    orderBy,
                    limitBy,
                    limit,
                    offset,
                    withTies,
                    others,
                    position);
        }

        /// The same after a WITH clause, and with or without the ties of its last row.
        public Select completed(
                List<NamedQuery> queries, List<ExpressionSyntax.Aliased> values, boolean ties) {
            return new Select(
                    queries, values, distinct, items, from, prewhere, where, groupBy, totals,
                    having, windows, qualify, orderBy, limitBy, limit, offset, ties, settings,
                    position);
        }
    }

    /// What a SELECT has to do with `WITH TOTALS`. Only the first two can be written.
    enum Totals {
        NONE,
        WANTED,
        /// It gives just the row of totals.
        ONLY,
        /// It gives one row of default values, for a side of a join that has no totals.
        BLANK
    }

    /// A chain of one kind of UNION.
    ///
    /// @param stated whether ALL or DISTINCT was written. If not, a setting decides.
    record Union(List<QuerySyntax> branches, boolean distinct, boolean stated, Position position)
            implements QuerySyntax {}

    /// INTERSECT or EXCEPT.
    ///
    /// @param stated whether ALL or DISTINCT was written
    record SetOperation(
            SetOperator operator,
            QuerySyntax left,
            QuerySyntax right,
            boolean distinct,
            boolean stated,
            Position position)
            implements QuerySyntax {}

    enum SetOperator {
        INTERSECT,
        EXCEPT
    }

    /// `WITH name AS (query)`.
    ///
    /// @param columns new names for its first columns
    /// @param recursive whether it may read itself
    record NamedQuery(
            String name,
            List<String> columns,
            QuerySyntax query,
            boolean recursive,
            boolean materialized) {}

    record SortItem(
            ExpressionSyntax value, boolean descending, boolean nullsFirst, @Nullable Fill fill) {}

    /// `WITH FILL`.
    ///
    /// @param carried the columns after INTERPOLATE, if it is there; none stands for all
    record Fill(
            @Nullable ExpressionSyntax from,
            @Nullable ExpressionSyntax to,
            @Nullable ExpressionSyntax step,
            @Nullable List<Interpolated> carried,
            Position position) {}

    /// A column with its value over the row before, which without one is repeated.
    record Interpolated(String name, @Nullable ExpressionSyntax value) {}

    /// `LIMIT count OFFSET offset BY keys`, which `DISTINCT ON (keys)` is too.
    record LimitBy(
            ExpressionSyntax count,
            @Nullable ExpressionSyntax offset,
            List<ExpressionSyntax> keys) {}

    record From(Source first, List<Addition> joins) {}

    /// What follows the first table of FROM.
    sealed interface Addition {}

    /// `[LEFT] ARRAY JOIN arrays`.
    record ArrayJoin(List<ExpressionSyntax> arrays, boolean keepsEmpty) implements Addition {}

    /// One table of FROM.
    ///
    /// @param columns new names for its first columns
    record Source(
            Relation relation,
            @Nullable String alias,
            List<String> columns,
            boolean isFinal,
            @Nullable Sample sample) {
        public Source(
                Relation relation, @Nullable String alias, List<String> columns, boolean isFinal) {
            this(relation, alias, columns, isFinal, null);
        }
    }

    /// `SAMPLE size OFFSET offset`. Both are shares of the sampling key's range, but a size above 1
    /// is a number of rows.
    record Sample(Ratio size, Ratio offset) {}

    record Ratio(BigDecimal numerator, BigDecimal denominator) {
        public static final Ratio ZERO = new Ratio(BigDecimal.ZERO, BigDecimal.ONE);

        @Override
        public String toString() {
            return numerator.toPlainString()
                    + (denominator.compareTo(BigDecimal.ONE) == 0
                            ? ""
                            : " / " + denominator.toPlainString());
        }
    }

    /// A join to all that stands left of it. A CROSS or NATURAL join has neither `on` nor `using`.
    record Join(
            JoinKind kind,
            Strictness strictness,
            Source right,
            @Nullable ExpressionSyntax on,
            List<String> using,
            @Nullable String usingAlias,
            boolean natural,
            Position position)
            implements Addition {
        public Join with(Strictness other) {
            return new Join(kind, other, right, on, using, usingAlias, natural, position);
        }
    }

    /// Which of a row's matches count.
    enum Strictness {
        /// None was written, so a setting decides.
        UNSTATED,
        ALL,
        ANY,
        SEMI,
        ANTI,
        ASOF
    }

    enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        CROSS
    }
}
