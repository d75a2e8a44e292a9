package io.coppice.storage.scan;

import io.coppice.core.bounds.Verdict;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.part.PartStream;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The few-values rule for a filter over one column whose dictionary is too large to list for each
/// zone. The filter runs once on each part's dictionary, and a zone's verdict is then a comparison
/// of bitmaps.
final class DictionaryVerdicts {
    private final Column column;
    private final Evaluator evaluator;
    private final Map<PartStream, Passing> byPart = new HashMap<>();

    /// The entries for which the filter is true, and whether it is for NULL.
    private record Passing(BitSet entries, boolean nulls) {}

    DictionaryVerdicts(Expression filter, Column column) {
        this.column = column;
        this.evaluator = new Evaluator(List.of(filter), List.of(column));
    }

    /// An exact verdict, or `null` if the zone's strings are not all in such a dictionary.
    @Nullable Verdict verdict(GranulesZone zone) {
        PartStream stream = zone.codedStream(column.id());
        if (stream == null || stream.dictionary().size() <= PartStream.MOST_LISTED_ENTRIES) {
            return null;
        }
        BitSet held = zone.statistics(column.id()).entries(zone.index);
        if (held == null) {
            return null;
        }
        Passing passing =
                byPart.computeIfAbsent(
                        stream,
                        _ ->
                                new Passing(
                                        passing(stream.dictionary()),
                                        column.type().nullable()
                                                && passing(Literal.nullOf(column.type()).value())
                                                        .get(0)));
        boolean hasNulls = zone.valueCount(column) < zone.storedRows();
        if (!held.intersects(passing.entries) && !(hasNulls && passing.nulls)) {
            return Verdict.NEVER;
        }
        held.andNot(passing.entries);
        return held.isEmpty() && (!hasNulls || passing.nulls) ? Verdict.ALWAYS : Verdict.MAYBE;
    }

    private BitSet passing(Vector values) {
        return BitSet.valueOf(
                Vectors.trueRows(
                        evaluator
                                .evaluate(new Batch(List.of(values), values.size()), Scratch.HEAP)
                                .column(0),
                        Scratch.HEAP));
    }
}
