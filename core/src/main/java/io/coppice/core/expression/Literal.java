package io.coppice.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// A constant.
///
/// @param value a flat vector of one row, on the heap
public record Literal(DataType type, Vector value) implements Expression {
    public static Literal of(DataType type, long value) {
        return new Literal(type, LongVector.of(value));
    }

    public static Literal of(double value) {
        return new Literal(DataType.FLOAT64, DoubleVector.of(value));
    }

    public static Literal of(String value) {
        return new Literal(DataType.STRING, BytesVector.of(value.getBytes(UTF_8)));
    }

    public static Literal of(boolean value) {
        return of(DataType.TRUTH, value ? 1 : 0);
    }

    /// The NULL of a type, which is made nullable.
    public static Literal nullOf(DataType type) {
        DataType nullable = type.withNullable(true);
        return ofRow(nullable, Vectors.defaults(nullable, 1, Scratch.HEAP), 0);
    }

    /// One row of a vector in any form.
    public static Literal ofRow(DataType type, Vector vector, int row) {
        VectorBuilder builder = new VectorBuilder(type, 1);
        builder.appendRow(vector, row);
        return new Literal(type, builder.build());
    }

    public boolean isNull() {
        return value.isNull(0);
    }

    public long longValue() {
        return ((LongVector) value).values()[0];
    }

    public double doubleValue() {
        return ((DoubleVector) value).values()[0];
    }

    public byte[] bytesValue() {
        return ((BytesVector) value).get(0);
    }

    public String stringValue() {
        return ((BytesVector) value).string(0);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Literal literal
                && type.equals(literal.type)
                && RowOrder.compare(type, value, 0, literal.value, 0) == 0;
    }

    @Override
    public int hashCode() {
        return switch (value) {
            case LongVector _, DoubleVector _, BytesVector _ ->
                    Objects.hashCode(Vectors.box(value, 0));
            default -> type.hashCode();
        };
    }

    @Override
    public String toString() {
        return isNull() ? "NULL" : String.valueOf(Vectors.box(value, 0));
    }
}
