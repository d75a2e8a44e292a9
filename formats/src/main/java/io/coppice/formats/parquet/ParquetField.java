package io.coppice.formats.parquet;

import io.coppice.core.type.DataType;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/// A column or a part of one, as a table format needs it to match fields by their ids.
///
/// @param id absent if the writer gave it none
/// @param children a tuple's fields, or the one element of an array or a map
public record ParquetField(
        String name, @Nullable Integer id, DataType type, List<ParquetField> children) {
    static ParquetField of(SchemaElement element, Shape shape) {
        return new ParquetField(
                element.name,
                element.isSetField_id() ? element.field_id : null,
                shape.type(),
                children(shape));
    }

    private static List<ParquetField> children(Shape shape) {
        return switch (shape) {
            case Shape.Single _ -> List.of();
            case Shape.OrNull optional -> children(optional.value());
            case Shape.Repeated list -> List.of(of(new SchemaElement("element"), list.element()));
            case Shape.Group group ->
                    IntStream.range(0, group.fields().size())
                            .mapToObj(i -> of(group.elements().get(i), group.fields().get(i)))
                            .toList();
        };
    }
}
