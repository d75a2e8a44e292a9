package io.coppice.formats.block;

import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.time.ZoneId;
import java.util.stream.IntStream;

/// Turns the documents and the dynamic values of a column into their text, for a binary format that
/// calls them strings.
public record TextExport(DataType type, ZoneId zone) {
    public static boolean isNeeded(DataType type) {
        return type.holds(part -> part.describesItself() || part.kind() == Kind.SEMI_STRUCTURED);
    }

    public DataType exported() {
        return !isNeeded(type)
                ? type
                : !type.isComposite()
                        ? DataType.STRING.withNullable(type.nullable())
                        : type.withElements(
                                IntStream.range(0, type.elements().size())
                                        .mapToObj(i -> inner(i).exported())
                                        .toList());
    }

    public Vector apply(Vector given, Scratch scratch) {
        if (!isNeeded(type)) {
            return given;
        }
        Vector values = given.flat(scratch);
        if (values instanceof ListVector list) {
            return new ListVector(
                    inner(0).apply(list.elements(), scratch),
                    list.offsets(),
                    list.size(),
                    list.validity());
        }
        if (values instanceof TupleVector tuple) {
            return new TupleVector(
                    IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> inner(i).apply(tuple.fields().get(i), scratch))
                            .toList(),
                    tuple.size(),
                    tuple.validity());
        }
        ValueWriter writer = ValueWriter.of(type, zone);
        return RowKernels.text(
                        values.size(),
                        values.byteSize(),
                        scratch,
                        (row, out) -> {
                            if (!values.isNull(row)) {
                                writer.write(values, row, out);
                            } else if (type.isDocument()) {
                                out.append(type.base().zeroBytes());
                            }
                        })
                .withValidity(values.validity(), scratch);
    }

    private TextExport inner(int index) {
        return new TextExport(type.elements().get(index), zone);
    }
}
