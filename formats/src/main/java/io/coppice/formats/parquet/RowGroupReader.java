package io.coppice.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.coppice.core.task.MemoryBudget;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.io.ByteRange;
import io.coppice.io.RangedInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/// Reads some columns of one row group, a batch at a time, on one thread.
public final class RowGroupReader implements AutoCloseable {
    // So a batch of very many columns has fewer rows.
    private static final long BATCH_VALUES =
            Math.min(1 << 21, Runtime.getRuntime().maxMemory() / 1024);

    private final RangedInput file;
    private final String place;
    private final List<Shape> columns;
    private final Map<Leaf, LeafReader> readers = new LinkedHashMap<>();
    private final long bytesEachRow;
    private final long groupRows;
    private final Deque<RowSpan> spans;
    private long row;

    RowGroupReader(
            RangedInput opened,
            String place,
            RowGroup group,
            WantedRows wanted,
            FileRanges.Tail tail,
            List<Shape> columns,
            MemoryBudget memory)
            throws IOException {
        this.place = place;
        this.columns = columns;
        spans = new ArrayDeque<>(wanted.spans);
        groupRows = group.num_rows;
        boolean whole = wanted.spans.equals(List.of(new RowSpan(0, groupRows)));
        List<Leaf> leaves = columns.stream().flatMap(column -> column.leaves().stream()).toList();
        Map<Leaf, PageIndex> indexes = new HashMap<>(wanted.indexes);
        FileRanges ranges = new FileRanges(() -> opened, tail);
        List<List<ByteRange>> runs = new ArrayList<>();
        long bytes = 0;
        for (Leaf leaf : leaves) {
            ColumnChunk chunk = group.columns.get(leaf.index());
            Malformed.unless(
                    chunk.isSetMeta_data()
                            && !chunk.isSetCrypto_metadata()
                            && (!chunk.isSetFile_path() || chunk.file_path.isEmpty()),
                    "the column " + leaf.path() + " is encrypted, or lies in another file");
            PageIndex index =
                    whole
                            ? null
                            : indexes.computeIfAbsent(
                                    leaf, _ -> PageIndex.of(chunk, groupRows, ranges));
            long start = Pages.start(chunk.meta_data);
            runs.add(
                    index == null
                            ? List.of(
                                    new ByteRange(
                                            start, start + chunk.meta_data.total_compressed_size))
                            : index.ranges(start, wanted.spans));
            bytes += chunk.meta_data.total_compressed_size;
        }
        bytesEachRow = Math.ceilDiv(bytes, Math.max(1, groupRows));
        file = opened.expecting(runs);
        for (Leaf leaf : leaves) {
            readers.put(
                    leaf,
                    new LeafReader(
                            leaf,
                            new Pages(
                                    file, group.columns.get(leaf.index()).meta_data, leaf, memory),
                            whole ? null : indexes.get(leaf)));
        }
    }

    /// The number, within the row group, of the row after the last batch.
    public long reached() {
        return row;
    }

    /// About how many bytes of the file a row takes, in the columns that are read.
    public long bytesEachRow() {
        return bytesEachRow;
    }

    /// The next rows, which are good until the next call, or `null` at the end.
    public @Nullable Batch next(Scratch scratch) {
        if (!spans.isEmpty() && row == spans.getFirst().to()) {
            spans.removeFirst();
        }
        if (spans.isEmpty()) {
            return null;
        }
        long reached = row;
        long from = Math.max(row, spans.getFirst().from());
        int rows =
                (int)
                        Math.min(
                                spans.getFirst().to() - from,
                                Math.clamp(
                                        BATCH_VALUES / Math.max(1, readers.size()), 1, Batch.ROWS));
        row = from + rows;
        for (LeafReader reader : readers.values()) {
            try {
                reader.skip(reached, from, scratch);
                reader.advance(rows, scratch);
                Malformed.unless(
                        row < groupRows || reader.isExhausted(),
                        "the column has more rows than the footer states");
            } catch (IOException | RuntimeException | StackOverflowError failure) {
                throw Malformed.at(place + ", column " + reader.leaf.path(), failure);
            }
        }
        try {
            return new Batch(
                    columns.stream().map(column -> assemble(column, 0, 0, rows, scratch)).toList(),
                    rows);
        } catch (Malformed failure) {
            throw Malformed.at(place, failure);
        }
    }

    /// A shape has a value for each entry that repeats at most at `repetition`, and is defined at
    /// least to `definition`.
    private Vector assemble(
            Shape shape, int repetition, int definition, int size, Scratch scratch) {
        Vector vector =
                switch (shape) {
                    case Shape.Single single ->
                            requireNonNull(readers.get(single.leaf())).values(definition, scratch);
                    case Shape.OrNull optional ->
                            assemble(optional.value(), repetition, definition, size, scratch)
                                    .withValidity(
                                            validity(
                                                    optional,
                                                    repetition,
                                                    definition,
                                                    size,
                                                    scratch),
                                            scratch);
                    case Shape.Group group ->
                            new TupleVector(
                                    group.fields().stream()
                                            .map(field ->
                                                    assemble(
                                                                    field,
                                                                    repetition,
                                                                    definition,
                                                                    size,
                                                                    scratch)
                                                            .flat(scratch))
                                            .toList(),
                                    size,
                                    null);
                    case Shape.Repeated list -> {
                        LeafReader levels = requireNonNull(readers.get(list.leaves().getFirst()));
                        int[] offsets = scratch.ints(levels.entries + 1);
                        int lists = 0;
                        int elements = 0;
                        for (int i = 0; i < levels.entries; i++) {
                            if (levels.repetitions[i] <= repetition
                                    && levels.definitions[i] >= definition) {
                                offsets[lists++] = elements;
                            }
                            elements +=
                                    levels.repetitions[i] <= list.repetition()
                                                    && levels.definitions[i] >= list.definition()
                                            ? 1
                                            : 0;
                        }
                        offsets[lists] = elements;
                        Malformed.unless(offsets[0] == 0, "an element belongs to no list");
                        yield new ListVector(
                                assemble(
                                                list.element(),
                                                list.repetition(),
                                                list.definition(),
                                                elements,
                                                scratch)
                                        .flat(scratch),
                                offsets,
                                lists,
                                null);
                    }
                };
        Malformed.unless(vector.size() == size, "the levels of a nested column disagree");
        return vector;
    }

    /// Which of a shape's values are not NULL, or `null` if all are.
    private long @Nullable [] validity(
            Shape.OrNull shape, int repetition, int definition, int size, Scratch scratch) {
        LeafReader levels = requireNonNull(readers.get(shape.leaves().getFirst()));
        boolean repeats = levels.leaf.repetition() > 0;
        long[] present = scratch.clearBits(size);
        for (int i = 0, value = 0; i < levels.entries && value < size; i++) {
            if (repeats && levels.repetitions[i] > repetition) {
                continue;
            }
            if (levels.definitions[i] >= shape.definition()) {
                Bits.set(present, value);
            }
            value += levels.definitions[i] >= definition ? 1 : 0;
        }
        return Bits.count(present, size) == size ? null : present;
    }

    @Override
    public void close() {
        readers.values().forEach(LeafReader::close);
        try {
            file.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
