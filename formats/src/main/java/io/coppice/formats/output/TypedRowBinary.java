package io.coppice.formats.output;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.RowBinaryTypes;
import io.coppice.io.HeldBytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/// `RowBinaryWithNamesAndTypes` for a result whose arrays, maps or tuples may be NULL.
///
/// ClickHouse's clients do not know such types, so the header names them only where there is a
/// NULL, and only the last row can tell that there is none. So the rows are held back, in their
/// columns' own types, until the end or until each such place has had a NULL.
final class TypedRowBinary implements ResultWriter {
    private static final int MOST_BYTES_IN_MEMORY = 4 << 20;

    private final Output output;
    private final List<DataType> types;
    private final List<DataType> needed = new ArrayList<>();
    private final HeldBytes held = new HeldBytes(MOST_BYTES_IN_MEMORY);
    private final Scratch scratch = new Scratch();
    private RowBinaryWriter writer;
    private boolean holding = true;

    private TypedRowBinary(Output output, List<DataType> types) {
        this.output = output;
        this.types = types;
        types.forEach(type ->
                needed.add(RowBinaryTypes.narrowed(type, new VectorBuilder(type, 0).build())));
        writer = new RowBinaryWriter(new Output(output.fields, held, output.settings), 0);
    }

    static ResultWriter writer(Output output) {
        List<DataType> types = output.fields.stream().map(Field::type).toList();
        return types.stream()
                                .anyMatch(type ->
                                        type.holds(part -> part.isComposite() && part.nullable()))
                        && types.stream().noneMatch(type -> type.holds(DataType::describesItself))
                ? new TypedRowBinary(output, types)
                : new RowBinaryWriter(output, 2);
    }

    @Override
    public void write(Batch batch) {
        writer.write(batch);
        if (holding) {
            for (int i = 0; i < types.size(); i++) {
                if (types.get(i).isComposite()) {
                    needed.set(
                            i,
                            wider(
                                    needed.get(i),
                                    RowBinaryTypes.narrowed(
                                            types.get(i), batch.column(i).flat(scratch))));
                }
            }
            scratch.release(0);
            if (needed.equals(types)) {
                release();
            }
        }
    }

    private static DataType wider(DataType one, DataType other) {
        return !one.isComposite()
                ? one
                : one.withNullable(one.nullable() || other.nullable())
                        .withElements(
                                IntStream.range(0, one.elements().size())
                                        .mapToObj(i ->
                                                wider(
                                                        one.elements().get(i),
                                                        other.elements().get(i)))
                                        .toList());
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        if (holding) {
            release();
        }
        writer.finish(elapsed, rowsRead, bytesRead);
    }

    private void release() {
        long rows = writer.rows;
        holding = false;
        writer = new RowBinaryWriter(output, 2, needed);
        try (InputStream bytes = new BufferedInputStream(held.read(), 1 << 16)) {
            for (long row = 0; row < rows; row++) {
                for (int i = 0; i < types.size(); i++) {
                    copy(types.get(i), needed.get(i), bytes);
                }
                output.drainIfFull();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// Copies one value, without the NULL flags that the narrower type lacks.
    private void copy(DataType type, DataType narrower, InputStream bytes) throws IOException {
        boolean isNull = type.nullable() && bytes.read() == 1;
        if (narrower.nullable()) {
            output.text.append((byte) (isNull ? 1 : 0));
        }
        if (isNull) {
            return;
        }
        switch (type.lane()) {
            case LONG, DOUBLE -> copyBytes(RowBinaryTypes.width(type), bytes);
            case WIDE -> copyBytes(16, bytes);
            case BYTES ->
                    copyBytes(
                            type.kind() == Kind.FIXED_STRING
                                    ? type.fixedLength()
                                    : type.isBigNumber()
                                            ? RowBinaryTypes.width(type)
                                            : copyCount(bytes),
                            bytes);
            case LIST -> {
                for (int left = copyCount(bytes); left > 0; left--) {
                    copy(type.element(), narrower.element(), bytes);
                }
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    copy(type.elements().get(i), narrower.elements().get(i), bytes);
                }
            }
        }
    }

    private int copyCount(InputStream bytes) throws IOException {
        int count = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = bytes.read();
            output.text.append((byte) next);
            count |= (next & 0x7F) << shift;
        }
        return count;
    }

    private void copyBytes(int length, InputStream bytes) throws IOException {
        TextBuffer text = output.text;
        text.resize(text.size() + bytes.readNBytes(text.reserve(length), text.size(), length));
    }
}
