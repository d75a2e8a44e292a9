package io.coppice.embedded.jdbc;

import java.sql.Array;
import java.util.List;

/// An array's elements.
abstract class JdbcArray implements Array {
    private final List<?> elements;

    JdbcArray(List<?> elements) {
        this.elements = elements;
    }

    @Override
    public Object getArray() {
        return elements.toArray();
    }

    @Override
    public void free() {}

    @Override
    public String toString() {
        return elements.toString();
    }
}
