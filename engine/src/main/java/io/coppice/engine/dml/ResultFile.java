package io.coppice.engine.dml;

import com.github.luben.zstd.ZstdOutputStream;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.FileAccess;
import io.coppice.engine.statement.StatementContext;
import io.coppice.formats.Format;
import io.coppice.formats.Formats;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import io.coppice.formats.packing.Compression;
import io.coppice.io.AtomicOutput;
import io.coppice.io.LocalFile;
import io.coppice.io.WritableLocation;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.BucketObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/// The file that `INSERT INTO FUNCTION` writes, here or in a bucket. Nothing shows in it before the
/// commit.
final class ResultFile implements AutoCloseable {
    /// The formats in which two files, one after the other, make one.
    private static final Pattern APPENDABLE =
            Pattern.compile(
                    "TabSeparated(Raw)?|CSV|TSKV|JSON(Compact)?(Strings)?EachRow|RowBinary|Native");

    private final AtomicOutput output;
    private final OutputStream stream;
    private final ResultWriter writer;

    private ResultFile(
            AtomicOutput output,
            String packing,
            boolean lineIsOpen,
            OutputFormat format,
            List<Field> fields,
            StatementContext context)
            throws IOException {
        this.output = output;
        try {
            stream =
                    packing.isEmpty()
                            ? output.stream()
                            : packing.equals(".gz")
                                    ? new GZIPOutputStream(output.stream(), 1 << 16)
                                    : new ZstdOutputStream(output.stream());
            if (lineIsOpen) {
                stream.write('\n');
            }
            writer = format.open(fields, stream, context.settings().formats());
        } catch (IOException | RuntimeException failure) {
            output.close();
            throw failure;
        }
    }

    /// @param formatName without one, the file's extension tells
    static ResultFile local(
            String name, @Nullable String formatName, List<Field> fields, StatementContext context)
            throws IOException {
        String packing = packing(name);
        OutputFormat format = format(name, formatName);
        Path path = place(Path.of(name), context.files());
        boolean replaces = context.settings().isOn(KnownSettings.FILE_TRUNCATE_ON_INSERT);
        boolean appends = !replaces && Files.exists(path) && Files.size(path) > 0;
        if (appends && !APPENDABLE.matcher(format.title()).matches()) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    name
                            + " exists, and rows cannot be added to a file in "
                            + format.title()
                            + ". To replace it, set engine_file_truncate_on_insert = 1");
        }
        boolean lineIsOpen = appends && packing.isEmpty() && !format.isBinary() && !endsLine(path);
        return new ResultFile(
                new LocalFile(path)
                        .create(
                                replaces
                                        ? WritableLocation.IfExists.REPLACE
                                        : WritableLocation.IfExists.APPEND),
                packing,
                lineIsOpen,
                format,
                fields,
                context);
    }

    static ResultFile inBucket(
            Bucket bucket,
            String key,
            @Nullable String formatName,
            List<Field> fields,
            StatementContext context)
            throws IOException {
        String packing = packing(key);
        OutputFormat format = format(key, formatName);
        boolean replaces = context.settings().isOn(KnownSettings.S3_TRUNCATE_ON_INSERT);
        BucketObject object = bucket.object(key);
        if (!replaces && object.exists()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    object
                            + " exists, and no rows can be added to an object. To replace it, set s3_truncate_on_insert = 1");
        }
        return new ResultFile(
                object.create(
                        replaces
                                ? WritableLocation.IfExists.REPLACE
                                : WritableLocation.IfExists.FAIL),
                packing,
                false,
                format,
                fields,
                context);
    }

    /// The ending that tells the compression, or an empty one.
    private static String packing(String name) {
        String packing =
                name.substring(Compression.withoutExtension(name).length())
                        .toLowerCase(Locale.ROOT);
        if (name.isEmpty()
                || !packing.matches("|\\.gz|\\.zstd?")
                || name.matches("(?i).*([*?{].*|\\.zip)")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Cannot write "
                            + name
                            + ". Name one file, which is plain or ends in .gz or .zst");
        }
        return packing;
    }

    private static OutputFormat format(String name, @Nullable String formatName) {
        return OutputFormat.named(
                formatName != null ? formatName : formatOf(Compression.withoutExtension(name)));
    }

    private static String formatOf(String name) {
        String ending = name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        // As in ClickHouse, these have no header, so that rows can be added.
        if (ending.equals("csv") || ending.equals("tsv")) {
            return ending.toUpperCase(Locale.ROOT);
        }
        return Formats.ofEnding(ending, Format.Trait.WRITTEN)
                .map(Format::title)
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                "The name " + name + " tells no format. Give one as an argument"));
    }

    /// Only what exists can be checked, so a new file is checked by its folder.
    private static Path place(Path path, FileAccess files) {
        Path folder = files.resolve(Objects.requireNonNullElse(path.getParent(), Path.of("")));
        Path file = folder.resolve(String.valueOf(path.getFileName()));
        return Files.exists(file, LinkOption.NOFOLLOW_LINKS) ? files.resolve(file) : file;
    }

    private static boolean endsLine(Path path) throws IOException {
        try (InputStream bytes = Files.newInputStream(path)) {
            bytes.skipNBytes(Files.size(path) - 1);
            return bytes.read() == '\n';
        }
    }

    void write(Batch rows) {
        writer.write(rows);
    }

    void commit() throws IOException {
        writer.finish(Duration.ZERO, 0, 0);
        stream.close();
        output.commit();
    }

    @Override
    public void close() throws IOException {
        output.close();
    }
}
