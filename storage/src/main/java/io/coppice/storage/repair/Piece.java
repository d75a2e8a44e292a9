package io.coppice.storage.repair;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.storage.file.Disk;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartSalvage;
import io.coppice.storage.part.Partition;
import io.coppice.storage.table.RowTimes;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Some rows of one partition, which a repair keeps or sets aside together.
sealed interface Piece {
    long id();

    String partitionId();

    /// As the report names it.
    String title();

    /// The stored columns, whose names may be empty. None if that cannot be told.
    List<Column> columns();

    /// Hands over the live rows that still read, with some of its own columns.
    void read(List<Column> wanted, Consumer<Batch> taker);

    /// A memtable's live rows.
    record Inline(long id, Partition partition, List<Column> columns, Batch rows) implements Piece {
        @Override
        public String partitionId() {
            return partition.id();
        }

        @Override
        public String title() {
            return "small inserts into the partition " + partition.id();
        }

        @Override
        public void read(List<Column> wanted, Consumer<Batch> taker) {
            taker.accept(
                    new Batch(
                            wanted.stream()
                                    .map(column -> rows.column(columns.indexOf(column)))
                                    .toList(),
                            rows.rows()));
        }
    }

    /// A part's file.
    ///
    /// @param columns none if it is missing, or its footer is lost
    record File(Disk disk, DiskPart part, List<Column> columns) implements Piece {
        static File of(Disk disk, DiskPart part) {
            try (PartSalvage salvage = open(disk, part)) {
                return new File(
                        disk,
                        part,
                        salvage == null
                                ? List.of()
                                : salvage.columns().stream()
                                        .filter(column -> !column.equals(RowTimes.BORN))
                                        .toList());
            }
        }

        /// Null unless there is a footer, and it is that of this part.
        static @Nullable PartSalvage open(Disk disk, DiskPart part) {
            PartSalvage salvage = open(disk, part.path());
            if (salvage != null
                    && (salvage.file().rows() != part.entry().rows()
                            || !salvage.file()
                                    .partition()
                                    .id()
                                    .equals(part.entry().partitionId()))) {
                salvage.close();
                return null;
            }
            return salvage;
        }

        static @Nullable PartSalvage open(Disk disk, Path path) {
            try {
                return new PartSalvage(disk, path);
            } catch (CoppiceException failure) {
                if (CommitLog.isOfLaterRelease(failure)
                        || failure.getCause() instanceof AccessDeniedException) {
                    throw failure;
                }
                return null;
            }
        }

        @Override
        public long id() {
            return part.entry().id();
        }

        @Override
        public String partitionId() {
            return part.entry().partitionId();
        }

        @Override
        public String title() {
            return "the part " + part.entry().name();
        }

        @Override
        public void read(List<Column> wanted, Consumer<Batch> taker) {
            try (PartSalvage salvage = open(disk, part)) {
                if (salvage != null) {
                    var _ = salvage.read(wanted, Map.of(), part.hidden(), taker);
                }
            }
        }
    }
}
