package io.coppice.sql.plan;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A relational operator over its inputs.
///
/// Expressions name their inputs by [Column], never by position, and no column occurs twice in one
/// output. An output may have no columns, and still has rows. A list of conjuncts is an AND: one
/// that can throw must run only on rows for which all before it were true.
public sealed interface Plan {
    List<Column> output();

    default List<Plan> inputs() {
        return switch (this) {
            case Scan _, OneRow _ -> List.of();
            case Filter filter -> List.of(filter.input());
            case Project project -> List.of(project.input());
            case Aggregate aggregate -> List.of(aggregate.input());
            case Sort sort -> List.of(sort.input());
            case Limit limit -> List.of(limit.input());
            case LimitBy limit -> List.of(limit.input());
            case Fill fill -> List.of(fill.input());
            case Window window -> List.of(window.input());
            case Unnest unnest -> List.of(unnest.input());
            case Expand expand -> List.of(expand.input());
            case Join join -> List.of(join.left(), join.right());
            case Union union -> union.inputs();
        };
    }

    /// The expressions that this operator itself evaluates.
    default List<Expression> expressions() {
        return switch (this) {
            case OneRow _, Limit _, Union _ -> List.of();
            case Scan scan -> scan.conjuncts();
            case LimitBy limit -> limit.keys();
            case Fill fill ->
                    Plans.concat(
                            Plans.concat(fill.series(), List.of(fill.key().value())),
                            Assignment.values(fill.carried()));
            case Unnest unnest -> Assignment.values(unnest.arrays());
            case Expand expand -> expand.copies().stream().flatMap(List::stream).toList();
            case Window window ->
                    Stream.of(
                                    window.partition().stream(),
                                    window.order().stream().map(SortKey::value),
                                    window.calls().stream().flatMap(call -> call.inputs().stream()))
                            .flatMap(part -> part)
                            .toList();
            case Filter filter -> filter.conjuncts();
            case Project project -> Assignment.values(project.assignments());
            case Sort sort -> sort.keys().stream().map(SortKey::value).toList();
            case Aggregate aggregate ->
                    Stream.concat(
                                    Assignment.values(aggregate.keys()).stream(),
                                    aggregate.calls().stream()
                                            .flatMap(call -> call.inputs().stream()))
                            .toList();
            case Join join ->
                    Stream.of(join.leftKeys(), join.rightKeys(), Conjuncts.of(join.residual()))
                            .flatMap(List::stream)
                            .toList();
        };
    }

    /// The same operator over changed inputs.
    default Plan mapInputs(UnaryOperator<Plan> change) {
        return switch (this) {
            case Scan _, OneRow _ -> this;
            case Filter filter -> new Filter(change.apply(filter.input()), filter.conjuncts());
            case Project project ->
                    new Project(change.apply(project.input()), project.assignments());
            case Aggregate aggregate ->
                    new Aggregate(
                            change.apply(aggregate.input()), aggregate.keys(), aggregate.calls());
            case Sort sort -> new Sort(change.apply(sort.input()), sort.keys(), sort.limit());
            case Limit limit ->
                    new Limit(change.apply(limit.input()), limit.offset(), limit.limit());
            case Join join ->
                    new Join(
                            join.kind(),
                            change.apply(join.left()),
                            change.apply(join.right()),
                            join.leftKeys(),
                            join.rightKeys(),
                            join.residual(),
                            join.outputs());
            case LimitBy limit ->
                    new LimitBy(
                            change.apply(limit.input()),
                            limit.keys(),
                            limit.offset(),
                            limit.limit());
            case Fill fill ->
                    new Fill(
                            change.apply(fill.input()),
                            fill.series(),
                            fill.key(),
                            fill.from(),
                            fill.to(),
                            fill.sequence(),
                            fill.carried());
            case Window window ->
                    new Window(
                            change.apply(window.input()),
                            window.partition(),
                            window.order(),
                            window.calls());
            case Unnest unnest ->
                    new Unnest(
                            change.apply(unnest.input()),
                            unnest.passed(),
                            unnest.arrays(),
                            unnest.keepsEmpty(),
                            unnest.pads());
            case Expand expand ->
                    new Expand(change.apply(expand.input()), expand.copies(), expand.output());
            case Union union -> {
                List<Plan> changed = new ArrayList<>();
                for (Plan input : union.inputs()) {
                    changed.add(change.apply(input));
                }
                yield new Union(changed, union.output());
            }
        };
    }

    /// The rows of a table for which all conjuncts are true.
    ///
    /// @param sources for each column of the output or of a conjunct, its index in the table
    record Scan(
            Table table,
            List<Column> output,
            Map<Column, Integer> sources,
            List<Expression> conjuncts)
            implements Plan {}

    /// What a SELECT without FROM reads.
    record OneRow() implements Plan {
        @Override
        public List<Column> output() {
            return List.of();
        }
    }

    record Filter(Plan input, List<Expression> conjuncts) implements Plan {
        /// The input itself, if there is no conjunct.
        public static Plan over(Plan input, List<Expression> conjuncts) {
            return conjuncts.isEmpty() ? input : new Filter(input, conjuncts);
        }

        @Override
        public List<Column> output() {
            return input.output();
        }
    }

    record Project(Plan input, List<Assignment> assignments) implements Plan {
        /// A plan whose output is exactly these columns of the input, in this order.
        public static Plan keeping(Plan input, List<Column> columns) {
            return input.output().equals(columns)
                    ? input
                    : new Project(input, columns.stream().map(Assignment::identity).toList());
        }

        @Override
        public List<Column> output() {
            return Assignment.targets(assignments);
        }
    }

    /// One row for each distinct value of the keys, or exactly one row if there are no keys.
    /// Without calls it is DISTINCT. The output is the keys, then the calls.
    record Aggregate(Plan input, List<Assignment> keys, List<AggregateCall> calls) implements Plan {
        @Override
        public List<Column> output() {
            List<Column> output = new ArrayList<>(Assignment.targets(keys));
            calls.forEach(call -> output.add(call.target()));
            return output;
        }
    }

    /// Pairs the rows whose keys are equal and not NULL, and for which the residual is true. The
    /// right side is built, and the left probes it. Without keys, every pair is tried.
    ///
    /// Two keys that are compared have one type, but for `Nullable` and `LowCardinality`. The
    /// residual reads the columns of the inputs. Each output's value is a column of an input. Where
    /// that side has no row, the target holds its type's default, which is NULL if it is nullable.
    record Join(
            Kind kind,
            Plan left,
            Plan right,
            List<Expression> leftKeys,
            List<Expression> rightKeys,
            @Nullable Expression residual,
            List<Assignment> outputs)
            implements Plan {
        public enum Kind {
            INNER,
            LEFT,
            RIGHT,
            FULL,
            /// Each left row that has a match, with the first.
            SEMI,
            /// Each left row that has no match.
            ANTI,
            /// Each right row that has a match. No left column is among the outputs.
            RIGHT_SEMI,
            /// Each right row that has no match.
            RIGHT_ANTI,
            /// Each left row, with its first match if it has one.
            ANY,
            /// As ANY, but a second match is an error.
            SINGLE,
            /// Each left row with its nearest match. The residual ends in an inequality from a left
            /// value to a right value of the same type, which tells what is near; the rest of it is
            /// checked only on that pair.
            ASOF,
            /// As ASOF, and the left rows without a match.
            LEFT_ASOF;

            /// Whether every matching pair is in the result.
            public boolean givesAllPairs() {
                return this == INNER || this == LEFT || this == RIGHT || this == FULL;
            }

            /// Whether the result is some of the right rows, each once.
            public boolean filtersRight() {
                return this == RIGHT_SEMI || this == RIGHT_ANTI;
            }

            public boolean isAsOf() {
                return this == ASOF || this == LEFT_ASOF;
            }

            /// Whether a left row without a match is in the result.
            public boolean keepsLeft() {
                return this == LEFT
                        || this == FULL
                        || this == ANTI
                        || this == ANY
                        || this == SINGLE
                        || this == LEFT_ASOF;
            }

            public boolean keepsRight() {
                return this == RIGHT || this == FULL || this == RIGHT_ANTI;
            }

            public static Kind keeping(boolean left, boolean right) {
                if (left) {
                    return right ? FULL : LEFT;
                }
                return right ? RIGHT : INNER;
            }
        }

        @Override
        public List<Column> output() {
            return Assignment.targets(outputs);
        }
    }

    /// The input's rows in the order of the keys.
    ///
    /// @param limit how many of the first rows are wanted, or -1 for all. A [Limit] above still
    ///   cuts them, so giving more is harmless.
    record Sort(Plan input, List<SortKey> keys, long limit) implements Plan {
        @Override
        public List<Column> output() {
            return input.output();
        }
    }

    /// Skips `offset` rows, and gives at most `limit`.
    ///
    /// @param limit the most rows to give after the offset. With an OFFSET alone it is as large as
    ///   can be: `offset + limit` never overflows.
    record Limit(Plan input, long offset, long limit) implements Plan {
        @Override
        public List<Column> output() {
            return input.output();
        }
    }

    /// As [Limit], for each distinct value of the keys. Rows keep their order.
    record LimitBy(Plan input, List<Expression> keys, long offset, long limit) implements Plan {
        @Override
        public List<Column> output() {
            return input.output();
        }
    }

    /// Sorted rows, with a row of defaults for each value of a sequence that they lack.
    ///
    /// @param series the columns that the rows are sorted by before the key; each of their values
    ///   has a sequence of its own
    /// @param key a column, and its order
    /// @param from the first value, or else that of the first row
    /// @param to the value that the sequence stays short of, or else it ends with the rows
    /// @param carried the columns that are computed from the row before, rather than take their
    ///   default
    record Fill(
            Plan input,
            List<Column> series,
            SortKey key,
            @Nullable Literal from,
            @Nullable Literal to,
            FillSequence sequence,
            List<Assignment> carried)
            implements Plan {
        @Override
        public List<Column> output() {
            return input.output();
        }
    }

    /// The input's rows, each with the results of some window functions after its columns.
    record Window(
            Plan input, List<Expression> partition, List<SortKey> order, List<WindowCall> calls)
            implements Plan {
        @Override
        public List<Column> output() {
            return Plans.concat(input.output(), calls.stream().map(WindowCall::target).toList());
        }
    }

    /// One row for each position in some arrays of equal length. The output is `passed`, and then
    /// the elements.
    ///
    /// @param arrays each with the column for its element as the target
    /// @param keepsEmpty whether empty arrays give one row of defaults
    /// @param pads whether the lengths may differ. The shorter arrays then go on with defaults.
    record Unnest(
            Plan input,
            List<Column> passed,
            List<Assignment> arrays,
            boolean keepsEmpty,
            boolean pads)
            implements Plan {
        @Override
        public List<Column> output() {
            return Plans.concat(passed, Assignment.targets(arrays));
        }
    }

    /// Several rows for each row of the input: each copy has one expression for each column of the
    /// output.
    record Expand(Plan input, List<List<Expression>> copies, List<Column> output) implements Plan {}

    /// All rows of all inputs, whose columns match the output's by position and have its types.
    record Union(List<Plan> inputs, List<Column> output) implements Plan {}
}
