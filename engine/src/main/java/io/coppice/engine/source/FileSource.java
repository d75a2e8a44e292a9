package io.coppice.engine.source;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.formats.input.Chunk;
import io.coppice.formats.input.Inference;
import io.coppice.formats.input.Input;
import io.coppice.formats.input.InputContext;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.input.Inputs;
import io.coppice.formats.input.Layout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// `file(path [, format [, structure]])`: a text file as a table.
public final class FileSource extends PlainSource {
    private static final int GUESSED_ROW_BYTES = 50;

    private final Path file;
    private final String shownName;
    private final Layout layout;
    private final InputContext settings;

    private FileSource(Path file, String shownName, Layout layout, InputContext settings) {
        super("file('" + shownName + "')", layout.fields());
        this.file = file;
        this.shownName = shownName;
        this.layout = layout;
        this.settings = settings;
    }

    /// Without a structure, this reads the whole file once to infer it.
    ///
    /// @param format its name; without one, the file's extension tells
    public static FileSource open(
            Path file,
            String shownName,
            @Nullable String format,
            @Nullable List<Field> structure,
            InputContext settings,
            QueryContext context) {
        InputFormat chosen =
                format == null || format.equalsIgnoreCase("auto")
                        ? InputFormat.ofFile(shownName)
                        : InputFormat.named(format);
        if (structure != null) {
            return new FileSource(file, shownName, Layout.given(chosen, structure), settings);
        }
        if (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file)) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                    shownName
                            + " can be read only once, so its columns cannot be inferred. Give it a structure as the third argument");
        }
        try (InputStream stream = Files.newInputStream(file)) {
            List<Field> stated = Inputs.statedFields(stream, shownName, chosen, settings);
            if (stated != null) {
                return new FileSource(file, shownName, Layout.given(chosen, stated), settings);
            }
            Inference inference = new Inference(stream, shownName, chosen, settings.settings());
            MorselReader<Chunk> reader =
                    (chunk, worker, _) -> inference.look(chunk, worker.position());
            context.run(inference::next, () -> reader, () -> (_, _) -> {});
            return new FileSource(file, shownName, inference.layout(), settings);
        } catch (IOException failure) {
            throw unreadable(shownName, failure);
        }
    }

    @Override
    public long estimatedRows() {
        return file.toFile().length() / GUESSED_ROW_BYTES + 1;
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        try (InputStream stream = Files.newInputStream(file)) {
            Input input = Inputs.open(stream, shownName, layout, wanted, settings);
            long size = Files.size(file);
            AtomicBoolean estimated = new AtomicBoolean();
            MorselReader<Input.Piece> reader =
                    (piece, worker, sink) ->
                            piece.read(
                                    worker.scratch(),
                                    (parsed, bytes) -> {
                                        Batch rows = parsed.batch();
                                        context.countRead(rows.rows(), bytes);
                                        if (rows.rows() > 0) {
                                            if (!estimated.getAndSet(true)) {
                                                context.expectRows(size * rows.rows() / bytes);
                                            }
                                            sink.accept(rows, worker);
                                        }
                                    });
            context.run(input::next, () -> reader, sinks);
        } catch (IOException failure) {
            throw unreadable(shownName, failure);
        }
    }

    private static CoppiceException unreadable(String name, IOException failure) {
        return failure instanceof NoSuchFileException
                ? new CoppiceException(
                        ErrorCode.FILE_DOESNT_EXIST,
                        "The file " + name + " does not exist",
                        failure)
                : new CoppiceException(
                        ErrorCode.CANNOT_OPEN_FILE,
                        "Cannot read the file " + name + ": " + failure.getClass().getSimpleName(),
                        failure);
    }
}
