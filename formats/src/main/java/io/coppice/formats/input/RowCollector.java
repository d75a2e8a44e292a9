package io.coppice.formats.input;

import io.coppice.core.type.Field;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.text.Chunk;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/// The columns that a parser fills for one chunk.
final class RowCollector {
    final List<Field> fields;
    final ValueReader[] readers;
    final VectorBuilder[] builders;
    private final List<BitSet> omitted;
    private final boolean[] nullAsDefault;
    private int rows;

    RowCollector(List<Field> fields, FormatSettings settings, Chunk chunk, Scratch scratch) {
        this.fields = fields;
        int expectedRows = Math.min(2 * Batch.ROWS, chunk.size() / (4 * fields.size() + 1) + 1);
        readers =
                fields.stream()
                        .map(field -> ValueReader.of(field.type(), settings.zone()))
                        .toArray(ValueReader[]::new);
        builders =
                fields.stream()
                        .map(field -> new VectorBuilder(field.type(), expectedRows, scratch))
                        .toArray(VectorBuilder[]::new);
        omitted = Stream.generate(BitSet::new).limit(fields.size()).toList();
        nullAsDefault = new boolean[fields.size()];
        for (int column = 0; column < nullAsDefault.length; column++) {
            nullAsDefault[column] = settings.nullAsDefault(fields.get(column).name());
        }
    }

    boolean isFilled(int column) {
        return builders[column].size() > rows;
    }

    /// Takes a NULL, and tells whether the column allows it.
    boolean addNull(int column) {
        if (builders[column].type().nullable()) {
            builders[column].appendNull();
            return true;
        }
        return nullAsDefault[column];
    }

    String nullRefusal(int column) {
        return "the value is NULL, but the column's type is " + fields.get(column).type();
    }

    /// Ends a row. The columns that got no value are marked as omitted.
    void endRow() {
        for (int column = 0; column < builders.length; column++) {
            if (builders[column].size() == rows) {
                builders[column].appendDefault();
                omitted.get(column).set(rows);
            }
        }
        rows++;
    }

    /// Forgets the values of a row that was not ended.
    void dropRow() {
        for (VectorBuilder builder : builders) {
            builder.truncate(rows);
        }
    }

    ParsedRows build() {
        return new ParsedRows(
                new Batch(Stream.of(builders).map(VectorBuilder::build).toList(), rows), omitted);
    }
}
