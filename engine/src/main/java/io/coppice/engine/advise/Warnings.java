package io.coppice.engine.advise;

import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Faults of a layout that show without any query.
final class Warnings {
    /// No key can do much for a smaller table.
    private static final int FEWEST_GRANULES = 4;

    /// Statistics keep no more of a string.
    private static final int LONGEST_BOUND = 1024;

    private static final double DEEP_OVERLAP = 3;
    private static final int MANY_PARTITIONS = 24;
    private static final int GRANULES_OF_SMALL_PARTITION = 4;

    private Warnings() {}

    static List<String> of(TableVersion table, @Nullable Sample sample) {
        List<String> warnings = new ArrayList<>();
        if (sample != null
                && table.liveRows() >= (long) FEWEST_GRANULES * table.schema().granularity()) {
            table.schema()
                    .orderBy()
                    .forEach(key -> idleKey(key.expression(), sample).ifPresent(warnings::add));
            unorderedTime(table).ifPresent(warnings::add);
        }
        finePartitions(table).ifPresent(warnings::add);
        return warnings;
    }

    private static Optional<String> idleKey(Expression key, Sample sample) {
        RankedValues values = sample.ranked(key);
        String subject = "The key " + PlanPrinter.text(key);
        if (values.distinct() == 1) {
            String cause =
                    key.columns().stream()
                            .filter(column ->
                                    !column.equals(key)
                                            && column.type().kind() == Kind.STRING
                                            && sample.ranked(column).distinct() > 1
                                            && commonPrefix(sample.ranked(column)) > 0)
                            .findFirst()
                            .map(column ->
                                    " The values of "
                                            + column.name()
                                            + " have a common prefix of "
                                            + commonPrefix(sample.ranked(column))
                                            + " bytes. Use the whole column, or what follows the prefix.")
                            .orElse("");
            return Optional.of(
                    subject
                            + " does nothing: it has one value in all "
                            + (sample.isWhole() ? "" : "sampled ")
                            + "rows."
                            + cause);
        }
        int prefix = commonPrefix(values);
        return prefix < LONGEST_BOUND
                ? Optional.empty()
                : Optional.of(
                        subject
                                + " does nothing for ranges: its values have a common prefix of "
                                + prefix
                                + " bytes, and statistics keep "
                                + LONGEST_BOUND
                                + ". Use what follows the prefix, in the key and in filters.");
    }

    private static int commonPrefix(RankedValues values) {
        if (!(Vectors.withoutNulls(values.values(), Scratch.HEAP) instanceof BytesVector strings)
                || strings.size() == 0) {
            return 0;
        }
        int[] offsets = strings.offsets();
        int common = strings.length(0);
        for (int i = 1; i < strings.size() && common > 0; i++) {
            int differs =
                    Arrays.mismatch(
                            strings.bytes(),
                            offsets[0],
                            offsets[0] + common,
                            strings.bytes(),
                            offsets[i],
                            offsets[i + 1]);
            common = differs < 0 ? common : differs;
        }
        return common;
    }

    /// Where times arrive in order, each part has a stretch of its own, and the parts' spans add up
    /// to about the partition's.
    private static Optional<String> unorderedTime(TableVersion table) {
        TableSchema schema = table.schema();
        List<Column> key =
                TableProperties.eventTimeColumns(
                        Declarations.syntax(table.definition()), schema.columns());
        if (key.isEmpty()
                || schema.curve() != null
                || !schema.orderBy().getFirst().expression().equals(key.getFirst())) {
            return Optional.empty();
        }
        double ofParts = 0;
        double ofPartitions = 0;
        for (List<Part> partition : table.partitions()) {
            double least = Double.POSITIVE_INFINITY;
            double greatest = Double.NEGATIVE_INFINITY;
            for (Part part : partition) {
                if (part.statistics(key.getFirst().id(), schema).bounds(0).range()
                        instanceof Range.Longs(long min, long max)) {
                    ofParts += (double) max - (double) min;
                    least = Math.min(least, (double) min);
                    greatest = Math.max(greatest, (double) max);
                }
            }
            ofPartitions += Math.max(0, greatest - least);
        }
        return ofPartitions == 0 || ofParts < DEEP_OVERLAP * ofPartitions
                ? Optional.empty()
                : Optional.of(
                        String.format(
                                Locale.ROOT,
                                "The event time %s arrives unordered: a moment lies in %.1f parts on average, so it skips few parts until merges have rewritten them. Insert in its order, or use a time that rises as rows arrive.",
                                key.getFirst().name(),
                                ofParts / ofPartitions));
    }

    private static Optional<String> finePartitions(TableVersion table) {
        long[] sizes =
                table.partitions().stream()
                        .mapToLong(parts -> parts.stream().mapToLong(Part::liveRows).sum())
                        .sorted()
                        .toArray();
        return sizes.length < MANY_PARTITIONS
                        || sizes[sizes.length / 2]
                                >= (long) GRANULES_OF_SMALL_PARTITION * table.schema().granularity()
                ? Optional.empty()
                : Optional.of(
                        String.format(
                                Locale.ROOT,
                                "The partitions are too fine: there are %,d, and half of them have at most %,d rows. Parts of different partitions never merge, and a sort key skips as well. Copy the rows to a table with a coarser PARTITION BY, or none.",
                                sizes.length,
                                sizes[sizes.length / 2]));
    }
}
