package io.coppice.storage.scan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// The expressions about which a table's zones know more than their columns tell: its partition
/// key, and its indexes.
public final class Facts {
    private final Map<Expression, Sources> byExpression = new LinkedHashMap<>();
    private final List<Sources> sources;

    /// Where the knowledge about one expression lies.
    static final class Sources {
        int partitionKey = -1;
        final List<SkipIndex> indexes = new ArrayList<>();
    }

    public Facts(TableSchema schema) {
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

    Sources sources(int fact) {
        return sources.get(fact);
    }
}
