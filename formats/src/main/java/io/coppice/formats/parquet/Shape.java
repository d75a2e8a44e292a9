package io.coppice.formats.parquet;

import io.coppice.core.type.DataType;
import java.util.List;
import org.apache.parquet.format.SchemaElement;

/// How a column's values are put together from leaves.
sealed interface Shape {
    DataType type();

    List<Leaf> leaves();

    record Single(Leaf leaf) implements Shape {
        @Override
        public DataType type() {
            return leaf.type();
        }

        @Override
        public List<Leaf> leaves() {
            return List.of(leaf);
        }
    }

    /// An array or a map.
    ///
    /// @param repetition the level at which one more element is added
    /// @param definition the least level at which there is an element
    record Repeated(DataType type, Shape element, int repetition, int definition) implements Shape {
        @Override
        public List<Leaf> leaves() {
            return element.leaves();
        }
    }

    /// An array, a map or a tuple that may be NULL.
    ///
    /// @param definition the least level at which it is not
    record OrNull(Shape value, int definition) implements Shape {
        @Override
        public DataType type() {
            return value.type().withNullable(true);
        }

        @Override
        public List<Leaf> leaves() {
            return value.leaves();
        }
    }

    record Group(List<Shape> fields, List<String> names, List<SchemaElement> elements)
            implements Shape {
        @Override
        public DataType type() {
            return DataType.tuple(fields.stream().map(Shape::type).toList(), names);
        }

        @Override
        public List<Leaf> leaves() {
            return fields.stream().flatMap(field -> field.leaves().stream()).toList();
        }
    }
}
