package io.coppice.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;

/// Reads any bytes as a file, with inferred types and with given ones. The first byte chooses the
/// format, and most choose CSV.
public final class FileTarget {
    static final List<String> FORMATS =
            List.of(
                    "CSV",
                    "CSV",
                    "CSV",
                    "CSVWithNames",
                    "TSV",
                    "JSONEachRow",
                    "RowBinaryWithNamesAndTypes",
                    "Native",
                    "ArrowStream",
                    "Avro",
                    "Parquet");
    private static final String STRUCTURE =
            "n UInt64, s String, f Nullable(Float64), d Date, ts DateTime64(3), m Decimal(9, 2), a Array(UInt64)";

    private FileTarget() {}

    /// Starts the engine before any input is timed.
    public static void fuzzerInitialize() {
        Subject.expectAnswer("SELECT 1".getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length > 0) {
            Files.write(
                    Subject.DIRECTORY.resolve("input"), Arrays.copyOfRange(input, 1, input.length));
            String call =
                    "SELECT * FROM file('input', '"
                            + FORMATS.get(Math.floorMod(input[0], FORMATS.size()))
                            + "'";
            Subject.expectAnswer((call + ")").getBytes(UTF_8));
            Subject.expectAnswer((call + ", '" + STRUCTURE + "')").getBytes(UTF_8));
        }
    }
}
