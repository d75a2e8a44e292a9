package io.coppice.core.expression;

import io.coppice.core.type.DataType;
import org.jspecify.annotations.Nullable;

/// An input value. In a plan the id is unique in the query; in a table's keys it is the table's
/// column id. The name is only for showing.
public record Column(int id, String name, DataType type) implements Expression {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Column column && id == column.id;
    }

    @Override
    public int hashCode() {
        return id;
    }

    @Override
    public String toString() {
        return name;
    }
}
