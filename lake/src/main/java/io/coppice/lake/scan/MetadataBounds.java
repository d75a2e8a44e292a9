package io.coppice.lake.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.type.DataType;
import io.coppice.lake.metadata.ColumnMetrics;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.IcebergField;
import io.coppice.lake.metadata.Manifest;
import io.coppice.lake.metadata.Partition;
import io.coppice.lake.metadata.PartitionField;
import io.coppice.lake.metadata.SingleValues;
import java.util.List;

/// Reads what manifests say of a column as [Bounds], so that files and manifests are zones like any
/// other.
final class MetadataBounds {
    private MetadataBounds() {}

    /// A column in one file, by its metrics and its partition.
    static Bounds inFile(IcebergField column, ContentFile file) {
        return nested(
                column,
                true,
                (field, top) -> {
                    Bounds bounds = byMetrics(field.type(), file.metricsOf(field.id()), top);
                    Partition partition = file.partition();
                    for (int i = 0; i < partition.fields().size(); i++) {
                        if (partition.fields().get(i).source() == field.id()) {
                            Object value = partition.values().get(i).orElse(null);
                            bounds =
                                    both(
                                            field.type(),
                                            bounds,
                                            TransformBounds.of(
                                                    partition.fields().get(i),
                                                    field.type(),
                                                    value,
                                                    value,
                                                    value == null,
                                                    value instanceof Double number
                                                            && number.isNaN()));
                        }
                    }
                    return bounds;
                });
    }

    /// A column in all files of a manifest, by the summaries of their partitions.
    static Bounds inManifest(IcebergField column, List<PartitionField> spec, Manifest manifest) {
        return nested(
                column,
                true,
                (field, _) -> {
                    Bounds bounds = Bounds.of(Ranges.all(field.type()), field.type().nullable());
                    for (int i = 0; i < spec.size(); i++) {
                        if (spec.get(i).source() != field.id()) {
                            continue;
                        }
                        Manifest.Summary summary = manifest.summaries().get(i);
                        DataType result = spec.get(i).resultType(field.type());
                        Object lower = SingleValues.ofBound(result, summary.lower());
                        Object upper = SingleValues.ofBound(result, summary.upper());
                        // Ends may also be missing because a writer leaves them out.
                        if (lower != null && upper != null) {
                            bounds =
                                    both(
                                            field.type(),
                                            bounds,
                                            TransformBounds.of(
                                                    spec.get(i),
                                                    field.type(),
                                                    lower,
                                                    upper,
                                                    summary.hasNull(),
                                                    summary.mayHaveNaN()));
                        }
                    }
                    return bounds;
                });
    }

    private interface OfField {
        Bounds of(IcebergField field, boolean top);
    }

    /// Nothing is known inside lists and maps, whose metrics are not reliable.
    private static Bounds nested(IcebergField field, boolean top, OfField leaves) {
        Bounds bounds =
                field.isStruct()
                        ? Bounds.of(
                                new Range.Tuples(
                                        field.children().stream()
                                                .map(child -> nested(child, false, leaves))
                                                .toList()),
                                true)
                        : field.children().isEmpty()
                                ? leaves.of(field, top)
                                : Bounds.unknown(field.type());
        return fitted(field.type(), bounds);
    }

    /// The bounds with their range spelled out, and without a NULL that the type rules out.
    static Bounds fitted(DataType type, Bounds bounds) {
        boolean open =
                bounds.range() instanceof Range.Any
                        || (bounds.range() instanceof Range.None
                                && !(type.nullable() && bounds.mayBeNull()));
        return new Bounds(
                bounds.mayBeNull() && type.nullable(),
                open ? Ranges.all(type) : bounds.range(),
                bounds.values(),
                bounds.probe());
    }

    private static Bounds both(DataType type, Bounds first, Bounds second) {
        return Lattice.intersection(type, fitted(type, first), fitted(type, second));
    }

    /// @param counted whether the counts hold. Writers disagree on those of a field whose struct is
    ///   NULL.
    static Bounds byMetrics(DataType type, ColumnMetrics metrics, boolean counted) {
        Long nulls = counted ? metrics.nulls() : null;
        if (nulls != null
                && nulls > 0
                && nulls.equals(metrics.values())
                && metrics.lower() == null) {
            return Bounds.ONLY_NULL;
        }
        Long nans = metrics.nans();
        return Bounds.of(
                TransformBounds.between(
                        type,
                        SingleValues.ofBound(type, metrics.lower()),
                        SingleValues.ofBound(type, metrics.upper()),
                        nans == null || nans != 0),
                nulls == null || nulls != 0);
    }
}
