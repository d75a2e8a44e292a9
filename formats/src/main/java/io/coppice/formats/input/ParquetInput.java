package io.coppice.formats.input;

import io.coppice.core.bounds.Zone;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.parquet.ParquetFile;
import io.coppice.formats.parquet.RowGroupReader;
import io.coppice.formats.parquet.WantedRows;
import io.coppice.io.LocalFile;
import io.coppice.io.Location;
import io.coppice.io.ReadErrors;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A Parquet file, of which each row group that may hold a wanted row is a piece.
final class ParquetInput implements Input {
    private final ParquetFile file;
    private final String name;
    private final Adaptation adaptation;
    private final MemoryBudget memory;
    private final Predicate<Zone> mayMatch;
    private int next;

    ParquetInput(
            Location location,
            String name,
            ColumnMatcher matcher,
            InputContext context,
            Predicate<Zone> mayMatch)
            throws IOException {
        this.file =
                ParquetFile.open(
                        location,
                        name,
                        context.settings().zone(),
                        column ->
                                matcher.knows(column)
                                        && isCoarse(
                                                matcher.fields().get(matcher.field(column)).type()),
                        column ->
                                matcher.knows(column)
                                        && takesText(
                                                matcher.fields()
                                                        .get(matcher.field(column))
                                                        .type()));
        this.name = name;
        this.mayMatch = mayMatch;
        memory = context.memory();
        adaptation =
                new Adaptation(name, file.fields(), file::isAllNull, matcher, context.settings());
    }

    private static boolean takesText(DataType type) {
        return type.kind() == Kind.STRING || type.isFloat();
    }

    /// Whether a type has no use for a time's nanoseconds.
    private static boolean isCoarse(DataType type) {
        return type.kind() != Kind.STRING && !keepsNanoseconds(type);
    }

    private static boolean keepsNanoseconds(DataType type) {
        return type.isDateTime()
                ? type.scale() > 6
                : type.elements().stream().anyMatch(ParquetInput::keepsNanoseconds);
    }

    /// Reads a stream through a temporary file, since the footer comes last.
    static Input spooled(
            InputStream stream, String name, ColumnMatcher matcher, InputContext context)
            throws IOException {
        LocalFile spooled = LocalFile.spool(stream);
        try {
            return Inputs.closing(
                    new ParquetInput(spooled, name, matcher, context, _ -> true), spooled::delete);
        } catch (IOException | RuntimeException failure) {
            spooled.delete();
            throw failure;
        }
    }

    @Override
    public @Nullable Piece next() {
        while (next < file.rowGroups()) {
            WantedRows wanted = search(next++);
            if (!wanted.spans().isEmpty()) {
                return (scratch, rows) -> read(wanted, scratch, rows);
            }
        }
        return null;
    }

    private WantedRows search(int group) {
        try {
            return file.search(
                    group, columns -> mayMatch.test(place -> adaptation.bounds(place, columns)));
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
    }

    private void read(WantedRows wanted, Scratch scratch, Rows rows) {
        try (RowGroupReader reader = file.read(wanted, adaptation.needed(), memory)) {
            RowConverter converter = adaptation.newConverter();
            int mark = scratch.mark();
            for (Batch batch = reader.next(scratch); batch != null; batch = reader.next(scratch)) {
                rows.accept(
                        adaptation.apply(batch, converter, scratch),
                        batch.rows() * reader.bytesEachRow());
                scratch.release(mark);
            }
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
    }

    static Inputs.Description describe(Location location, String name, InputContext context)
            throws IOException {
        ParquetFile file =
                ParquetFile.open(location, name, context.settings().zone(), _ -> false, _ -> false);
        List<Field> fields = new ArrayList<>(file.fields());
        Set<String> allNull = new HashSet<>();
        Set<String> farTimes = new HashSet<>();
        for (int column = 0; column < fields.size(); column++) {
            if (file.isAllNull(column)) {
                allNull.add(fields.get(column).name());
            } else if (file.overflows(column, context.memory())) {
                Field field = fields.get(column);
                if (field.type().isDecimal()) {
                    fields.set(
                            column,
                            new Field(
                                    field.name(),
                                    DataType.STRING.withNullable(field.type().nullable())));
                } else {
                    farTimes.add(field.name());
                }
            }
        }
        return new Inputs.Description(
                fields,
                IntStream.range(0, file.rowGroups()).mapToLong(file::rows).sum(),
                allNull,
                farTimes);
    }
}
