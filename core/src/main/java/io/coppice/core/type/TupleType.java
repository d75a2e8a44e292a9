package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// A fixed row of fields.
///
/// @param names of all fields, or none
public record TupleType(List<DataType> elements, List<String> names) implements BaseType {
    public TupleType {
        if (Set.copyOf(names).size() < names.size()) {
            throw new CoppiceException(
                    ErrorCode.DUPLICATE_COLUMN, "The tuple repeats a name among " + names);
        }
        elements = List.copyOf(elements);
        names = List.copyOf(names);
    }

    /// The fields between parentheses, each after its name.
    String spell(Function<DataType, String> spelling) {
        return IntStream.range(0, elements.size())
                .mapToObj(i ->
                        (names.isEmpty() ? "" : fieldName(names.get(i)) + " ")
                                + spelling.apply(elements.get(i)))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    static String fieldName(String name) {
        return name.matches("[A-Za-z_]\\w*")
                ? name
                : "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
    }

    @Override
    public Kind kind() {
        return Kind.TUPLE;
    }

    @Override
    public Lane lane() {
        return Lane.TUPLE;
    }

    @Override
    public String parameters() {
        return spell(DataType::toString);
    }

    @Override
    public BaseType withElements(List<DataType> inner) {
        return new TupleType(inner, names);
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withMembers(
                elements,
                IntStream.range(0, names.size())
                        .mapToObj(i -> new DataType.Label(names.get(i), i + 1))
                        .toList());
    }

    static TupleType restore(TypeDescriptor stored) {
        return new TupleType(
                stored.elements(), stored.labels().stream().map(DataType.Label::name).toList());
    }
}
