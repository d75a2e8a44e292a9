package io.coppice.engine.catalog;

import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.TableVersion;

/// The types of CREATE TYPE. Each is stored as a table without rows, whose name is [#PREFIX] and
/// the type's, and whose one column has the type. So it is committed, backed up, renamed and
/// dropped with its database.
public final class NamedTypes {
    private static final String PREFIX = "pg_enum.";

    private NamedTypes() {}

    public static TableName holderOf(TableName type) {
        return new TableName(type.database(), PREFIX + type.name(), type.position());
    }

    public static boolean isHolder(TableVersion table) {
        return table.definition().name().startsWith(PREFIX) && table.schema().columns().size() == 1;
    }

    public static DataType heldBy(TableVersion holder) {
        return holder.schema().types().getFirst().bare();
    }
}
