package io.coppice.capture.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.state.Secrets;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.spi.BackupParticipant;
import io.coppice.engine.spi.DictionarySource;
import io.coppice.engine.spi.HandlerContext;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Reads the dictionaries with `SOURCE(POSTGRESQL(...))`.
///
/// A password lies in `dictionary-secrets/`, in a file whose name the definition has as its option
/// SECRET. So it is in no log or SHOW CREATE, and in a backup only on request.
final class PostgresDictionaries implements DictionarySource, BackupParticipant {
    static final String NAME = "POSTGRESQL";
    private static final String SECRET = "SECRET";
    private static final String SECRET_NAME = "[0-9a-f-]+";
    private static final String SAVED_PASSWORD = "backup/dictionary-password/";
    private static final List<String> OPTIONS =
            List.of(
                    "HOST",
                    "PORT",
                    "USER",
                    "PASSWORD",
                    "DB",
                    "SCHEMA",
                    "TABLE",
                    "WHERE",
                    "QUERY",
                    "SSLMODE",
                    SECRET);

    private final Store store;
    private final Secrets secrets;

    PostgresDictionaries(Store store) {
        this.store = store;
        secrets = new Secrets(store.directory().resolve("dictionary-secrets"));
    }

    @Override
    public SequencedMap<String, String> kept(SequencedMap<String, String> options) {
        if (!OPTIONS.containsAll(options.keySet())
                || !options.keySet().containsAll(List.of("HOST", "USER", "DB"))
                || options.containsKey("TABLE") == options.containsKey("QUERY")
                || !options.getOrDefault(SECRET, "0").matches(SECRET_NAME)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A POSTGRESQL source needs HOST, USER, DB, and TABLE or QUERY. It also takes PORT, PASSWORD, SCHEMA, WHERE and SSLMODE");
        }
        SourceUrl _ = url(options);
        SequencedMap<String, String> kept = new LinkedHashMap<>(options);
        String password = kept.remove("PASSWORD");
        if (password != null) {
            String name = UUID.randomUUID().toString();
            secrets.write(name, new Secrets.Entry(password, ""));
            kept.put(SECRET, name);
        }
        return kept;
    }

    private static SourceUrl url(Map<String, String> options) {
        SourceUrl url =
                SourceUrl.parse(
                        SourceUrl.text(
                                options.get("HOST") + ":" + options.getOrDefault("PORT", "5432"),
                                requireNonNull(options.get("DB")),
                                requireNonNull(options.get("USER")),
                                null));
        String mode = options.get("SSLMODE");
        return new SourceUrl(
                url.host(),
                url.port(),
                url.database(),
                url.user(),
                null,
                mode == null ? Map.of() : Map.of("sslmode", mode));
    }

    @Override
    public Batch read(Map<String, String> options, List<Field> columns, PlanningContext context) {
        String password =
                Optional.ofNullable(options.get(SECRET))
                        .flatMap(secrets::read)
                        .map(Secrets.Entry::password)
                        .orElse(null);
        String rows =
                options.containsKey("QUERY")
                        ? "(" + options.get("QUERY") + "\n) AS source"
                        : Stream.of(options.get("SCHEMA"), options.get("TABLE"))
                                .filter(Objects::nonNull)
                                .map(name -> SourceConnection.quote(requireNonNull(name)))
                                .collect(Collectors.joining("."));
        String query =
                columns.stream()
                                .map(column ->
                                        "'=' || "
                                                + SourceConnection.quote(column.name())
                                                + "::text")
                                .collect(Collectors.joining(", ", "SELECT ", " FROM "))
                        + rows
                        + (options.containsKey("WHERE") ? " WHERE " + options.get("WHERE") : "");
        try (SourceConnection source =
                SourceConnection.forReading(url(options).withPassword(password))) {
            List<List<String>> found = source.rows(query);
            List<Vector> values = new ArrayList<>();
            for (Field column : columns) {
                VectorBuilder texts =
                        new VectorBuilder(DataType.STRING.withNullable(true), found.size());
                for (List<String> row : found) {
                    append(row.get(values.size()), column.type(), texts);
                }
                values.add(texts.build());
                context.query().checkAlive();
            }
            return new Batch(values, found.size());
        }
    }

    /// Each value comes behind one more character, since NULL comes as an empty string.
    private static void append(String marked, DataType type, VectorBuilder out) {
        if (marked.isEmpty()) {
            out.appendNull();
            return;
        }
        String text = marked.substring(1);
        out.appendString(
                !type.isInteger()
                        ? text
                        : text.equals("true") ? "1" : text.equals("false") ? "0" : text);
    }

    private static Set<String> secretsOf(List<TableVersion> tables) {
        return tables.stream()
                .flatMap(table -> Stream.ofNullable(Declarations.dictionary(table.definition())))
                .map(dictionary -> dictionary.options().getOrDefault(SECRET, ""))
                .filter(name -> name.matches(SECRET_NAME))
                .collect(Collectors.toSet());
    }

    @Override
    public Map<String, String> save(Snapshot snapshot, String database, boolean withSecrets) {
        Map<String, String> saved = new HashMap<>();
        if (withSecrets) {
            for (String name : secretsOf(snapshot.tables(database))) {
                secrets.read(name)
                        .map(Secrets.Entry::password)
                        .ifPresent(password -> saved.put(SAVED_PASSWORD + name, password));
            }
        }
        return saved;
    }

    @Override
    public void restore(
            Snapshot saved,
            String from,
            String to,
            Map<Long, Long> tableIds,
            HandlerContext context) {
        for (String name : secretsOf(saved.tables(from))) {
            String password = saved.state().get(SAVED_PASSWORD + name);
            if (password != null) {
                secrets.write(name, new Secrets.Entry(password, ""));
            }
        }
    }

    /// Deletes the passwords of dictionaries that are gone. No statement may be running.
    void tidy() {
        if (!Files.isDirectory(secrets.folder())) {
            return;
        }
        Set<String> used = secretsOf(store.peek().tables());
        try (Stream<Path> files = Files.list(secrets.folder())) {
            files.map(file -> file.getFileName().toString())
                    .filter(name -> !used.contains(name))
                    .forEach(secrets::delete);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
