package io.coppice.engine.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.parse.Script;
import io.coppice.sql.syntax.Quoting;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Works out the one statement that makes or fills a table from files, so that all rows arrive or
/// none. It changes the session's settings to those that the statement needs.
public final class FileImport {
    /// What suits files that people have saved. The user may override it.
    public static final Map<String, String> SETTINGS =
            Map.of(
                    "input_format_ambiguous_as_text",
                    "0",
                    "input_format_assume_header",
                    "1",
                    "input_format_encoding",
                    "UTF-8",
                    "hg_experimental_enable_nullable_segment_key",
                    "1");

    /// A statement, in two pieces.
    ///
    /// @param query gives the rows, and can run by itself to try the files
    /// @param eventTime a new table's event-time key, or empty
    public record Load(String head, String query, String eventTime) {
        public String sql() {
            return head + " " + query;
        }
    }

    private final EngineSession session;
    private final String table;
    private final String fileArguments;
    private final Consumer<QueryContext> onStart;

    /// @param format a format's name, or `auto`
    /// @param onStart is given each statement that looks at the files or the table
    public FileImport(
            EngineSession session,
            List<String> files,
            String format,
            String table,
            Consumer<QueryContext> onStart) {
        this.session = session;
        this.table = table;
        this.onStart = onStart;
        fileArguments =
                files.stream()
                        .map(Quoting::string)
                        .collect(joining(", ", "[", "], " + Quoting.string(format)));
    }

    /// The last part of the path that is no pattern, without its extensions:
    /// `data/flights-3m.csv.gz` gives `flights_3m`.
    public static Optional<String> tableName(String path) {
        return Stream.of(path.split("/"))
                .map(part ->
                        part.replaceFirst("(?s)[.*?{=].*", "")
                                .replaceAll("[^\\p{L}\\p{N}]+", "_")
                                .replaceAll("^_|_$", ""))
                .filter(name -> !name.isEmpty())
                .reduce((_, last) -> last);
    }

    /// Whether these are the names that columns get for lack of a header.
    public static boolean areUnnamed(List<Field> columns) {
        return ImportColumns.areUnnamed(columns);
    }

    /// None if the table does not exist.
    public List<Field> existingColumns() {
        try {
            return columnsOf(Quoting.backticked(table));
        } catch (CoppiceException failure) {
            if (failure.code() == ErrorCode.UNKNOWN_TABLE) {
                return List.of();
            }
            throw failure;
        }
    }

    /// Reads all of the text files, to infer their columns.
    public List<Field> fileColumns() {
        return columnsOf("file(" + fileArguments + ")");
    }

    private List<Field> columnsOf(String source) {
        List<Field> columns = new ArrayList<>();
        session.execute(
                request(
                        "SELECT * FROM "
                                + source
                                + " WHERE 0 LIMIT 0 SETTINGS input_format_record_errors_file_path = ''"),
                new Client() {
                    @Override
                    public void started(QueryContext query) {
                        onStart.accept(query);
                    }

                    @Override
                    public InputStream data() {
                        return InputStream.nullInputStream();
                    }

                    @Override
                    public ResultWriter result(List<Field> fields, FormatSettings settings) {
                        columns.addAll(fields);
                        return OutputFormat.NULL.open(
                                fields, OutputStream.nullOutputStream(), settings);
                    }
                });
        return columns;
    }

    /// Makes a new table.
    ///
    /// @param found the files' columns
    /// @param wanted what each of them is called in the table, and the type that it is read as
    /// @param eventTime a column or `none`. Without it, the first column of times is the key.
    public Load creation(List<Field> found, List<Field> wanted, @Nullable String eventTime) {
        String key =
                eventTime == null
                        ? ImportColumns.eventTime(wanted)
                        : eventTime.equals("none") ? "" : eventTime;
        List<Field> read =
                IntStream.range(0, found.size())
                        .mapToObj(i -> new Field(found.get(i).name(), wanted.get(i).type()))
                        .toList();
        String structure =
                read.stream()
                        .map(column -> Quoting.backticked(column.name()) + " " + column.type())
                        .collect(joining(", "));
        // The source is named, since a new name may be another column's old one.
        String outputs =
                IntStream.range(0, found.size())
                        .mapToObj(i ->
                                "source."
                                        + Quoting.backticked(found.get(i).name())
                                        + " AS "
                                        + Quoting.backticked(wanted.get(i).name()))
                        .collect(joining(", "));
        return new Load(
                "CREATE TABLE "
                        + Quoting.backticked(table)
                        + (key.isEmpty()
                                ? ""
                                : " WITH (event_time_column = " + Quoting.string(key) + ")")
                        + " AS",
                "SELECT "
                        + (read.equals(wanted) ? "*" : outputs)
                        + " FROM file("
                        + fileArguments
                        + (read.equals(found) ? "" : ", " + Quoting.string(structure))
                        + ") AS source",
                key);
    }

    /// Adds to a table that has these columns.
    ///
    /// @param mayDrop whether a column that the table lacks is left out, or refused
    /// @param typed whether the files state their types
    public Load filling(List<Field> existing, boolean mayDrop, boolean typed) {
        // The table's types settle how a column is read, and its names whether words are a header.
        session.set(Map.of("input_format_ambiguous_as_text", "1"));
        List<Field> found = fileColumns();
        if (!ImportColumns.shareName(found, existing) && !ImportColumns.areUnnamed(found)) {
            session.set(Map.of("input_format_assume_header", "0"));
            found = fileColumns();
        }
        ImportColumns columns = ImportColumns.match(found, existing, table, mayDrop, typed);
        session.set(
                Map.of(
                        "input_format_skip_unknown_fields",
                        mayDrop ? "1" : "0",
                        "input_format_no_null_words_in",
                        columns.required()));
        return new Load(
                "INSERT INTO " + Quoting.backticked(table) + " (" + columns.targets() + ")",
                "SELECT "
                        + columns.sources()
                        + " FROM file("
                        + fileArguments
                        + ", "
                        + Quoting.string(columns.structure())
                        + ")",
                "");
    }

    public static Request request(String sql) {
        return Request.of(Script.of(sql.getBytes(UTF_8)).next());
    }
}
