package io.coppice.engine.system;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.settings.Settings;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartFile;
import io.coppice.storage.part.PartStream;
import io.coppice.storage.part.PartSummary;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/// A part as system tables show it. If its file is damaged, what only the file knows is zero or
/// empty, and [#error()] says why: one bad file must not hide all tables.
record PartRow(TableDefinition table, String engine, Part part) {
    private static final long SECONDS_OF_DAY = 86_400;

    static List<PartRow> all(SystemState state) {
        return state.catalog().readableTables().stream()
                .flatMap(table -> of(table).stream())
                .toList();
    }

    static List<PartRow> of(TableVersion table) {
        if (table.parts().isEmpty()) {
            return List.of();
        }
        String engine = Declarations.engine(table.definition());
        return table.parts().stream()
                .map(part -> new PartRow(table.definition(), engine, part))
                .toList();
    }

    String error() {
        try {
            PartFile _ = part.file();
            return "";
        } catch (CoppiceException damage) {
            return damage.getMessage();
        }
    }

    /// The commit log has it even for a damaged file, unless the part is from format version 1.
    private Optional<PartSummary> summary() {
        try {
            return Optional.of(part.summary());
        } catch (CoppiceException _) {
            return Optional.empty();
        }
    }

    Optional<PartFile> file() {
        return error().isEmpty() ? Optional.of(part.file()) : Optional.empty();
    }

    long granules() {
        return summary().map(PartSummary::granules).orElse(0);
    }

    Optional<PartStream> stream(int id) {
        return file().map(file -> file.findStream(id));
    }

    long figure(int id, ToLongFunction<PartStream> figure) {
        return stream(id).map(figure::applyAsLong).orElse(0L);
    }

    long overColumns(ToLongFunction<PartStream> figure) {
        return table.schema().columns().stream()
                .mapToLong(column -> figure(column.id(), figure))
                .sum();
    }

    /// The size of the declared indexes, or of those that come with the sort key.
    long indexBytes(boolean declared) {
        return table.schema().indexes().stream()
                .filter(index -> index.name().isEmpty() != declared)
                .mapToLong(this::bytesOf)
                .sum();
    }

    long bytesOf(SkipIndex index) {
        return figure(index.id(), stream -> stream.dataBytes() + stream.statisticsBytes());
    }

    String partition() {
        return summary()
                .map(known -> {
                    List<Literal> values = known.partition().values();
                    if (values.size() == 1) {
                        return text(values.getFirst().type(), values.getFirst().value());
                    }
                    return values.isEmpty()
                            ? "tuple()"
                            : values.stream()
                                    .map(value ->
                                            ValueWriter.of(value.type(), Settings.UTC)
                                                    .show(value.value(), 0))
                                    .collect(Collectors.joining(",", "(", ")"));
                })
                .orElse("");
    }

    Optional<Vector> end(Column column, boolean upper) {
        return stream(column.id()).map(stream -> stream.summary().end(0, upper));
    }

    /// An end of the one date column that the partition key reads, in days; else 0.
    long date(boolean upper) {
        return Math.clamp(keyEnd(DataType::isDate, upper), 0, DataType.DATE.maxValue());
    }

    /// An end of the one time column that the partition key reads, in seconds; else 0.
    long time(boolean upper) {
        return Math.clamp(keyEnd(DataType::isDateTime, upper), 0, DataType.DATE_TIME.maxValue());
    }

    static long day(Instant instant) {
        return Math.floorDiv(instant.getEpochSecond(), SECONDS_OF_DAY);
    }

    private long keyEnd(Predicate<DataType> wanted, boolean upper) {
        List<Column> read =
                table.schema().partitionBy().stream()
                        .flatMap(key -> key.columns().stream())
                        .distinct()
                        .filter(column -> wanted.test(column.type()))
                        .toList();
        if (read.size() != 1) {
            return 0;
        }
        Column column = read.getFirst();
        return end(column, upper)
                .map(end ->
                        Math.floorDiv(
                                end.longs(Scratch.HEAP)[0], PowersOfTen.of(column.type().scale())))
                .orElse(0L);
    }

    static String text(DataType type, Vector value) {
        TextBuffer text = new TextBuffer();
        ValueWriter.of(type, Settings.UTC).write(value, 0, text);
        return text.toString();
    }
}
