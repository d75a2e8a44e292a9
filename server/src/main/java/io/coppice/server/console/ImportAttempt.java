package io.coppice.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.file.Notices;
import io.coppice.engine.load.FileImport;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.InputContexts;
import io.coppice.engine.spi.PeerService;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// One reading of an upload, under the choices in a request's parameters: `into` (the database),
/// `table`, `format`, `name.N` and `type.N` for the column at place N, and settings of formats.
final class ImportAttempt implements Client {
    private static final int PREVIEW_ROWS = 20;
    private static final int NOTICE_CHARACTERS = 4000;
    private static final Set<String> NOT_CHOSEN =
            Set.of("input_format_record_errors_file_path", "input_format_allow_errors_num");

    private final EngineSession session;
    private final Upload upload;
    private final PeerService.Call call;
    private final Map<String, String> choices;
    private final Notices notices = new Notices(NOTICE_CHARACTERS);
    private final ByteArrayOutputStream preview = new ByteArrayOutputStream();

    ImportAttempt(
            EngineSession session,
            Upload upload,
            PeerService.Call call,
            Map<String, String> choices) {
        this.session = session;
        this.upload = upload;
        this.call = call;
        this.choices = choices;
    }

    /// @param badRows how many may be left out
    void configure(int badRows) {
        Map<String, String> settings = new HashMap<>(FileImport.SETTINGS);
        choices.forEach((name, value) -> {
            if (name.matches("(input_format|format_csv)_\\w+") && !NOT_CHOSEN.contains(name)) {
                settings.put(name, value);
            }
        });
        settings.put("input_format_allow_errors_num", Integer.toString(badRows));
        settings.put("dialect", "clickhouse");
        session.set(settings);
        session.use(choices.getOrDefault("into", session.database()));
    }

    /// @param found is told whether the table `exists`, and for a new one the file's `columns` and
    ///   the `eventTime` key
    FileImport.Load plan(Map<String, Object> found) {
        String table = choices.getOrDefault("table", "");
        if (table.isBlank()) {
            throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, "Give the table a name");
        }
        String format = choices.getOrDefault("format", "auto");
        FileImport load =
                new FileImport(session, List.of(upload.name()), format, table, this::started);
        List<Field> existing = load.existingColumns();
        found.put("exists", !existing.isEmpty());
        if (!existing.isEmpty()) {
            return load.filling(
                    existing,
                    session.settings().formats().skipUnknownFields(),
                    "Parquet"
                            .equalsIgnoreCase(
                                    format.equals("auto")
                                            ? InputFormat.suggested(upload.name())
                                            : format));
        }
        List<Field> columns = load.fileColumns();
        found.put(
                "columns",
                columns.stream()
                        .map(column ->
                                Map.of(
                                        "name", column.name(),
                                        "type", column.type().bare().toString()))
                        .toList());
        FileImport.Load creation = load.creation(columns, wanted(columns), null);
        found.put("eventTime", creation.eventTime());
        return creation;
    }

    private List<Field> wanted(List<Field> columns) {
        List<Field> wanted = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (int i = 0; i < columns.size(); i++) {
            Field column = columns.get(i);
            String name = choices.getOrDefault("name." + i, column.name());
            if (name.isEmpty() || !names.add(name)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "Column " + (i + 1) + " needs a name that no other column has");
            }
            String chosen = choices.get("type." + i);
            wanted.add(new Field(name, chosen == null ? column.type() : typeOf(name, chosen)));
        }
        return wanted;
    }

    /// It takes NULL, or an empty cell would become a zero that the file does not have.
    private static DataType typeOf(String column, String chosen) {
        try {
            DataType type = InputContexts.type(chosen);
            return type.withNullable(!type.isState());
        } catch (CoppiceException unknown) {
            throw new CoppiceException(
                    unknown.code(), "The type of " + column + ": " + unknown.getMessage(), unknown);
        }
    }

    Outcome execute(String sql) {
        return session.execute(FileImport.request(sql), this);
    }

    /// The first rows that a query gave, as TabSeparatedWithNamesAndTypes.
    String preview() {
        return preview.toString(UTF_8);
    }

    List<String> notices() {
        return notices.take();
    }

    @Override
    public void started(QueryContext query) {
        upload.readBy(query);
        call.cancelOnLeaving(query);
    }

    @Override
    public void notice(String text) {
        notices.add(text);
    }

    @Override
    public InputStream data() {
        return InputStream.nullInputStream();
    }

    @Override
    public ResultWriter result(List<Field> fields, FormatSettings settings) {
        ResultWriter shown =
                OutputFormat.named("TabSeparatedWithNamesAndTypes").open(fields, preview, settings);
        BatchBuilder first =
                new BatchBuilder(fields.stream().map(Field::type).toList(), PREVIEW_ROWS);
        return new ResultWriter() {
            @Override
            public void write(Batch batch) {
                if (first.rows() < PREVIEW_ROWS) {
                    BatchBuilder flat =
                            new BatchBuilder(fields.stream().map(Field::type).toList(), 0);
                    flat.append(batch, Scratch.HEAP);
                    int count = Math.min(flat.rows(), PREVIEW_ROWS - first.rows());
                    first.appendFlat(flat.build(), 0, count);
                }
            }

            @Override
            public void finish(Duration elapsed, long rowsRead, long bytesRead) {
                shown.write(first.build());
                shown.finish(elapsed, rowsRead, bytesRead);
            }
        };
    }
}
