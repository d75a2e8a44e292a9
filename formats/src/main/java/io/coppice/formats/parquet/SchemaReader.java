package io.coppice.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/// Turns the footer's schema, a tree in depth-first order, into the [Shape] of each column.
final class SchemaReader {
    private static final int MAX_DEPTH = 100;
    private final List<SchemaElement> elements;
    private final ValueRules rules;
    private String column = "";
    private int next;
    private int leaves;

    record NamedShape(SchemaElement element, Shape shape) {}

    private record Node(SchemaElement element, String path, List<Node> children) {
        boolean is(FieldRepetitionType repetition) {
            return element.repetition_type == repetition;
        }
    }

    /// The levels at a node.
    ///
    /// @param slot the definition level of the innermost list's element. Any level above it can
    ///   make a value NULL.
    private record Levels(int repetition, int definition, int slot) {
        Levels optional() {
            return new Levels(repetition, definition + 1, slot);
        }

        Levels repeated() {
            return new Levels(repetition + 1, definition + 1, definition + 1);
        }
    }

    private SchemaReader(List<SchemaElement> elements, ValueRules rules) {
        this.rules = rules;
        this.elements = elements;
    }

    static List<NamedShape> columns(List<SchemaElement> elements, ValueRules rules) {
        SchemaReader reader = new SchemaReader(elements, rules);
        return reader.node("", 0).children.stream().map(reader::column).toList();
    }

    private NamedShape column(Node node) {
        column = node.element.name;
        return new NamedShape(node.element, field(node, new Levels(0, 0, 0)));
    }

    private Node node(String parent, int depth) {
        Malformed.unless(
                depth <= MAX_DEPTH, "the schema nests deeper than the limit of " + MAX_DEPTH);
        SchemaElement element = elements.get(next++);
        String path = depth <= 1 ? requireNonNull(element.name) : parent + "." + element.name;
        List<Node> children = new ArrayList<>();
        while (children.size() < element.num_children) {
            children.add(node(path, depth + 1));
        }
        Malformed.unless(
                !children.isEmpty() || element.isSetType(),
                "the schema has a group without fields");
        return new Node(element, path, children);
    }

    private Shape field(Node node, Levels outer) {
        if (node.is(FieldRepetitionType.REPEATED)) {
            return array(value(node, outer.repeated()), outer.repeated());
        }
        if (!node.is(FieldRepetitionType.OPTIONAL)) {
            return value(node, outer);
        }
        Levels levels = outer.optional();
        Shape value = value(node, levels);
        return value instanceof Shape.Single ? value : new Shape.OrNull(value, levels.definition);
    }

    private Shape value(Node node, Levels levels) {
        SchemaElement element = node.element;
        if (node.children.isEmpty()) {
            return new Shape.Single(
                    Leaf.of(
                            element,
                            leaves++,
                            node.path,
                            levels.repetition,
                            levels.definition,
                            levels.definition > levels.slot,
                            rules,
                            column));
        }
        Node entry = node.children.getFirst();
        Levels inner = levels.repeated();
        boolean wraps = node.children.size() == 1 && entry.is(FieldRepetitionType.REPEATED);
        if (wraps
                && (element.converted_type == ConvertedType.LIST
                        || (element.isSetLogicalType() && element.logicalType.isSetLIST()))) {
            // Older writers leave out the middle level. The format's rules for telling so go by
            // these names.
            boolean direct =
                    entry.children.size() != 1
                            || entry.children.getFirst().is(FieldRepetitionType.REPEATED)
                            || entry.element.name.equals("array")
                            || entry.element.name.equals(element.name + "_tuple");
            return array(
                    direct ? value(entry, inner) : field(entry.children.getFirst(), inner), inner);
        }
        if (wraps
                && entry.children.size() == 2
                && (element.converted_type == ConvertedType.MAP
                        || element.converted_type == ConvertedType.MAP_KEY_VALUE
                        || (element.isSetLogicalType() && element.logicalType.isSetMAP()))) {
            Shape pair = group(entry, inner);
            List<DataType> sides = pair.type().elements();
            return sides.get(0).canBeMapKey()
                    ? new Shape.Repeated(
                            DataType.map(sides.get(0), sides.get(1)),
                            pair,
                            inner.repetition,
                            inner.definition)
                    : array(pair, inner);
        }
        return group(node, levels);
    }

    private Shape group(Node node, Levels levels) {
        List<String> names = node.children.stream().map(child -> child.element.name).toList();
        // Numbers are what the writer gives to fields without names.
        boolean named =
                Set.copyOf(names).size() == names.size()
                        && !names.stream().allMatch(name -> name.matches("[0-9]*"));
        return new Shape.Group(
                node.children.stream().map(child -> field(child, levels)).toList(),
                named ? names : List.of(),
                node.children.stream().map(Node::element).toList());
    }

    private static Shape array(Shape element, Levels inner) {
        return new Shape.Repeated(
                DataType.array(element.type()), element, inner.repetition, inner.definition);
    }
}
