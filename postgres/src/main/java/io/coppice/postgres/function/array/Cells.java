package io.coppice.postgres.function.array;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.PostgresType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The elements of one array of any dimensions, which lie side by side in one vector.
public record Cells(Vector values, int from, int to) {
    public static Cells of(Row row, int argument) {
        return of(row.vector(argument), row.index(argument));
    }

    static Cells of(Vector arrays, int index) {
        Vector values = arrays;
        int from = index;
        int to = arrays.isNull(index) ? index : index + 1;
        while (values instanceof ListVector lists) {
            from = lists.offsets()[from];
            to = lists.offsets()[to];
            values = lists.elements();
        }
        return new Cells(values, from, to);
    }

    public int size() {
        return to - from;
    }

    /// The elements of an array of strings.
    public List<@Nullable String> strings() {
        List<@Nullable String> strings = new ArrayList<>();
        for (int i = from; i < to; i++) {
            strings.add(values.isNull(i) ? null : ((BytesVector) values).string(i));
        }
        return strings;
    }

    /// The length of each dimension. An array without elements has none.
    public static int[] dimensions(Row row, int argument) {
        return dimensions(row.vector(argument), row.index(argument));
    }

    static int[] dimensions(Vector arrays, int index) {
        IntStream.Builder lengths = IntStream.builder();
        int first = index;
        for (Vector values = arrays;
                values instanceof ListVector lists;
                values = lists.elements()) {
            if (lists.isNull(first) || lists.length(first) == 0) {
                return new int[0];
            }
            lengths.add(lists.length(first));
            first = lists.offsets()[first];
        }
        return lengths.build().toArray();
    }

    /// The dimensions of a type.
    static int depth(DataType type) {
        return type.kind() == Kind.ARRAY ? 1 + depth(type.element()) : 0;
    }

    /// The type of arrays with so many dimensions, whose elements may be NULL.
    static DataType shaped(DataType model, int depth) {
        return depth == 0
                ? PostgresType.innermost(model).bare().withNullable(true)
                : DataType.array(shaped(model, depth - 1));
    }

    /// An array with all its elements in one dimension.
    static Expression flattened(CallSite call, Expression array) {
        return depth(array.type()) > 1
                ? Routine.call(call.environment(), "_flattened(any)", array)
                : array;
    }
}
