package io.coppice.sql.bind;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/// A table or a view that is bound apart from the query that reads it, perhaps with conditions that
/// its rows must pass. No rewrite of that query can reach inside, so nothing of the query meets a
/// row before the conditions do, unless it is handed to [#plan].
public final class Enclosure {
    /// A condition as it is stored: canonical text, and the dialect that gives it its meaning.
    public record Condition(String text, Dialect dialect) {}

    private final Binding binding;
    private final String database;
    private final ScopedPlan rows;
    private final List<Expression> conditions = new ArrayList<>();

    /// @param name with its database
    /// @param isFinal whether a table that FINAL suits is read so
    public Enclosure(
            Environment environment, Environment.Stored found, TableName name, boolean isFinal) {
        binding = new Binding(environment, environment.dialect());
        database = name.databaseOr(environment.functionContext().database());
        rows =
                new FromBinder(
                                binding,
                                Surroundings.of(database, environment.settings()),
                                Map.of(),
                                Set.of())
                        .whole(found, name, isFinal);
    }

    /// Keeps only the rows that pass one of some conditions. No setting of the reader's changes
    /// what they mean.
    public void requireAny(List<Condition> alternatives) {
        binding.forgetTables();
        List<Expression> bound = alternatives.stream().map(this::bind).toList();
        conditions.addAll(
                Conjuncts.of(
                        bound.isEmpty()
                                ? Literal.of(DataType.BOOL, 0)
                                : bound.size() == 1
                                        ? bound.getFirst()
                                        : binding.inDialect(
                                                Dialect.STORED,
                                                () -> binding.call("or", Position.START, bound))));
    }

    private Expression bind(Condition condition) {
        return binding.inView(
                condition.dialect,
                database,
                () ->
                        new ExpressionBinder(
                                        binding,
                                        Surroundings.of(database, QuerySettings.DEFAULT),
                                        rows.scope(),
                                        Map.of())
                                .condition(Parser.expression(condition.text), "a row policy"));
    }

    public List<Table.TableColumn> columns() {
        return rows.scope().entries().stream()
                .map(entry ->
                        new Table.TableColumn(
                                entry.name(),
                                entry.column().type(),
                                entry.visibility() == Scope.Visibility.HIDDEN))
                .toList();
    }

    public List<Integer> uniqueKey() {
        List<Scope.Entry> entries = rows.scope().entries();
        return IntStream.range(0, entries.size())
                .filter(i -> entries.get(i).isKey())
                .boxed()
                .toList();
    }

    /// What stands for one of [#columns] in a plan.
    public Column column(int index) {
        return rows.scope().entries().get(index).column();
    }

    /// The optimised plan of some columns.
    ///
    /// @param conjuncts further conditions. They may meet any row, even one that is not given out.
    public Plan plan(List<Column> output, List<Expression> conjuncts) {
        List<Expression> all = Plans.concat(conditions, conjuncts);
        return binding.optimised(
                new Plan.Project(
                        all.isEmpty() ? rows.plan() : new Plan.Filter(rows.plan(), all),
                        Assignment.identities(output)));
    }
}
