package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import java.util.List;
import java.util.Set;

/// Decides the changes of [replicated][TableDefinition#isReplicated()] tables. A transaction that
/// touches one cannot commit by itself: it is handed over whole. So no statement and no background
/// work can change one replica alone.
public interface Replication {
    /// That of a process without ZooKeeper, where such tables can only be read.
    Replication ABSENT =
            new Replication() {
                @Override
                public void prepare(
                        Transaction transaction,
                        TableDefinition table,
                        Set<TableLock> locks,
                        Runnable whileWaiting) {
                    throw refusal(table);
                }

                @Override
                public long nextSequence(TableDefinition table) {
                    throw refusal(table);
                }

                @Override
                public void commit(
                        Transaction transaction,
                        List<Change> changes,
                        List<TableDefinition> tables) {
                    throw refusal(tables.getFirst());
                }

                @Override
                public boolean leads(long tableId) {
                    return false;
                }

                @Override
                public List<Part> mergeable(long tableId, List<Part> partition) {
                    return List.of();
                }

                private static CoppiceException refusal(TableDefinition table) {
                    return new CoppiceException(
                            ErrorCode.NO_ZOOKEEPER,
                            "The table "
                                    + table.qualifiedName()
                                    + " is replicated, and only a server that is started with --zookeeper can create, change or drop it");
                }
            };

    /// Follows a transaction's taking of local locks, before its snapshot moves up. With
    /// [TableLock#MARK], the table then shows all that any replica has committed.
    void prepare(
            Transaction transaction,
            TableDefinition table,
            Set<TableLock> locks,
            Runnable whileWaiting);

    /// A number for a [Reducer]'s hidden column, above all that any replica has had.
    long nextSequence(TableDefinition table);

    /// Commits a transaction, or throws. The transaction's own files are deleted afterwards.
    ///
    /// @param tables the replicated ones that the changes touch
    void commit(Transaction transaction, List<Change> changes, List<TableDefinition> tables);

    /// Whether this replica is the one that merges and expires rows.
    boolean leads(long tableId);

    /// Those of a partition's parts that may be merged now. They are neighbours.
    List<Part> mergeable(long tableId, List<Part> partition);
}
