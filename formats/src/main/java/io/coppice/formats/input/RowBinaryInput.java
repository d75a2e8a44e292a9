package io.coppice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.Int128;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.RowBinaryTypes;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.text.Cells;
import io.coppice.formats.text.Syntax;
import io.coppice.formats.text.TextDialect;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The RowBinary formats, laid out as [RowBinaryTypes] tells. Nothing marks where a row starts, so
/// the thread that takes a piece decodes it.
final class RowBinaryInput implements Input {
    private static final int PIECE_BYTES = 1 << 20;
    private static final int LONGEST_NAME = 1 << 20;
    private static final int MAX_ELEMENTS = 1 << 24;
    private final BinaryStream stream;
    private final String name;
    private final FormatSettings settings;
    private final boolean marksDefaults;
    private final List<Field> given;
    private final boolean typed;
    private final ColumnMatcher matcher;
    private final @Nullable Adaptation adaptation;
    private final IdentityHashMap<DataType, ValueReader> checkers = new IdentityHashMap<>();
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
        settings = context.settings();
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
                    if (marksDefaults && flag()) {
                        builders.get(column).appendDefault();
                        omitted.get(column).set(count);
                    } else {
                        read(builders.get(column));
                    }
                }
                if (stream.position() == rowStart) {
                    throw TextDialect.error(
                            name,
                            "row " + row,
                            "its columns take no bytes, so the rows cannot be told apart");
                }
            }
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

    private boolean flag() throws IOException {
        long flag = stream.word(1);
        if (flag > 1) {
            throw error("expected a flag of 0 or 1, but found " + flag);
        }
        return flag == 1;
    }

    private void read(VectorBuilder out) throws IOException {
        DataType type = out.type();
        if (type.nullable() && flag()) {
            out.appendNull();
            return;
        }
        switch (type.isProvided() ? Lane.BYTES : type.lane()) {
            case LONG -> out.appendLong(readLong(type));
            case DOUBLE ->
                    out.appendDouble(
                            type.kind() == Kind.FLOAT32
                                    ? Float.intBitsToFloat((int) stream.word(4))
                                    : Double.longBitsToDouble(stream.word(8)));
            case WIDE -> readWide(type, stream.word(8), stream.word(8), out);
            case BYTES -> readBytes(type, out);
            case LIST -> {
                long count = stream.count();
                if (count > MAX_ELEMENTS) {
                    throw error(
                            "the array has more than the limit of " + MAX_ELEMENTS + " elements");
                }
                if (count > 0 && type.element().equals(DataType.NOTHING)) {
                    throw error("an Array(Nothing) has elements");
                }
                for (long i = 0; i < count; i++) {
                    read(out.child(0));
                }
                checkRowLength(0);
                out.endRow();
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    read(out.child(i));
                }
                out.endRow();
            }
        }
    }

    private long readLong(DataType type) throws IOException {
        int spare = 64 - 8 * RowBinaryTypes.width(type);
        long word = stream.word(RowBinaryTypes.width(type));
        if (type.isInteger() && type.kind() != Kind.BOOL) {
            return type.isSignedInteger() ? word << spare >> spare : word;
        }
        long value = type.minValue() < 0 || type.isEnum() ? word << spare >> spare : word;
        if (value < type.minValue()
                || value > type.maxValue()
                || (type.isEnum() && !hasLabel(type, value))) {
            throw error(value + " is no value of " + type.bare());
        }
        return value;
    }

    private static boolean hasLabel(DataType type, long value) {
        for (int i = 0; i < type.labels().size(); i++) {
            if (type.labels().get(i).value() == value) {
                return true;
            }
        }
        return false;
    }

    private void readWide(DataType type, long first, long second, VectorBuilder out) {
        if (type.kind() == Kind.IPV6) {
            out.appendWide(Long.reverseBytes(first), Long.reverseBytes(second));
        } else if (!type.isDecimal()) {
            out.appendWide(first, second);
        } else if (Int128.hasAtMostDigits(second, first, type.precision())) {
            out.appendWide(second, first);
        } else {
            throw error("the value has more digits than " + type.bare() + " holds");
        }
    }

    private void readBytes(DataType type, VectorBuilder out) throws IOException {
        if (type.base() instanceof BigNumberType big) {
            int start = stream.take(big.width());
            byte[] value = Arrays.copyOfRange(stream.buffer(), start, start + big.width());
            if (!big.fromLittleEndian(value, 0)) {
                throw error("the value has more digits than " + type.bare() + " holds");
            }
            out.appendBytes(value, 0, value.length);
            return;
        }
        long length = type.kind() == Kind.FIXED_STRING ? type.fixedLength() : stream.count();
        checkRowLength(length);
        int from = stream.take((int) length);
        int to = from + (int) length;
        if (type.kind() == Kind.STRING && !type.isProvided()) {
            out.appendBytes(stream.buffer(), from, to - from);
        } else if (!checkers.computeIfAbsent(type, _ -> ValueReader.of(type, settings.zone()))
                .read(stream.buffer(), from, to, out)) {
            throw error(TextDialect.unreadable(stream.buffer(), from, to, type));
        }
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
