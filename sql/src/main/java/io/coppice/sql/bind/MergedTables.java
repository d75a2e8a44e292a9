package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/// The rows of several tables as those of one, for `merge()` and the engines Merge and Buffer.
final class MergedTables {
    /// The virtual columns of the tables that are passed on.
    private static final List<Field> HIDDEN =
            List.of(
                    new Field("_part", DataType.STRING.withLowCardinality(true)),
                    new Field("_sample_factor", DataType.FLOAT64));

    private MergedTables() {}

    /// @param member binds one of the tables
    static ScopedPlan of(
            Environment.Merged merged,
            Function<TableName, ScopedPlan> member,
            List<List<String>> qualifiers,
            Binding binding,
            Position at) {
        binding.enterQuery(1, at);
        List<ScopedPlan> members = merged.tables().stream().map(member).toList();
        binding.leaveQuery(1);
        List<Field> fields =
                new ArrayList<>(
                        merged.fields().isEmpty() ? commonFields(members, at) : merged.fields());
        int shown = fields.size();
        for (String origin : List.of("_database", "_table")) {
            if (fields.stream().noneMatch(field -> field.name().equals(origin))) {
                fields.add(new Field(origin, DataType.STRING.withLowCardinality(true)));
            }
        }
        int origins = fields.size();
        for (Field hidden : HIDDEN) {
            if (members.stream().anyMatch(rows -> rows.scope().names().contains(hidden.name()))
                    && fields.stream().noneMatch(field -> field.name().equals(hidden.name()))) {
                fields.add(hidden);
            }
        }
        List<Plan> inputs = new ArrayList<>();
        for (ScopedPlan rows :
                members.isEmpty()
                        ? List.of(
                                new ScopedPlan(
                                        new Plan.Limit(new Plan.OneRow(), 0, 0), Scope.EMPTY))
                        : members) {
            TableName table =
                    members.isEmpty()
                            ? new TableName(null, "", at)
                            : merged.tables().get(inputs.size());
            List<Assignment> values = new ArrayList<>();
            for (Field field : fields) {
                Expression value =
                        values.size() >= shown && values.size() < origins
                                ? Literal.of(
                                        field.name().equals("_table")
                                                ? table.name()
                                                : table.databaseOr(""))
                                : rows.scope().entries().stream()
                                        .filter(entry -> entry.name().equals(field.name()))
                                        .<Expression>map(Scope.Entry::column)
                                        .findFirst()
                                        .orElseGet(() -> Literals.defaultOf(field.type()));
                values.add(
                        binding.assign(
                                field.name(),
                                ErrorPositions.at(
                                        at,
                                        () ->
                                                Casts.assign(
                                                        value, field.type(), binding.context()))));
            }
            inputs.add(new Plan.Project(rows.plan(), values));
        }
        List<Column> output =
                inputs.size() == 1
                        ? inputs.getFirst().output()
                        : fields.stream()
                                .map(field -> binding.column(field.name(), field.type()))
                                .toList();
        return new ScopedPlan(
                inputs.size() == 1 ? inputs.getFirst() : new Plan.Union(inputs, output),
                new Scope(
                        IntStream.range(0, output.size())
                                .mapToObj(i ->
                                        new Scope.Entry(
                                                qualifiers,
                                                output.get(i).name(),
                                                output.get(i),
                                                i < shown
                                                        ? Scope.Visibility.NORMAL
                                                        : Scope.Visibility.HIDDEN))
                                .toList(),
                        1));
    }

    /// Every column that any of the tables shows, in a type that holds all its values.
    private static List<Field> commonFields(List<ScopedPlan> members, Position at) {
        if (members.isEmpty()) {
            throw at.error(
                    ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "No table matches the pattern, so the columns are unknown.");
        }
        Map<String, Set<DataType>> types = new LinkedHashMap<>();
        members.forEach(rows ->
                rows.scope()
                        .ofTable(List.of(), true)
                        .forEach(entry ->
                                types.computeIfAbsent(entry.name(), _ -> new LinkedHashSet<>())
                                        .add(entry.column().type())));
        return types.entrySet().stream()
                .map(column ->
                        new Field(
                                column.getKey(),
                                column.getValue().size() == 1
                                        ? column.getValue().iterator().next()
                                        : ErrorPositions.at(
                                                at,
                                                () ->
                                                        Casts.commonType(
                                                                List.copyOf(column.getValue())))))
                .toList();
    }
}
