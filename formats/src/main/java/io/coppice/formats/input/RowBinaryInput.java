package io.coppice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.RowValueReader;
import io.coppice.formats.text.Cells;
import io.coppice.formats.text.Syntax;
import io.coppice.formats.text.TextDialect;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The RowBinary formats, laid out as [RowBinaryTypes] tells. Nothing marks where a row starts, so
/// the thread that takes a piece decodes it.
final class RowBinaryInput implements Input {
    private static final int PIECE_BYTES = 1 << 20;
    private static final int LONGEST_NAME = 1 << 20;

    private final BinaryStream stream;
    private final String name;

    private final boolean marksDefaults;
    private final List<Field> given;
    private final boolean typed;
    private final ColumnMatcher matcher;
    private final @Nullable Adaptation adaptation;
    private final RowValueReader values;
    private long row = 1;
    private long rowStart;
    private int column;

    RowBinaryInput(
            InputStream data,
            String name,
            InputFormat format,
            ColumnMatcher matcher,
            InputContext context) {
        this.stream = new BinaryStream(data);
        this.name = name;
        this.matcher = matcher;
        FormatSettings settings = context.settings();
        values =
                new RowValueReader(
                        stream,
                        settings.zone(),
                        settings.readsBinaryJsonAsString(),
                        this::checkRowLength);
        marksDefaults = format.syntax() == Syntax.ROW_BINARY_WITH_DEFAULTS;
        typed = format.headerRows() == 2;
        List<Field> header =
                format.headerRows() == 0
                        ? List.of()
                        : header(stream, name, typed ? null : matcher, context);
        given = header.isEmpty() ? matcher.fields() : header.stream().map(this::asWanted).toList();
        adaptation =
                marksDefaults ? null : new Adaptation(name, given, _ -> false, matcher, settings);
    }

    /// A header cannot tell the standard's `date` from Date32, whose range is narrower.
    private Field asWanted(Field stated) {
        DataType wanted =
                matcher.knows(stated.name())
                        ? matcher.fields().get(matcher.field(stated.name())).type()
                        : stated.type();
        return wanted.toString().equals(stated.type().toString())
                ? new Field(stated.name(), wanted)
                : stated;
    }

    /// The columns of a header, or none if there is no data at all.
    ///
    /// @param known gives the types if the header has only names
    static List<Field> header(
            BinaryStream stream, String name, @Nullable ColumnMatcher known, InputContext context) {
        try {
            if (!stream.hasMore()) {
                return List.of();
            }
            long count = stream.count();
            if (count == 0 || count > Cells.MAX_COLUMNS) {
                throw TextDialect.error(
                        name,
                        "header",
                        "it states "
                                + count
                                + " columns, and 1 to "
                                + Cells.MAX_COLUMNS
                                + " are allowed");
            }
            List<String> names = new ArrayList<>();
            while (names.size() < count) {
                names.add(headerText(stream, name));
            }
            List<Field> fields = new ArrayList<>();
            for (String column : names) {
                if (known != null && !known.knows(column)) {
                    throw TextDialect.error(name, "header", known.unknown(column));
                }
                fields.add(
                        new Field(
                                column,
                                known == null
                                        ? context.types().apply(headerText(stream, name))
                                        : known.fields().get(known.field(column)).type()));
            }
            return fields;
        } catch (EOFException cut) {
            throw TextDialect.error(name, "header", "the data ends inside it");
        } catch (IOException failure) {
            throw ChunkReader.unreadable(name, failure);
        }
    }

    private static String headerText(BinaryStream stream, String name) throws IOException {
        long length = stream.count();
        if (length > LONGEST_NAME) {
            throw TextDialect.error(
                    name, "header", "a name or a type is longer than the limit of 1 MiB");
        }
        int at = stream.take((int) length);
        return new String(stream.buffer(), at, (int) length, UTF_8);
    }

    @Override
    public @Nullable Piece next() {
        List<VectorBuilder> builders =
                given.stream().map(field -> new VectorBuilder(field.type(), 16)).toList();
        List<BitSet> omitted = Stream.generate(BitSet::new).limit(given.size()).toList();
        long start = stream.position();
        int count = 0;
        try {
            for (;
                    count < Batch.ROWS
                            && stream.position() - start < PIECE_BYTES
                            && stream.hasMore();
                    count++, row++) {
                rowStart = stream.position();
                for (column = 0; column < builders.size(); column++) {
                    if (marksDefaults && values.flag()) {
                        builders.get(column).appendDefault();
                        omitted.get(column).set(count);
                    } else {
                        values.read(builders.get(column));
                    }
                }
                if (stream.position() == rowStart) {
                    throw TextDialect.error(
                            name,
                            "row " + row,
                            "its columns take no bytes, so the rows cannot be told apart");
                }
            }
        } catch (BadBlock bad) {
            throw error(requireNonNull(bad.getMessage()));
        } catch (EOFException cut) {
            throw error(
                    "the data ends inside the value"
                            + (typed ? "" : ". Do the types fit the data?"));
        } catch (IOException failure) {
            throw ChunkReader.unreadable(name, failure);
        }
        if (count == 0) {
            return null;
        }
        List<Integer> needed = adaptation == null ? matcher.wanted() : adaptation.needed();
        Batch batch =
                new Batch(
                        needed.stream().map(index -> builders.get(index).build()).toList(), count);
        long bytes = stream.position() - start;
        return (scratch, rows) ->
                rows.accept(
                        adaptation == null
                                ? new ParsedRows(batch, needed.stream().map(omitted::get).toList())
                                : adaptation.apply(batch, scratch),
                        bytes);
    }

    private void checkRowLength(long coming) {
        if (coming > ChunkReader.MAX_RECORD_BYTES - (stream.position() - rowStart)) {
            throw error("the row is longer than the limit of 128 MiB");
        }
    }

    private CoppiceException error(String problem) {
        return TextDialect.error(
                name, "row " + row + ", column " + given.get(column).name(), problem);
    }
}
