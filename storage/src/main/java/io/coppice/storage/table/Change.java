package io.coppice.storage.table;

import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import org.jspecify.annotations.Nullable;

/// One step of a commit. Each is checked against the state that it meets, so a transaction that
/// lost a race fails whole.
public sealed interface Change {
    record CreateDatabase(String name) implements Change {}

    /// Drops its tables too.
    record DropDatabase(String name) implements Change {}

    /// Fails if the database has a table by then.
    record DropEmptyDatabase(String name) implements Change {}

    record CreateTable(TableDefinition definition) implements Change {}

    /// Renames a table or changes its definition, provided that it is still `before`.
    record AlterTable(@Nullable TableDefinition before, TableDefinition after) implements Change {}

    record DropTable(long tableId) implements Change {}

    /// Removes whichever parts the table has by then.
    record TruncateTable(long tableId) implements Change {}

    record AddPart(long tableId, Part part) implements Change {}

    record RemovePart(long tableId, long partId) implements Change {}
}
