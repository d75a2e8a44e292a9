package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.json.DocumentFunctions;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.Kind;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The parts of a value that a dot reaches: a tuple's fields, also within arrays, a map's `keys`
/// and `values`, an array's `size0`, `null`, a document's paths, and a Dynamic's types.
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
        if (value.type().isDocument()) {
            return ofDocument(value, path);
        }
        if (value.type().kind() == Kind.ARRAY
                && value.type().holds(DataType::isDocument)
                && !path.getFirst().equals("size0")) {
            Column element = binding.column("x", value.type().element());
            Expression part = of(element, path);
            return part == null
                    ? null
                    : ErrorPositions.at(
                            position, () -> Lambdas.map(List.of(element), part, List.of(value)));
        }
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

    /// A document's path goes on until a part that names a type, or until it has a declared one.
    private @Nullable Expression ofDocument(Expression document, List<String> path) {
        FunctionEnvironment functions = FunctionRegistry.builtIn().environment(binding.context());
        if (path.getFirst().startsWith("^")) {
            List<String> keys =
                    Plans.concat(
                            List.of(path.getFirst().substring(1)), path.subList(1, path.size()));
            return ErrorPositions.at(
                    position, () -> DocumentFunctions.objectAt(document, keys, functions));
        }
        int end = 1;
        for (; end < path.size() && !path.get(end).startsWith(":"); end++) {
            Expression part =
                    document.type().base() instanceof DocumentType type
                                    && type.typed()
                                            .containsKey(String.join(".", path.subList(0, end)))
                            ? of(
                                    DocumentFunctions.at(document, path.subList(0, end), functions),
                                    path.subList(end, path.size()))
                            : null;
            if (part != null) {
                return part;
            }
        }
        Expression value = DocumentFunctions.at(document, path.subList(0, end), functions);
        return end == path.size() ? value : of(value, path.subList(end, path.size()));
    }

    /// A Dynamic's or a Variant's value if it has the type of that name.
    private @Nullable Expression ofType(Expression value, String name) {
        DataType wanted;
        try {
            wanted = TypeResolver.resolve(Parser.type(name), TypeResolver.Usage.CLICKHOUSE_TABLE);
        } catch (CoppiceException _) {
            return null;
        }
        if (!value.type().isDynamic()) {
            return value.type().bare().equals(wanted) ? value : null;
        }
        // The objects in an array have lower limits than their document.
        boolean nested =
                wanted.kind() == Kind.ARRAY
                        && wanted.element().equals(DataType.DOCUMENT)
                        && value.type().kind() == Kind.DYNAMIC;
        return binding.call(
                "_dynamicElement",
                position,
                value,
                CallSite.witness(
                        nested
                                ? DataType.array(DataType.of(DocumentType.PLAIN.nested()))
                                : wanted));
    }

    private @Nullable Expression part(Expression value, String name) {
        DataType type = value.type();
        if (name.startsWith(":") || (type.isDynamic() && !name.equals("null"))) {
            return ofType(value, name.substring(name.startsWith(":") ? 1 : 0));
        }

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
