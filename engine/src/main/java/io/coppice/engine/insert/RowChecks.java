package io.coppice.engine.insert;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.collection.NestedArrays;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.schema.NestedColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// Holds the whole rows of an insert to the declared lengths of their strings, their nested arrays
/// to one length, and all to the table's constraints. One thread uses it.
final class RowChecks {
    private final List<Column> all;
    private final @Nullable Evaluator constraints;
    private final List<NestedColumns> nested;
    private final Map<Column, Evaluator> limits = new LinkedHashMap<>();

    /// @param declared the columns whose strings have a greatest length
    RowChecks(
            List<Column> all,
            Map<Column, DataType> declared,
            @Nullable Expression constraints,
            FunctionContext context) {
        this.constraints = constraints == null ? null : new Evaluator(List.of(constraints), all);
        this.all = all;
        this.nested = NestedColumns.among(all);
        declared.forEach((column, type) ->
                limits.put(
                        column, new Evaluator(List.of(Casts.assign(column, type, context)), all)));
    }

    /// @param unset for a column, the rows in which it got neither a value nor a DEFAULT
    Batch apply(Batch rows, Function<Column, IntPredicate> unset, Scratch scratch) {
        if (limits.isEmpty() && nested.isEmpty() && constraints == null) {
            return rows;
        }
        List<Vector> values = new ArrayList<>(rows.columns());
        limits.forEach((column, limit) -> {
            try {
                values.set(
                        all.indexOf(column), limit.evaluate(rows, scratch).column(0).flat(scratch));
            } catch (CoppiceException tooLong) {
                throw new CoppiceException(
                        tooLong.code(),
                        "Column " + column.name() + ": " + tooLong.getMessage(),
                        tooLong);
            }
        });
        nested.forEach(group -> align(group.members(), values, unset, scratch));
        Batch checked = new Batch(values, rows.rows());
        if (constraints != null) {
            Batch _ = constraints.evaluate(checked, scratch);
        }
        return checked;
    }

    /// An array that was left out gets a default for each element of the others.
    private void align(
            List<Column> members,
            List<Vector> values,
            Function<Column, IntPredicate> unset,
            Scratch scratch) {
        List<ListVector> lists =
                members.stream()
                        .map(member -> values.get(all.indexOf(member)).asList(scratch))
                        .toList();
        int rows = lists.getFirst().size();
        if (lists.stream()
                .allMatch(list ->
                        Arrays.equals(
                                list.offsets(),
                                0,
                                rows + 1,
                                lists.getFirst().offsets(),
                                0,
                                rows + 1))) {
            return;
        }
        List<IntPredicate> absent = members.stream().map(unset).toList();
        List<VectorBuilder> aligned =
                members.stream()
                        .map(member -> new VectorBuilder(member.type(), rows, scratch))
                        .toList();
        for (int row = 0; row < rows; row++) {
            int model = 0;
            while (model < lists.size() - 1 && absent.get(model).test(row)) {
                model++;
            }
            int length = lists.get(model).length(row);
            for (int i = 0; i < lists.size(); i++) {
                if (lists.get(i).length(row) == length) {
                    aligned.get(i).appendRow(lists.get(i), row);
                } else if (absent.get(i).test(row)) {
                    for (int left = length; left > 0; left--) {
                        aligned.get(i).child(0).appendDefault();
                    }
                    aligned.get(i).endRow();
                } else {
                    throw NestedArrays.unequal(
                            members.get(model).name(),
                            length,
                            members.get(i).name(),
                            lists.get(i).length(row));
                }
            }
        }
        for (int i = 0; i < members.size(); i++) {
            values.set(all.indexOf(members.get(i)), aligned.get(i).build());
        }
    }
}
