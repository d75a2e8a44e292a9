package io.coppice.formats.input;

import io.coppice.core.bounds.Zone;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.packing.Compression;
import io.coppice.formats.text.Syntax;
import io.coppice.io.ReadErrors;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// Opens the reader of each format.
public final class Inputs {
    private Inputs() {}

    /// What a file's own header or footer tells.
    ///
    /// @param rows -1 if that is not among it
    /// @param allNull the fields that have no value in this file, whatever their type is
    /// @param farTimes the fields that have times before 1678 or after 2261 in nanoseconds' place
    public record Description(
            List<Field> fields, long rows, Set<String> allNull, Set<String> farTimes) {
        Description(List<Field> fields) {
            this(fields, -1, Set.of(), Set.of());
        }
    }

    /// Starts to read a stream.
    ///
    /// @param name what errors call the input
    /// @param wanted the indexes of the fields to read
    public static Input open(
            InputStream stream,
            String name,
            InputLayout layout,
            List<Integer> wanted,
            InputContext context) {
        ColumnMatcher matcher = ColumnMatcher.of(layout, wanted, context.settings());
        try {
            return switch (layout.format().syntax()) {
                case NATIVE -> new NativeInput(stream, name, matcher, context);
                case ARROW, AVRO ->
                        new TypedInput(stream, name, layout.format().syntax(), matcher, context);
                case PARQUET -> ParquetInput.spooled(stream, name, matcher, context);
                case ROW_BINARY, ROW_BINARY_WITH_DEFAULTS ->
                        new RowBinaryInput(stream, name, layout.format(), matcher, context);
                default -> TextInput.open(stream, name, layout, matcher, context);
            };
        } catch (IOException failure) {
            throw ChunkReader.unreadable(name, failure);
        }
    }

    /// Starts to read a file. Its pieces can still be read after the input is closed.
    ///
    /// @param mayMatch whether a part of the file is worth reading. The zone's ids are places in
    ///   `wanted`.
    public static Input open(
            StoredFile file,
            InputLayout layout,
            List<Integer> wanted,
            InputContext context,
            Predicate<Zone> mayMatch) {
        String name = file.name();
        try {
            if (layout.format().syntax() == Syntax.PARQUET) {
                return new ParquetInput(
                        file.seekable(),
                        name,
                        ColumnMatcher.of(layout, wanted, context.settings()),
                        context,
                        mayMatch);
            }
            InputStream stream = file.open(context.settings());
            try {
                return closing(
                        open(
                                plain(stream, name, layout.format(), context),
                                name,
                                layout,
                                wanted,
                                context),
                        stream);
            } catch (IOException | RuntimeException failure) {
                stream.close();
                throw failure;
            }
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
    }

    /// Text shows by its first bytes whether it is packed. Binary rows may start with any bytes, so
    /// there the name must say so.
    private static InputStream plain(
            InputStream stream, String name, InputFormat format, InputContext context)
            throws IOException {
        return format.isText() || Compression.withoutExtension(name).equals(name)
                ? stream
                : Compression.unpacked(stream, name, context.settings());
    }

    /// What a file states or its format fixes, or `null` if its columns are for [Inference] to
    /// find.
    public static @Nullable Description stated(
            StoredFile file, InputFormat format, InputContext context) {
        if (format.wholeObjects()) {
            return new Description(
                    List.of(
                            new Field(
                                    "json",
                                    format.strings() ? DataType.STRING : DataType.DOCUMENT)));
        }
        String name = file.name();
        try {
            switch (format.syntax()) {
                case LINE -> {
                    return new Description(List.of(new Field("line", DataType.STRING)));
                }
                case PARQUET -> {
                    return ParquetInput.describe(file.seekable(), name, context);
                }
                case NATIVE, ARROW, AVRO -> {
                    try (InputStream stream = file.open(context.settings())) {
                        InputStream data = plain(stream, name, format, context);
                        return new Description(
                                format.syntax() == Syntax.NATIVE
                                        ? NativeInput.describe(data, name, context)
                                        : TypedInput.describe(
                                                data, name, format.syntax(), context));
                    }
                }
                case ROW_BINARY, ROW_BINARY_WITH_DEFAULTS, VALUES -> {
                    if (format.headerRows() < 2) {
                        throw new CoppiceException(
                                ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                                name
                                        + " has no names and types to infer. Give it a structure as the third argument, such as 'id UInt32, name String'");
                    }
                    try (InputStream stream = file.open(context.settings())) {
                        return new Description(
                                RowBinaryInput.header(
                                        new BinaryStream(plain(stream, name, format, context)),
                                        name,
                                        null,
                                        context));
                    }
                }
                default -> {
                    return null;
                }
            }
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
    }

    /// The same input, which frees a resource when it is closed.
    static Input closing(Input input, Closeable resource) {
        return new Input() {
            @Override
            public @Nullable Piece next() {
                return input.next();
            }

            @Override
            public void close() {
                try (resource) {
                    input.close();
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
        };
    }
}
