package io.coppice.cli.script;

import com.github.luben.zstd.ZstdOutputStream;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.Format;
import io.coppice.formats.Formats;
import io.coppice.formats.output.OutputFormat;
import io.coppice.io.AtomicOutput;
import io.coppice.io.LocalFile;
import io.coppice.io.WritableLocation;
import io.coppice.sql.parse.ClientScript;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;

/// The file of an `INTO OUTFILE`. The result shows there only when it is whole.
final class OutFile implements AutoCloseable {
    private final ClientScript.FileClause clause;
    private final AtomicOutput output;
    private final OutputStream stream;

    OutFile(ClientScript.FileClause clause) throws IOException {
        this.clause = clause;
        Path target = Path.of(clause.path());
        if (Files.exists(target) && (clause.mode().isEmpty() || !Files.isRegularFile(target))) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    clause.path()
                            + (Files.isRegularFile(target)
                                    ? " exists. Add TRUNCATE to replace it, or APPEND"
                                    : " is not a plain file"));
        }
        String compression =
                clause.compression().isEmpty()
                        ? extensions().getLast()
                        : clause.compression().toLowerCase(Locale.ROOT);
        boolean gzip = List.of("gz", "gzip").contains(compression);
        boolean zstd = List.of("zst", "zstd").contains(compression);
        if (!gzip
                && !zstd
                && (clause.compression().isEmpty()
                        ? List.of("xz", "bz2", "br", "lz4", "zip").contains(compression)
                        : !compression.equals("none"))) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "INTO OUTFILE compresses with gzip or zstd, not " + compression);
        }
        output =
                new LocalFile(target)
                        .create(
                                switch (clause.mode()) {
                                    case "" -> WritableLocation.IfExists.FAIL;
                                    case "APPEND" -> WritableLocation.IfExists.APPEND;
                                    default -> WritableLocation.IfExists.REPLACE;
                                });
        OutputStream file = output.stream();
        stream =
                new BufferedOutputStream(
                        gzip
                                ? new GZIPOutputStream(file)
                                : zstd ? new ZstdOutputStream(file) : file);
    }

    private List<String> extensions() {
        return List.of(
                String.valueOf(Path.of(clause.path()).getFileName())
                        .toLowerCase(Locale.ROOT)
                        .split("\\.", -1));
    }

    /// The format that the file's name suggests.
    OutputFormat format() {
        return extensions().reversed().stream()
                .limit(extensions().size() - 1L)
                .flatMap(ending -> Formats.ofEnding(ending, Format.Trait.WRITTEN).stream())
                .findFirst()
                .map(OutputFormat::new)
                .orElse(OutputFormat.TAB_SEPARATED);
    }

    OutputStream stream() {
        return stream;
    }

    void finish() throws IOException {
        stream.close();
        output.commit();
    }

    @Override
    public void close() throws IOException {
        try (output) {
            stream.close();
        }
    }
}
