package io.coppice.engine.source;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.engine.catalog.TextIndexes;
import io.coppice.engine.schedule.ReadLimits;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/// `force_primary_key` and its like, which refuse a scan that no key narrows.
final class ForcedKeys {
    private ForcedKeys() {}

    static void check(ScanRequest scan, ReadLimits limits) {
        TableSchema schema = scan.table().schema();
        if (limits.forcesSortKey() && !schema.orderBy().isEmpty()) {
            require(scan, schema.sortExpressions(), "its sort key", "force_primary_key");
        }
        if (limits.forcesPartitionKey() && !schema.partitionBy().isEmpty()) {
            require(scan, schema.partitionBy(), "its partition key", "force_index_by_date");
        }
        for (String name : limits.forcedIndexes()) {
            require(
                    scan,
                    Stream.concat(
                                    schema.indexes().stream()
                                            .filter(index -> index.name().equals(name))
                                            .map(SkipIndex::expression),
                                    TextIndexes.besideParts(scan.table().definition(), name::equals)
                                            .stream()
                                            .map(PartIndex::expression))
                            .toList(),
                    "the index " + name,
                    "force_data_skipping_indices");
        }
    }

    private static void require(
            ScanRequest scan, List<Expression> key, String what, String setting) {
        if (scan.filters().stream()
                .noneMatch(condition ->
                        key.stream()
                                .anyMatch(part ->
                                        !Collections.disjoint(
                                                part.columns(), condition.columns())))) {
            throw new CoppiceException(
                    ErrorCode.INDEX_NOT_USED,
                    "The query reads "
                            + scan.table().definition().qualifiedName()
                            + " without a condition on "
                            + what
                            + ", which "
                            + setting
                            + " asks for");
        }
    }
}
