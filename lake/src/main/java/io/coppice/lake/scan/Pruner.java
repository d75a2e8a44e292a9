package io.coppice.lake.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.IcebergField;
import io.coppice.lake.metadata.Manifest;
import io.coppice.lake.metadata.PartitionField;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/// Asks the evaluator whether a zone may hold a row that passes a scan's filters, for one thread at
/// a time.
final class Pruner {
    private final List<IcebergField> fields;
    private final Map<Integer, Integer> places = new HashMap<>();
    private final List<BoundsEvaluator> filters;
    private final Set<Integer> measured = new HashSet<>();

    /// @param fields what each of the columns is in the table
    Pruner(List<Column> columns, List<IcebergField> fields, List<Expression> filters) {
        this.fields = fields;
        columns.forEach(column -> places.put(column.id(), columns.indexOf(column)));
        this.filters =
                filters.stream().map(filter -> new BoundsEvaluator(filter, List.of())).toList();
        filters.forEach(filter ->
                filter.columns().forEach(column -> measure(fields.get(columns.indexOf(column)))));
    }

    private void measure(IcebergField field) {
        measured.add(field.id());
        if (field.isStruct()) {
            field.children().forEach(this::measure);
        }
    }

    /// The ids of the fields that the filters ask about.
    Set<Integer> measured() {
        return measured;
    }

    /// @param bounds of the columns, by their place
    boolean mayMatch(IntFunction<Bounds> bounds) {
        Zone zone = id -> bounds.apply(requireNonNull(places.get(id)));
        return filters.stream().noneMatch(filter -> filter.verdict(zone) == Verdict.NEVER);
    }

    boolean mayMatch(List<PartitionField> spec, Manifest manifest) {
        return mayMatch(place -> MetadataBounds.inManifest(fields.get(place), spec, manifest));
    }

    boolean mayMatch(ContentFile file) {
        return mayMatch(place -> MetadataBounds.inFile(fields.get(place), file));
    }
}
