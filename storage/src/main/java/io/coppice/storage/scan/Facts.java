package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The expressions about which a table's zones know more than their columns tell: its partition
/// key, and its indexes.
public final class Facts {
    private final Map<Expression, Sources> byExpression = new LinkedHashMap<>();
    private final List<Sources> sources;
    private final List<IndexUse> uses;

    /// Where the knowledge about one expression lies.
    static final class Sources {
        int partitionKey = -1;
        final List<SkipIndex> indexes = new ArrayList<>();
        final List<IndexUse> beside = new ArrayList<>();

        /// `known`, with what the indexes beside a part tell of some of its granules.
        @Nullable Bounds withIndexes(@Nullable Bounds known, Part part, int level, int zone) {
            Bounds result = known;
            for (int i = 0; i < beside.size() && part instanceof DiskPart file; i++) {
                Bounds more = beside.get(i).bounds(file, level, zone);
                if (result == null || more == null) {
                    result = result == null ? more : result;
                } else {
                    // Where both have a range, it is the same.
                    Bounds ranged = result.range() instanceof Range.Any ? more : result;
                    result =
                            new Bounds(
                                    ranged.mayBeNull(),
                                    ranged.range(),
                                    ranged.values(),
                                    Lattice.both(result.probe(), more.probe()));
                }
            }
            return result;
        }
    }

    public Facts(TableSchema schema) {
        this(schema, List.of());
    }

    /// With indexes beside the parts, the facts serve one thread at a time.
    Facts(TableSchema schema, List<PartIndex> beside) {
        uses = beside.stream().map(IndexUse::new).toList();
        uses.forEach(use ->
                byExpression
                        .computeIfAbsent(use.index().expression(), _ -> new Sources())
                        .beside
                        .add(use));
        for (int key = 0; key < schema.partitionBy().size(); key++) {
            if (schema.partitionBy().get(key) instanceof Call call) {
                byExpression.computeIfAbsent(call, _ -> new Sources()).partitionKey = key;
            }
        }
        schema.indexes()
                .forEach(index ->
                        byExpression
                                .computeIfAbsent(index.expression(), _ -> new Sources())
                                .indexes
                                .add(index));
        sources = List.copyOf(byExpression.values());
    }

    /// Bounds an expression over the zones of a scan of this table.
    public BoundsEvaluator evaluator(Expression expression) {
        return new BoundsEvaluator(expression, List.copyOf(byExpression.keySet()));
    }

    List<IndexUse> indexUses() {
        return uses;
    }

    /// Whether an index beside the parts is over this column, or a function of it.
    boolean indexes(Column column) {
        return uses.stream()
                .anyMatch(use -> use.index().expression().columns().equals(Set.of(column)));
    }

    Sources sources(int fact) {
        return sources.get(fact);
    }
}
