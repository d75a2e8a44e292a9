package io.coppice.engine.statement;

import io.coppice.core.type.Field;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.TableVersion;
import java.util.List;

/// Finds the columns of views for `system.columns`, by binding their queries.
record ViewColumns(PlanningContext context) {
    /// A view may itself read `system.columns`, which would then bind that view again.
    private static final ScopedValue<Boolean> BINDING = ScopedValue.newInstance();

    List<Field> of(TableVersion view) {
        return of(
                new TableName(
                        view.definition().database(), view.definition().name(), Position.START));
    }

    List<Field> of(TableName name) {
        if (BINDING.isBound()) {
            return List.of();
        }

        return ScopedValue.where(BINDING, true)
                .call(() -> context.binder().describe(new Relation.Named(name)));
    }
}
