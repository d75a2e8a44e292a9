package io.coppice.formats.input;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.arrow.ArrowReader;
import io.coppice.formats.avro.AvroReader;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.TypedRows;
import io.coppice.formats.text.Syntax;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Arrow or Avro, of which each group of rows is a piece.
final class TypedInput implements Input {
    private final TypedRows source;
    private final String name;
    private final Adaptation adaptation;

    TypedInput(
            InputStream data,
            String name,
            Syntax syntax,
            ColumnMatcher matcher,
            InputContext context)
            throws IOException {
        this.name = name;
        source =
                open(
                        data,
                        name,
                        syntax,
                        column ->
                                matcher.knows(column)
                                        ? matcher.fields().get(matcher.field(column)).type()
                                        : DataType.NOTHING,
                        context);
        adaptation = new Adaptation(name, source.fields(), _ -> false, matcher, context.settings());
    }

    static List<Field> describe(InputStream data, String name, Syntax syntax, InputContext context)
            throws IOException {
        try (TypedRows rows = open(data, name, syntax, _ -> DataType.NOTHING, context)) {
            return rows.fields();
        }
    }

    private static TypedRows open(
            InputStream data,
            String name,
            Syntax syntax,
            Function<String, DataType> wanted,
            InputContext context)
            throws IOException {
        return syntax == Syntax.ARROW
                ? new ArrowReader(new BinaryStream(data), name, wanted, context.memory())
                : new AvroReader(new BinaryStream(data), name, wanted, context.memory());
    }

    @Override
    public @Nullable Piece next() {
        TypedRows.Group group;
        try {
            group = source.next();
        } catch (IOException failure) {
            throw ChunkReader.unreadable(name, failure);
        }
        return group == null ? null : (scratch, rows) -> read(group, scratch, rows);
    }

    private void read(TypedRows.Group group, Scratch scratch, Rows rows) {
        RowConverter converter = adaptation.newConverter();
        long[] untold = {group.bytes()};
        group.read(
                adaptation.needed(),
                scratch,
                batch -> {
                    rows.accept(adaptation.apply(batch, converter, scratch), untold[0]);
                    untold[0] = 0;
                });
    }

    @Override
    public void close() {
        source.close();
    }
}
