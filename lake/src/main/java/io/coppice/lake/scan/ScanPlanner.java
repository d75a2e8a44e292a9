package io.coppice.lake.scan;

import io.coppice.engine.schedule.QueryContext;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.Manifest;
import io.coppice.lake.metadata.Manifests;
import io.coppice.lake.metadata.Snapshot;
import io.coppice.lake.metadata.TableMetadata;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/// Finds the data files of a snapshot that may hold wanted rows, with the deletes that apply to
/// each.
final class ScanPlanner {
    /// How many manifests or footers are fetched at a time.
    static final int FETCHES = 8;

    /// About what a task takes, with its path and metrics.
    private static final int TASK_BYTES = 1024;

    record Task(ContentFile file, List<ContentFile> positions, List<DeletedKeys> keys) {}

    private ScanPlanner() {}

    /// The tasks, the oldest files first.
    static List<Task> plan(
            TableMetadata table,
            Snapshot snapshot,
            Pruner pruner,
            DeleteFiles memory,
            QueryContext context) {
        Manifests reader = new Manifests(table);
        // Deletes stay within their partition, so the summaries that rule out rows rule out their
        // deletes.
        List<Manifest> manifests =
                reader.of(snapshot).stream()
                        .filter(manifest ->
                                !context.options().skipping()
                                        || (manifest.liveFiles() != 0
                                                && pruner.mayMatch(
                                                        reader.summarised(manifest), manifest)))
                        .toList();
        DeleteIndex deletes = new DeleteIndex(table);
        files(reader, manifests.stream().filter(Manifest::ofDeletes), Set.of(), context)
                .forEachOrdered(file -> {
                    memory.reserve(TASK_BYTES);
                    deletes.add(file);
                });
        Set<Integer> measured = new HashSet<>(pruner.measured());
        if (context.options().skipping()) {
            measured.addAll(deletes.keyColumns());
        }
        return files(
                        reader,
                        manifests.stream().filter(manifest -> !manifest.ofDeletes()),
                        measured,
                        context)
                .filter(pruner::mayMatch)
                .map(file -> {
                    context.checkAlive();
                    memory.reserve(TASK_BYTES);
                    return new Task(
                            file, deletes.positionDeletes(file), deletes.equalityDeletes(file));
                })
                .sorted(Comparator.comparingLong(task -> task.file.sequence()))
                .toList();
    }

    private static Stream<ContentFile> files(
            Manifests reader,
            Stream<Manifest> manifests,
            Set<Integer> measured,
            QueryContext context) {
        return manifests
                .gather(
                        Gatherers.mapConcurrent(
                                FETCHES,
                                manifest -> {
                                    context.checkAlive();
                                    return reader.files(manifest, measured);
                                }))
                .flatMap(List::stream);
    }
}
