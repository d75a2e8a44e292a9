package io.coppice.storage.merge;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A table's TTL.
public final class Expiry {
    private Expiry() {}

    /// What holds for the rows that are to go by `now`, if the table has a TTL.
    public static @Nullable Expression condition(TableSchema schema, Instant now) {
        Expression second = schema.expiry();
        return second == null
                ? null
                : FunctionRegistry.builtIn()
                        .call(
                                "lessOrEquals",
                                List.of(second, Literal.of(DataType.INT64, now.getEpochSecond())),
                                FunctionContext.inZone(ZoneOffset.UTC));
    }

    /// Whether a part holds an expired row, as far as its statistics tell.
    public static boolean mayApply(TableVersion table, Expression expired) {
        return new TableScan(ScanRequest.of(table, List.of(), List.of(expired))).next() != null;
    }
}
