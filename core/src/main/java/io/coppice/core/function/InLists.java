package io.coppice.core.function;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.comparison.Items;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Builds `value IN (constants)`, as the call `in(value, <literal array of the value's type>)`.
///
/// Constants count by value: one that the value's type cannot hold, or a NULL, matches nothing. The
/// result is NULL where the value is. It is also the filter that a join's build side puts on the
/// other side, so it is cheap to build for a million values, and runs as a bitmap test where they
/// are dense.
public final class InLists {
    private InLists() {}

    /// Tests against literals, each of its own type.
    public static Expression of(Expression value, List<Literal> items, FunctionContext context) {
        DataType type = value.type().bare();
        Map<DataType, VectorBuilder> byType = new LinkedHashMap<>();
        for (Literal item : items) {
            byType.computeIfAbsent(item.type(), key -> new VectorBuilder(key, 16))
                    .appendRow(item.value(), 0);
        }
        if (type.isDynamic() || type.kind() == Kind.SEMI_STRUCTURED) {
            List<Expression> tests = new ArrayList<>(List.of(Literal.of(false)));
            byType.forEach(
                    (itemType, group) -> tests.add(of(value, itemType, group.build(), context)));
            return tests.size() <= 2
                    ? tests.getLast()
                    : FunctionRegistry.builtIn().call("or", tests, context);
        }
        // Binding the items of each type against a stand-in column takes them to the value's type.
        Column standIn = new Column(0, "value", type);
        VectorBuilder matching = new VectorBuilder(type, items.size());
        for (VectorBuilder group : byType.values()) {
            if (of(standIn, group.type(), group.build(), context) instanceof Call call) {
                matching.append(Items.of((Literal) call.arguments().get(1)), Scratch.HEAP);
            }
        }
        return of(value, type, matching.build(), context);
    }

    /// Tests against a flat vector on the heap, which may hold repeats.
    public static Expression of(
            Expression value, DataType itemType, Vector items, FunctionContext context) {
        return FunctionRegistry.builtIn()
                .call("in", List.of(value, Items.asArray(itemType, items)), context);
    }
}
