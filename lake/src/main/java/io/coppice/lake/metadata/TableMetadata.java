package io.coppice.lake.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.lake.folder.TableFiles;
import io.coppice.lake.folder.TableFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What one metadata file says of a table, in format version 1, 2 or 3.
public final class TableMetadata {
    private static final int NEWEST_VERSION = 3;

    private final String name;
    private final JsonNode json;
    private final TableFiles files;
    private final NavigableMap<Integer, List<IcebergField>> schemas = new TreeMap<>();
    private final Map<Integer, List<PartitionField>> specs = new HashMap<>();
    private final Map<Integer, Set<String>> mappedNames = new HashMap<>();
    private final int currentSchema;

    /// @param name what messages call the metadata file
    /// @param root where the table is now, if that is known
    TableMetadata(String name, JsonNode json, TableFolder folder, @Nullable String root)
            throws IOException {
        this.name = name;
        this.json = json;
        int version = json.required("format-version").asInt();
        if (version < 1 || version > NEWEST_VERSION) {
            throw IcebergErrors.unsupported(
                    name, "format version " + version + ", only 1 to " + NEWEST_VERSION);
        }
        files = new TableFiles(folder, root, json.required("location").asText());
        boolean listsSchemas = json.hasNonNull("schemas") && json.hasNonNull("current-schema-id");
        for (JsonNode schema :
                listsSchemas ? json.get("schemas") : List.of(json.required("schema"))) {
            schemas.put(schema.path("schema-id").asInt(), IcebergField.fieldsOf(schema, false));
        }
        currentSchema = listsSchemas ? json.get("current-schema-id").asInt() : schemas.firstKey();
        json.path("partition-specs")
                .forEach(spec ->
                        specs.put(spec.required("spec-id").asInt(), spec(spec.required("fields"))));
        if (specs.isEmpty()) {
            specs.put(0, spec(json.required("partition-spec")));
        }
        JsonNode mapping = json.path("properties").path("schema.name-mapping.default");
        if (mapping.isTextual()) {
            map(MetadataFiles.JSON.readTree(mapping.asText()));
        }
    }

    private static List<PartitionField> spec(JsonNode fields) {
        return fields.valueStream().map(PartitionField::of).toList();
    }

    private void map(JsonNode fields) {
        for (JsonNode field : fields) {
            if (field.hasNonNull("field-id")) {
                mappedNames.put(
                        field.get("field-id").asInt(),
                        field.path("names")
                                .valueStream()
                                .map(JsonNode::asText)
                                .collect(Collectors.toSet()));
            }
            map(field.path("fields"));
        }
    }

    public String name() {
        return name;
    }

    public TableFiles files() {
        return files;
    }

    /// By id, what a field is called in files that have no ids.
    public Map<Integer, Set<String>> mappedNames() {
        return mappedNames;
    }

    List<PartitionField> spec(int id) {
        return found(specs.get(id), "partition spec " + id);
    }

    /// The [IcebergField#pathTo] a field in the last schema that has it, where its type is widest.
    public IcebergField lastPathTo(int id) {
        return found(
                schemas.descendingMap().values().stream()
                        .map(schema -> IcebergField.pathTo(id, schema))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null),
                "column with the id " + id + ", by which rows were deleted");
    }

    private <T> T found(@Nullable T value, String what) {
        if (value == null) {
            throw IcebergErrors.invalid(name, "it has no " + what);
        }
        return value;
    }

    /// The current rows, with the current columns.
    public Snapshot current() {
        long id = json.path("current-snapshot-id").asLong(-1);
        return new Snapshot(
                schema(currentSchema),
                id == -1 ? MissingNode.getInstance() : found(entry(id), "snapshot " + id));
    }

    /// A snapshot, with the columns that the table had then.
    public Snapshot snapshot(long id) {
        JsonNode entry = entry(id);
        if (entry == null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    name + " has no snapshot " + id + ". It may have expired");
        }
        return new Snapshot(schema(entry.path("schema-id").asInt(currentSchema)), entry);
    }

    /// The snapshot that was current at a time. Only the log tells, since a table can be rolled
    /// back, and a snapshot may belong to a branch.
    public Snapshot snapshotAt(long milliseconds) {
        return snapshot(
                json.path("snapshot-log")
                        .valueStream()
                        .filter(entry ->
                                entry.path("timestamp-ms").asLong(Long.MAX_VALUE) <= milliseconds)
                        .reduce((_, later) -> later)
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.BAD_ARGUMENTS,
                                        name
                                                + " has no snapshot as old as "
                                                + Instant.ofEpochMilli(milliseconds)
                                                + ". iceberg_timestamp_ms counts milliseconds since 1970"))
                        .path("snapshot-id")
                        .asLong());
    }

    private List<IcebergField> schema(int id) {
        return found(schemas.get(id), "schema " + id);
    }

    private @Nullable JsonNode entry(long id) {
        return json.path("snapshots")
                .valueStream()
                .filter(entry -> entry.path("snapshot-id").asLong() == id)
                .findFirst()
                .orElse(null);
    }
}
