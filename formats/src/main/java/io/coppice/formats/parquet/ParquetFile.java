package io.coppice.formats.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.text.Words;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Scratch;
import io.coppice.io.InMemory;
import io.coppice.io.Location;
import io.coppice.io.RangedInput;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;

/// A Parquet file, as its footer describes it. It holds nothing open, and many threads may use it.
public final class ParquetFile {
    static final String MAGIC = "PAR1";
    private static final int MAX_FOOTER_BYTES = 100 << 20;

    /// One read of so many bytes at the end finds most footers, and often the indexes too.
    private static final int TAIL_BYTES = 64 << 10;

    private final Location location;
    private final String name;
    private final FileRanges.Tail tail;
    private final FileMetaData footer;
    private final Creator creator;
    private final List<SchemaReader.NamedShape> columns;

    private ParquetFile(
            Location location,
            String name,
            FileRanges.Tail tail,
            FileMetaData footer,
            ZoneId zone,
            Predicate<String> inMicroseconds,
            Predicate<String> asText) {
        this.location = location;
        this.name = name;
        this.tail = tail;
        this.footer = footer;
        creator = Creator.of(footer.created_by);
        Map<String, String> metadata = new HashMap<>();
        if (footer.isSetKey_value_metadata()) {
            footer.key_value_metadata.forEach(
                    pair -> metadata.put(pair.key, Objects.requireNonNullElse(pair.value, "")));
        }
        // Spark has nothing finer than microseconds.
        boolean spark =
                creator.isJavaLibrary()
                        && metadata.keySet().stream()
                                .anyMatch(key -> key.startsWith("org.apache.spark."));
        columns =
                SchemaReader.columns(
                        footer.schema,
                        new ValueRules(
                                LegacyCalendar.of(metadata, creator, false, zone),
                                LegacyCalendar.of(metadata, creator, true, zone),
                                column -> spark || inMicroseconds.test(column),
                                asText));
        Malformed.unless(
                footer.row_groups.stream().allMatch(group -> group.num_rows >= 0),
                "a row group has a negative number of rows");
    }

    /// Reads the footer: it lies ahead of its own length and the magic bytes.
    ///
    /// @param name what errors call the file
    /// @param zone the session's
    /// @param inMicroseconds for which columns INT96 is read so, and not in nanoseconds
    /// @param asText for which columns a decimal of more than 38 digits is read as its text
    public static ParquetFile open(
            Location location,
            String name,
            ZoneId zone,
            Predicate<String> inMicroseconds,
            Predicate<String> asText)
            throws IOException {
        try (RangedInput file = location.open()) {
            try {
                long size = file.size();
                int held = (int) Math.min(size, TAIL_BYTES);
                byte[] end = size < 12 ? new byte[8] : bytesAt(file, size - held, held);
                String magic = new String(end, end.length - 4, 4, UTF_8);
                Malformed.unless(
                        !magic.equals("PARE"), "encrypted Parquet files are not supported");
                Malformed.unless(
                        magic.equals(MAGIC), "this is no Parquet file, or it is cut short");
                int length = Words.getInt(end, end.length - 8);
                Malformed.unless(
                        length > 0 && length <= Math.min(MAX_FOOTER_BYTES, size - 12),
                        "the footer's length is invalid, or above the limit of 100 MiB");
                FileRanges.Tail tail = new FileRanges.Tail(size - held, end);
                byte[] stored = tail.bytes(size - 8 - length, length);
                return new ParquetFile(
                        location,
                        name,
                        tail,
                        Util.readFileMetaData(
                                new ByteArrayInputStream(
                                        stored != null
                                                ? stored
                                                : bytesAt(file, size - 8 - length, length))),
                        zone,
                        inMicroseconds,
                        asText);
            } catch (IOException | RuntimeException | StackOverflowError failure) {
                throw Malformed.at(name, failure);
            }
        }
    }

    private static byte[] bytesAt(RangedInput file, long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        new DataInputStream(file.from(position)).readFully(bytes);
        return bytes;
    }

    public List<Field> fields() {
        return columns.stream()
                .map(column -> new Field(column.element().name, column.shape().type()))
                .toList();
    }

    /// The same columns as [#fields()], with their ids.
    public List<ParquetField> fieldTree() {
        return columns.stream()
                .map(column -> ParquetField.of(column.element(), column.shape()))
                .toList();
    }

    public int rowGroups() {
        return footer.row_groups.size();
    }

    public long rows(int group) {
        return footer.row_groups.get(group).num_rows;
    }

    /// The rows of a row group that may match a filter, by all that the file knows of them.
    /// Statistics that are missing, of an unknown order or invalid tell nothing.
    ///
    /// @param mayMatch is given the bounds of each of the [#fields()]
    public WantedRows search(int group, Predicate<IntFunction<Bounds>> mayMatch)
            throws IOException {
        try (FileRanges file = new FileRanges(location::open, tail)) {
            RowGroupSearch search =
                    new RowGroupSearch(footer.row_groups.get(group), file, this::bounds);
            List<RowSpan> spans =
                    rows(group) == 0
                            ? List.of()
                            : search.find(leaves ->
                                    mayMatch.test(
                                            column -> bounds(columns.get(column).shape(), leaves)));
            return new WantedRows(group, spans, search.indexes());
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    public WantedRows allRows(int group) {
        return new WantedRows(group, List.of(new RowSpan(0, rows(group))), Map.of());
    }

    private static Bounds bounds(Shape shape, Function<Leaf, Bounds> leaves) {
        return switch (shape) {
            case Shape.Single single -> leaves.apply(single.leaf());
            case Shape.Repeated list ->
                    Bounds.of(
                            new Range.Lists(
                                    0, Integer.MAX_VALUE, fieldBounds(list.element(), leaves)),
                            false);
            case Shape.OrNull optional -> Bounds.of(bounds(optional.value(), leaves).range(), true);
            case Shape.Group struct ->
                    Bounds.of(
                            new Range.Tuples(
                                    struct.fields().stream()
                                            .map(field -> fieldBounds(field, leaves))
                                            .toList()),
                            false);
        };
    }

    private static Bounds fieldBounds(Shape field, Function<Leaf, Bounds> leaves) {
        Bounds bounds = bounds(field, leaves);
        return Bounds.of(
                bounds.range() instanceof Range.Any ? Ranges.all(field.type()) : bounds.range(),
                bounds.mayBeNull());
    }

    private Bounds bounds(Leaf leaf, Statistics statistics, long rows) {
        boolean ordered =
                leaf.index() < footer.getColumn_ordersSize()
                        && footer.column_orders.get(leaf.index()).isSetTYPE_ORDER();
        return ChunkBounds.of(leaf, statistics, rows, ordered, creator);
    }

    /// Whether the footer shows that a column has no value at all, so that its type says nothing.
    public boolean isAllNull(int column) {
        return columns.get(column).shape() instanceof Shape.Single(Leaf leaf)
                && leaf.type().nullable()
                && IntStream.range(0, rowGroups())
                        .allMatch(group ->
                                rows(group) == 0
                                        || RowGroupSearch.byStatistics(
                                                        footer.row_groups.get(group),
                                                        leaf,
                                                        this::bounds)
                                                .equals(Bounds.ONLY_NULL));
    }

    /// Whether a column has an INT96 that nanoseconds cannot count, or a decimal of more than 38
    /// digits. No statistic tells for sure, so this reads a column that may.
    public boolean overflows(int column, MemoryBudget memory) throws IOException {
        if (columns.get(column).shape().leaves().stream().noneMatch(Leaf::mayOverflow)) {
            return false;
        }
        for (int group = 0; group < rowGroups(); group++) {
            try (RowGroupReader reader = read(allRows(group), List.of(column), memory)) {
                while (reader.next(Scratch.HEAP) != null) {
                    // Only a failure is of interest.
                }
            } catch (CoppiceException failure) {
                // Any other damage is for the queries that read the column to report.
                return String.valueOf(failure.getMessage()).contains(Leaf.OUT_OF_RANGE);
            }
        }
        return false;
    }

    /// Starts to read some rows of a row group. The caller closes the reader.
    ///
    /// @param wanted indexes of [#fields()]
    public RowGroupReader read(WantedRows rows, List<Integer> wanted, MemoryBudget memory)
            throws IOException {
        String place = name + ", row group " + (rows.group + 1);
        RangedInput file = tail.start() == 0 ? new InMemory(tail.held()) : location.open();
        try {
            return new RowGroupReader(
                    file,
                    place,
                    footer.row_groups.get(rows.group),
                    rows,
                    tail,
                    wanted.stream().map(column -> columns.get(column).shape()).toList(),
                    memory);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw Malformed.at(place, failure);
        }
    }
}
