package io.coppice.lake.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.lake.metadata.ColumnMetrics;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.IcebergErrors;
import io.coppice.lake.metadata.Partition;
import io.coppice.lake.metadata.SingleValues;
import io.coppice.lake.metadata.TableMetadata;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the deletes that apply to a data file, by the rules of Iceberg's scan planning.
final class DeleteIndex {
    private final TableMetadata table;
    private final Map<String, List<ContentFile>> byData = new HashMap<>();
    private final Map<Partition, List<ContentFile>> byPartition = new HashMap<>();
    private final Map<Partition, Map<Set<Integer>, DeletedKeys>> keysByPartition = new HashMap<>();
    private final Map<Set<Integer>, DeletedKeys> keysOfTable = new HashMap<>();
    private final Set<Integer> keyColumns = new HashSet<>();

    DeleteIndex(TableMetadata table) {
        this.table = table;
    }

    void add(ContentFile file) {
        if (file.content() == ContentFile.Content.POSITION_DELETES) {
            String data = onlyData(file);
            (data != null
                            ? byData.computeIfAbsent(data, _ -> new ArrayList<>())
                            : byPartition.computeIfAbsent(file.partition(), _ -> new ArrayList<>()))
                    .add(file);
            return;
        }
        if (file.equalityIds().isEmpty()) {
            throw IcebergErrors.invalid(
                    file.location(), "its manifest does not say by which columns it deletes");
        }
        keyColumns.addAll(file.equalityIds());
        (file.partition().isWholeTable()
                        ? keysOfTable
                        : keysByPartition.computeIfAbsent(file.partition(), _ -> new HashMap<>()))
                .computeIfAbsent(
                        Set.copyOf(file.equalityIds()),
                        ids ->
                                new DeletedKeys(
                                        ids.stream().sorted().map(table::lastPathTo).toList()))
                .add(file);
    }

    private static @Nullable String onlyData(ContentFile file) {
        ColumnMetrics paths = file.metricsOf(ContentFile.DELETED_FILE.id());
        ByteBuffer lower = paths.lower();
        return file.referenced() != null
                ? file.referenced()
                : lower != null && lower.equals(paths.upper())
                        ? new String(SingleValues.array(lower), UTF_8)
                        : null;
    }

    /// The ids of all columns by which rows are deleted.
    Set<Integer> keyColumns() {
        return keyColumns;
    }

    /// They apply to the rows of their own commit too. A deletion vector holds all earlier ones.
    List<ContentFile> positionDeletes(ContentFile data) {
        List<ContentFile> files =
                Stream.concat(
                                byData.getOrDefault(data.location(), List.of()).stream(),
                                byPartition.getOrDefault(data.partition(), List.of()).stream())
                        .filter(file -> data.sequence() <= file.sequence())
                        .toList();
        List<ContentFile> vectors =
                files.stream()
                        .filter(file ->
                                file.blob() != null && data.location().equals(file.referenced()))
                        .toList();
        if (files.stream().anyMatch(file -> file.blob() != null && file.referenced() == null)) {
            throw IcebergErrors.invalid(table.name(), "a deletion vector names no data file");
        }
        return vectors.isEmpty() ? files : vectors;
    }

    List<DeletedKeys> equalityDeletes(ContentFile data) {
        return Stream.concat(
                        keysOfTable.values().stream(),
                        keysByPartition.getOrDefault(data.partition(), Map.of()).values().stream())
                .filter(keys -> keys.register(data))
                .toList();
    }
}
