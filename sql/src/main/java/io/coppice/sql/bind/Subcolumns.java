package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.syntax.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The parts of a value that a dot reaches: a tuple's fields, also within arrays, a map's `keys`
/// and `values`, an array's `size0`, and `null`.
record Subcolumns(Binding binding, Position position) {
    /// `getSubcolumn(value, name)`.
    Expression named(Expression value, Literal name) {
        Expression part =
                name.isNull() || name.type().kind() != Kind.STRING
                        ? null
                        : of(value, List.of(name.stringValue().split("\\.", -1)));
        if (part == null) {
            throw position.error(
                    ErrorCode.ILLEGAL_COLUMN,
                    "A value of type "
                            + value.type()
                            + " has no part "
                            + PlanPrinter.text(name)
                            + ".");
        }
        return part;
    }

    /// Null if the value has no such part.
    @Nullable Expression of(Expression value, List<String> path) {
        // A field's own name may have dots.
        for (int taken = 1; taken <= path.size(); taken++) {
            Expression part = part(value, String.join(".", path.subList(0, taken)));
            Expression whole =
                    part == null || taken == path.size()
                            ? part
                            : of(part, path.subList(taken, path.size()));
            if (whole != null) {
                return whole;
            }
        }
        return null;
    }

    private @Nullable Expression part(Expression value, String name) {
        DataType type = value.type();
        if (Names.match(name, type.fieldNames()).isPresent()) {
            return binding.call("tupleElement", position, value, Literal.of(name));
        }
        if (name.equals("null") && type.nullable()) {
            return binding.call("isNull", position, value);
        }
        if (name.equals("size0") && (type.kind() == Kind.ARRAY || type.kind() == Kind.MAP)) {
            return binding.call("length", position, value);
        }
        if (type.kind() == Kind.MAP && name.matches("keys|values")) {
            return binding.call(name.equals("keys") ? "mapKeys" : "mapValues", position, value);
        }
        if (type.kind() != Kind.ARRAY) {
            return null;
        }
        Column element = binding.column("x", type.element());
        Expression part =
                part(element, name.matches("size[1-9]") ? "size" + (name.charAt(4) - '1') : name);
        return part == null
                ? null
                : ErrorPositions.at(
                        position, () -> Lambdas.map(List.of(element), part, List.of(value)));
    }
}
