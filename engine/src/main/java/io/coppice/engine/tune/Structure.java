package io.coppice.engine.tune;

import io.coppice.core.expression.Expression;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.util.List;

/// Something that makes queries faster and that follows from a part alone, such as an index. Each
/// part has it in one of its [SideFiles]. No answer may depend on whether that file is there.
public interface Structure {
    StructureKind kind();

    /// The name of that file, which differs for any two structures of a table.
    String fileName();

    /// What sort of thing it is, in a few words, such as `index of values`.
    String label();

    /// What it is made of, over the table's columns.
    List<Expression> expressions();

    /// Whether it still means the same for a table whose definition may have changed.
    boolean fits(TableSchema table);

    /// Whether its files show that it would save too little, however much room there is.
    default boolean isFutile(List<DiskPart> parts) {
        return false;
    }

    /// Writes what [StructureKind#read] makes it from.
    void write(ByteSink sink);

    Build start(Store store, TableVersion table, DiskPart part);

    /// The making of one file. Closing it early leaves nothing behind.
    interface Build extends AutoCloseable {
        /// Does a few milliseconds of work, and tells whether there is more. The last step
        /// publishes the file. The part can be read only during a step.
        boolean step();

        @Override
        void close();
    }
}
