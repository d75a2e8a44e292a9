package io.coppice.formats.input;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.text.Syntax;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// CSV in which each element of a tuple has a cell of its own, as ClickHouse writes it. In a header
/// such a cell is named `tuple.element`. The first record's width tells this from CSV with a whole
/// tuple in one cell.
final class SpreadTuples {
    private static final int LONGEST_FIRST_RECORD = 1 << 20;

    private SpreadTuples() {}

    static boolean arePossible(InputLayout layout) {
        return layout.format().syntax() == Syntax.CSV
                && layout.inferred() == null
                && layout.fields().stream().anyMatch(field -> isSpread(field.type()));
    }

    /// Reads either kind of CSV.
    ///
    /// @param reader opens text whose cells are the layout's fields
    static Input open(
            InputStream raw,
            InputLayout layout,
            List<Integer> wanted,
            FormatSettings settings,
            Reader reader) {
        InputStream stream = new BufferedInputStream(raw);
        List<List<Field>> leaves =
                layout.fields().stream().map(field -> leaves(field).toList()).toList();
        List<Field> cells = leaves.stream().flatMap(List::stream).toList();
        int width = firstWidth(stream, settings.csvDelimiterOrComma());
        if (width != cells.size() || width == leaves.size()) {
            return reader.open(stream, layout, wanted);
        }
        Input flat =
                reader.open(
                        stream,
                        layout.withFields(cells),
                        wanted.stream()
                                .flatMap(field -> leaves.get(field).stream())
                                .map(cells::indexOf)
                                .toList());
        List<DataType> types =
                wanted.stream().map(field -> layout.fields().get(field).type()).toList();
        return new Input() {
            @Override
            public @Nullable Piece next() {
                Piece piece = flat.next();
                return piece == null
                        ? null
                        : (scratch, rows) ->
                                piece.read(
                                        scratch,
                                        (parsed, bytes) ->
                                                rows.accept(gather(parsed, types), bytes));
            }

            @Override
            public void close() {
                flat.close();
            }
        };
    }

    interface Reader {
        Input open(InputStream stream, InputLayout layout, List<Integer> wanted);
    }

    private static boolean isSpread(DataType type) {
        return type.kind() == Kind.TUPLE && !type.elements().isEmpty();
    }

    private static Stream<Field> leaves(Field field) {
        DataType type = field.type();
        return !isSpread(type)
                ? Stream.of(field)
                : IntStream.range(0, type.elements().size())
                        .boxed()
                        .flatMap(i ->
                                leaves(
                                        new Field(
                                                field.name()
                                                        + "."
                                                        + (type.fieldNames().isEmpty()
                                                                ? String.valueOf(i + 1)
                                                                : type.fieldNames().get(i)),
                                                type.elements().get(i))));
    }

    private static int firstWidth(InputStream stream, byte delimiter) {
        try {
            stream.mark(LONGEST_FIRST_RECORD + 1);
            int width = 1;
            boolean quoted = false;
            for (int read = 0; read < LONGEST_FIRST_RECORD; read++) {
                int next = stream.read();
                if (next < 0 || (!quoted && (next == '\n' || next == '\r'))) {
                    break;
                }
                quoted ^= next == '"';
                width += !quoted && next == delimiter ? 1 : 0;
            }
            stream.reset();
            return width;
        } catch (IOException failure) {
            throw ChunkReader.unreadable("The data", failure);
        }
    }

    /// A tuple counts as omitted where all of its elements are.
    private static ParsedRows gather(ParsedRows flat, List<DataType> types) {
        int rows = flat.batch().rows();
        Iterator<Integer> cells = IntStream.range(0, flat.omitted().size()).iterator();
        List<Vector> columns = new ArrayList<>();
        List<BitSet> omitted = new ArrayList<>();
        for (DataType type : types) {
            BitSet empty = new BitSet();
            empty.set(0, rows);
            columns.add(gather(flat, type, cells, empty));
            omitted.add(empty);
        }
        return new ParsedRows(new Batch(columns, rows), omitted);
    }

    private static Vector gather(
            ParsedRows flat, DataType type, Iterator<Integer> cells, BitSet omitted) {
        if (!isSpread(type)) {
            int cell = cells.next();
            omitted.and(flat.omitted().get(cell));
            return flat.batch().column(cell);
        }
        List<Vector> elements = new ArrayList<>();
        type.elements().forEach(element -> elements.add(gather(flat, element, cells, omitted)));
        return new TupleVector(elements, flat.batch().rows(), null);
    }
}
