package io.coppice.storage.repair;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.Folders;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.PartSalvage;
import io.coppice.storage.part.PartSummary;
import io.coppice.storage.part.PartWriter;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Writes the parts of the new directory, and reports the rows that it cannot.
record PartCopies(Disk disk, Path folder, List<Finding> findings) {
    /// A copy of a file that passes all its checks, with its marks; otherwise null.
    @Nullable DiskPart whole(DiskPart part) {
        return part.check(() -> {}).isEmpty() ? copied(part) : null;
    }

    DiskPart copied(DiskPart part) {
        Path path = folder.resolve(part.entry().fileName());
        if (part.far() == null) {
            new Folders(disk).copy(part.path(), path, () -> {});
        } else {
            new Folders(disk).link(part.path(), path);
        }
        return new DiskPart(part.entry(), disk, path, null)
                .withMarks(part.marked(), part.touched());
    }

    /// A part in the place of a damaged one, with its live rows that still read. Null if none does.
    @Nullable DiskPart salvaged(DiskPart part, TableDefinition table) {
        try (PartSalvage salvage = Piece.File.open(disk, part)) {
            if (salvage == null) {
                reportLoss(part, table.qualifiedName(), table.schema());
                return null;
            }
            TableSchema own = salvage.schema();
            TableSchema schema =
                    own != null && own.sortKeys().equals(table.schema().sortKeys())
                            ? table.schema()
                            : table.schema().withOrder(List.of(), null);
            DiskPart rest =
                    write(
                            part.entry(),
                            schema,
                            salvage.file().partition(),
                            taker ->
                                    read(
                                            salvage,
                                            part,
                                            table.qualifiedName(),
                                            schema.storedColumns(),
                                            table.schema(),
                                            taker));
            if (rest != null && rest.liveRows() == part.liveRows()) {
                findings.add(
                        new Finding(
                                Finding.Kind.MENDED,
                                table.qualifiedName(),
                                0,
                                "the part "
                                        + part.entry().name()
                                        + " was written anew, with all its rows"));
            }
            return rest;
        }
    }

    /// A part of a table without keys, with the live rows of a piece that still read. Null if none
    /// does.
    ///
    /// @param owner names the piece's table in the report
    @Nullable DiskPart setAside(Piece piece, String owner, TableSchema plain, long id) {
        Partition all = Partition.of(List.of());
        return write(
                new PartEntry(id, all.id(), id, 0, 0, 0, Instant.now()),
                plain,
                all,
                taker -> {
                    if (piece instanceof Piece.File file) {
                        try (PartSalvage salvage =
                                requireNonNull(Piece.File.open(disk, file.part()))) {
                            read(
                                    salvage,
                                    file.part(),
                                    owner,
                                    file.columns(),
                                    Objects.requireNonNullElse(salvage.schema(), TableSchema.NONE),
                                    taker);
                        }
                    } else {
                        piece.read(piece.columns(), taker);
                    }
                });
    }

    private @Nullable DiskPart write(
            PartEntry like,
            TableSchema schema,
            Partition partition,
            Consumer<Consumer<Batch>> rows) {
        Path path = folder.resolve(like.fileName());
        try (PartWriter writer = new PartWriter(disk, path, schema, partition, Tasks.SERIAL)) {
            rows.accept(writer::append);
            if (writer.rows() == 0) {
                return null;
            }
            PartSummary summary = writer.finish();
            return new DiskPart(
                    new PartEntry(
                            like.id(),
                            like.partitionId(),
                            like.arrival(),
                            like.level(),
                            writer.rows(),
                            writer.bytes(),
                            like.written()),
                    disk,
                    path,
                    summary,
                    like.written());
        }
    }

    private void read(
            PartSalvage salvage,
            DiskPart part,
            String owner,
            List<Column> columns,
            TableSchema schema,
            Consumer<Batch> taker) {
        for (PartSalvage.Loss loss :
                salvage.read(columns, schema.backfill(), part.hidden(), taker)) {
            long rows =
                    loss.endRow()
                            - loss.firstRow()
                            - part.hidden().count(loss.firstRow(), loss.endRow());
            findings.add(
                    new Finding(
                            Finding.Kind.LOST,
                            owner,
                            rows,
                            rows
                                    + " rows of the part "
                                    + part.entry().name()
                                    + ", at offsets "
                                    + loss.firstRow()
                                    + " to "
                                    + (loss.endRow() - 1)
                                    + bounds(
                                            schema,
                                            id -> {
                                                StatisticsBuilder union =
                                                        new StatisticsBuilder(
                                                                salvage.file()
                                                                        .column(id)
                                                                        .summary()
                                                                        .type());
                                                union.addUnion(
                                                        salvage.file().column(id).zones().level(0),
                                                        loss.first(),
                                                        loss.end(),
                                                        false);
                                                return union.build();
                                            })));
        }
        salvage.mends().forEach(mend -> findings.add(Finding.of(part.entry().fileName(), mend)));
    }

    /// Reports a part of which nothing can be read.
    void reportLoss(DiskPart part, String owner, TableSchema schema) {
        findings.add(
                new Finding(
                        Finding.Kind.LOST,
                        owner,
                        part.liveRows(),
                        "all "
                                + part.liveRows()
                                + " rows of the part "
                                + part.entry().name()
                                + bounds(schema, id -> part.statistics(id, schema))
                                + (disk.exists(part.path())
                                        ? ", whose footer is damaged"
                                        : ", whose file is missing")));
    }

    /// The range of the first column of the sort key, or of the table, as far as statistics still
    /// tell it. It shows what to load again.
    private static String bounds(TableSchema schema, IntFunction<Statistics> statistics) {
        Optional<Column> first =
                Stream.concat(
                                schema.orderBy().stream()
                                        .flatMap(key -> key.expression().columns().stream()),
                                schema.columns().stream())
                        .findFirst();
        try {
            Statistics zone = first.map(column -> statistics.apply(column.id())).orElse(null);
            Vector least = zone == null ? null : zone.end(0, false);
            Vector greatest = zone == null ? null : zone.end(0, true);
            return least == null || greatest == null
                    ? ""
                    : ", with "
                            + first.orElseThrow().name()
                            + " from "
                            + new Literal(first.orElseThrow().type(), least)
                            + " to "
                            + new Literal(first.orElseThrow().type(), greatest);
        } catch (CoppiceException _) {
            return "";
        }
    }
}
