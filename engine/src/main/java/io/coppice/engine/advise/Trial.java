package io.coppice.engine.advise;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/// Forecasts what accesses would read of a table with another schema, by asking the real
/// [BoundsEvaluator] about the zones of an [Arrangement]. It is for one thread.
final class Trial {
    private final TableSchema schema;
    private final Arrangement arrangement;
    private final List<Expression> facts;
    private final Map<Expression, Verdict[]> verdicts = new HashMap<>();

    Trial(Sample sample, TableSchema schema) {
        this.schema = schema;
        arrangement = new Arrangement(sample, sample.withLearnedCurve(schema));
        facts =
                Stream.concat(
                                schema.partitionBy().stream(),
                                schema.indexes().stream().map(SkipIndex::expression))
                        .filter(fact -> fact instanceof Call && sample.covers(fact))
                        .distinct()
                        .toList();
    }

    /// The rows that one scan would read, if the table had no Bloom filter.
    double rowsRead(Access access) {
        List<Verdict[]> filters =
                access.filters().stream()
                        .map(filter ->
                                verdicts.computeIfAbsent(
                                        filter, _ -> judge(filter, BoundsEvaluator::verdict)))
                        .toList();
        List<Verdict[]> constants =
                access.constants() == null
                        ? null
                        : access.constants().stream()
                                .map(constant ->
                                        judge(
                                                constant,
                                                (evaluator, zone) ->
                                                        evaluator.constant(zone) == null
                                                                ? Verdict.MAYBE
                                                                : Verdict.ALWAYS))
                                .toList();
        double rows = 0;
        for (int zone = 0; zone < arrangement.zones(); zone++) {
            Verdict verdict = all(filters, zone);
            boolean answered =
                    verdict == Verdict.ALWAYS
                            && constants != null
                            && all(constants, zone) == Verdict.ALWAYS;
            rows += verdict == Verdict.NEVER || answered ? 0 : arrangement.tableRows(zone);
        }
        // Rows that the sample missed still lie somewhere.
        return Math.min(
                (double) access.mostRows(),
                rows == 0 && access.matchingGranules() > 0 ? arrangement.tableRows(0) : rows);
    }

    private static Verdict all(List<Verdict[]> conjuncts, int zone) {
        Verdict all = Verdict.ALWAYS;
        for (int i = 0; i < conjuncts.size() && all != Verdict.NEVER; i++) {
            Verdict own = conjuncts.get(i)[zone];
            all = own == Verdict.ALWAYS ? all : own;
        }
        return all;
    }

    private Verdict[] judge(
            Expression expression, BiFunction<BoundsEvaluator, Zone, Verdict> question) {
        Set<Column> columns = expression.columns();
        List<Expression> known =
                facts.stream().filter(fact -> columns.containsAll(fact.columns())).toList();
        BoundsEvaluator evaluator = new BoundsEvaluator(expression, known);
        Cursor cursor = new Cursor(columns, known);
        Verdict[] answers = new Verdict[arrangement.zones()];
        for (int zone = 0; zone < answers.length; zone++) {
            answers[zone] =
                    cursor.moveTo(zone) ? question.apply(evaluator, cursor) : answers[zone - 1];
        }
        return answers;
    }

    /// One zone after another, as far as one expression can see them.
    private final class Cursor implements Zone {
        private final Bounds[][] byId = new Bounds[schema.nextId()][];
        private final List<Bounds[]> inputs = new ArrayList<>();
        private int zone;

        Cursor(Set<Column> columns, List<Expression> known) {
            known.forEach(fact -> inputs.add(arrangement.bounds(fact)));
            for (Column column : columns) {
                byId[column.id()] = arrangement.bounds(column);
                inputs.add(byId[column.id()]);
            }
        }

        /// Tells whether the zone may look different from the one before it.
        @SuppressWarnings("ReferenceEquality") // Pooled zones share their bounds.
        boolean moveTo(int next) {
            zone = next;
            boolean differs = next == 0;
            for (int i = 0; i < inputs.size() && !differs; i++) {
                differs = inputs.get(i)[next] != inputs.get(i)[next - 1];
            }
            return differs;
        }

        @Override
        public Bounds column(int id) {
            return byId[id][zone];
        }

        @Override
        public Bounds fact(int index) {
            return inputs.get(index)[zone];
        }
    }
}
