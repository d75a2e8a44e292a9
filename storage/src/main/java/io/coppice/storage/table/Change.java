package io.coppice.storage.table;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.Curve;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// One step of a commit. Each is checked against the state that it meets, so a transaction that
/// lost a race fails whole.
public sealed interface Change {
    /// The id of the table that it changes or drops, if it names one that was there before.
    default OptionalLong table() {
        return switch (this) {
            case AlterTable alter -> OptionalLong.of(alter.after.id());
            case DropTable drop -> OptionalLong.of(drop.tableId);
            case TruncateTable truncate -> OptionalLong.of(truncate.tableId);
            case AddPart add -> OptionalLong.of(add.tableId);
            case RemovePart remove -> OptionalLong.of(remove.tableId);
            case AppendRows append -> OptionalLong.of(append.tableId);
            case RemoveRows remove -> OptionalLong.of(remove.tableId);
            case MarkRows mark -> OptionalLong.of(mark.tableId);
            case RememberToken remember -> OptionalLong.of(remember.tableId);
            case ForgetTokens forget -> OptionalLong.of(forget.tableId);
            case SetCurve set -> OptionalLong.of(set.tableId);
            case Purge purge -> OptionalLong.of(purge.tableId);
            case SetAside aside -> OptionalLong.of(aside.tableId);
            case Undrop undrop -> OptionalLong.of(undrop.definition.id());
            case Stamp stamp -> OptionalLong.of(stamp.tableId);
            case Archive archive -> OptionalLong.of(archive.tableId);
            case ForgetPast forget -> OptionalLong.of(forget.tableId);
            case SetPast set -> OptionalLong.of(set.tableId);
            case CreateDatabase _, DropDatabase _, DropEmptyDatabase _, CreateTable _, SetState _ ->
                    OptionalLong.empty();
        };
    }

    record CreateDatabase(String name) implements Change {}

    /// Drops its tables too.
    record DropDatabase(String name) implements Change {}

    /// Fails if the database has a table by then.
    record DropEmptyDatabase(String name) implements Change {}

    record CreateTable(TableDefinition definition) implements Change {}

    /// Renames a table or changes its definition, provided that it is still `before`.
    record AlterTable(@Nullable TableDefinition before, TableDefinition after) implements Change {}

    /// Drops a table for good.
    record DropTable(long tableId) implements Change {}

    /// Drops a table, but keeps it as [Dropped].
    record SetAside(long tableId, long time, long until, boolean withDatabase) implements Change {}

    /// Ends a table that was set aside. It fails if the table has been brought back.
    record Purge(long tableId) implements Change {}

    /// Brings back a table that was set aside.
    record Undrop(TableDefinition definition) implements Change {}

    /// Ends a commit's changes of a table that keeps its [Past]. The commit adds this itself.
    ///
    /// @param statements the ids of those that made it
    /// @param carried by part, the rows that only moved
    /// @param merged the parts that they moved to, which hold their births
    record Stamp(
            long tableId,
            long time,
            List<String> statements,
            Map<Long, RoaringBitmap> carried,
            Set<Long> merged)
            implements Change {}

    /// Makes archives of some parts that the same commit has added.
    ///
    /// @param era its start
    /// @param replaced the archives that they stand for, and the parts whose endings up to `upTo`
    record Archive(long tableId, long era, long upTo, Set<Long> replaced, Set<Long> written)
            implements Change {}

    /// Gives up a table's history before a time.
    record ForgetPast(long tableId, long horizon) implements Change {}

    /// Gives a table the past that goes with the parts that it has by then.
    record SetPast(long tableId, Past past) implements Change {}

    /// Removes whichever parts the table has by then.
    record TruncateTable(long tableId) implements Change {}

    record AddPart(long tableId, DiskPart part) implements Change {}

    record RemovePart(long tableId, long partId) implements Change {}

    /// Adds inline rows to a memtable, which is begun if there is none of this id.
    ///
    /// @param columns the table's stored columns when the rows were made
    record AppendRows(
            long tableId, long partId, Partition partition, List<Column> columns, Batch rows)
            implements Change {}

    /// Removes a memtable's rows up to `end`. Those that came since stay.
    ///
    /// @param start how many were removed before, which must still hold; negative if that is not in
    ///   question
    record RemoveRows(long tableId, long partId, int start, int end) implements Change {}

    /// Marks rows of a part as deleted, by their numbers. A part without a live row goes.
    record MarkRows(long tableId, long partId, RoaringBitmap numbers) implements Change {}

    /// Records that an insert has happened. If it had before, the whole commit fails with
    /// [InsertTokens.Repeated].
    record RememberToken(long tableId, InsertTokens.Token token) implements Change {}

    /// Forgets the inserts that went into a partition, so that they can be made again.
    record ForgetTokens(long tableId, String partitionId) implements Change {}

    /// Gives a table a new Hilbert curve, if its key still has these axes.
    record SetCurve(long tableId, List<Expression> axes, Curve curve) implements Change {
        public boolean suits(TableSchema schema) {
            return schema.curve() != null
                    && axes.equals(
                            schema.orderBy().stream()
                                    .map(TableSchema.SortKey::expression)
                                    .toList());
        }
    }

    /// Stores a text under a key, or without one removes the key. This is for what must commit with
    /// rows, such as a stream's position.
    record SetState(String key, @Nullable String value) implements Change {}
}
