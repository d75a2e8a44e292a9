package io.coppice.cli;

import com.github.luben.zstd.ZstdInputStream;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.input.Compression;
import io.coppice.sql.parse.ClientScript;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/// The file of a `FROM INFILE`.
final class InFile {
    private InFile() {}

    /// Text tells its reader by itself whether it is packed. Binary rows cannot, so the clause or
    /// the name does.
    static InputStream open(ClientScript.FileClause clause) throws IOException {
        String name = clause.path();
        InputStream file = new BufferedInputStream(Files.newInputStream(Path.of(name)));
        try {
            InputStream plain =
                    switch (clause.compression().toLowerCase(Locale.ROOT)) {
                        case "gz", "gzip" -> new GZIPInputStream(file);
                        case "zst", "zstd" -> new ZstdInputStream(file);
                        case "none" -> file;
                        case "", "auto" ->
                                Compression.withoutExtension(name).equals(name)
                                        ? file
                                        : Compression.unpacked(
                                                file,
                                                name,
                                                FormatSettings.of(
                                                        ZoneOffset.UTC,
                                                        Map.of(
                                                                "input_format_max_compression_ratio",
                                                                "0")));
                        default ->
                                throw new CoppiceException(
                                        ErrorCode.NOT_IMPLEMENTED,
                                        "FROM INFILE unpacks gzip or zstd, not "
                                                + clause.compression());
                    };
            return new FilterInputStream(plain) {
                @Override
                public void close() throws IOException {
                    try (file) {
                        super.close();
                    }
                }
            };
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }
}
