package io.coppice.storage.repair;

import io.coppice.core.expression.Column;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Decides for each piece of one table whether it stays, is set aside or is lost, and copies it.
final class TableRepair {
    private final TableHistory history;
    private final @Nullable TableDefinition table;
    private final String name;
    private final PartCopies copies;
    private final LostAndFound lostAndFound;
    private final List<Change> rows = new ArrayList<>();
    private final Set<String> incompletePartitions = new HashSet<>();

    TableRepair(TableHistory history, PartCopies copies, LostAndFound lostAndFound) {
        this.history = history;
        this.table = history.definition;
        this.name = table == null ? "a table whose definition is lost" : table.qualifiedName();
        this.copies = copies;
        this.lostAndFound = lostAndFound;
    }

    /// The changes that make the table.
    List<Change> run() {
        List<Piece> pieces = new ArrayList<>();
        history.files.values().forEach(part -> pieces.add(Piece.File.of(copies.disk(), part)));
        for (Memtable memtable : history.memtables.values()) {
            pieces.addAll(memtable.liveRows());
            memtable.unsureRows()
                    .forEach(piece ->
                            setAside(
                                    piece,
                                    "some of them were deleted or replaced, and the commit that tells which is lost"));
        }
        // Without a definition, pieces with other columns may be of other tables.
        Function<Piece, Object> kin =
                piece ->
                        table != null
                                ? piece.partitionId()
                                : List.of(
                                        piece.partitionId(),
                                        piece.columns().stream().map(Column::type).toList());
        Reducer reducer = table == null ? null : table.schema().reducer();
        for (List<Piece> partition :
                pieces.stream()
                        .collect(
                                Collectors.groupingBy(kin, LinkedHashMap::new, Collectors.toList()))
                        .values()) {
            Set<Piece> replaced =
                    Overlaps.replaced(
                            partition,
                            history.fromGap,
                            reducer == null ? null : reducer.sequence());
            for (Piece piece : partition) {
                if (replaced.contains(piece)) {
                    lostAndFound.addLikelyDoubles(piece, history, name);
                    incompletePartitions.add(piece.partitionId());
                } else {
                    place(piece);
                }
            }
        }
        return table == null ? List.of() : changes(table);
    }

    private void place(Piece piece) {
        if (piece instanceof Piece.File file && file.columns().isEmpty()) {
            copies.reportLoss(file.part(), name, table == null ? TableSchema.NONE : table.schema());
            incompletePartitions.add(piece.partitionId());
        } else if (table == null) {
            setAside(
                    piece,
                    "its name, keys and engine are unknown, and deleted or replaced rows may be among them");
        } else if (!fits(piece.columns(), table.schema())) {
            setAside(piece, "a lost commit changed the columns");
        } else if (piece instanceof Piece.Inline inline) {
            rows.add(
                    new Change.AppendRows(
                            table.id(),
                            inline.id(),
                            inline.partition(),
                            inline.columns(),
                            inline.rows()));
        } else {
            place((Piece.File) piece, table);
        }
    }

    private void place(Piece.File file, TableDefinition owner) {
        boolean adopted = history.adopted.contains(file.id());
        DiskPart copy = adopted && owner.isReplicated() ? null : copies.whole(file.part());
        if (copy == null && owner.isReplicated()) {
            setAside(
                    file,
                    "a replica holds only exact copies, and fetches this one again if another has it");
            return;
        }
        copy = copy != null ? copy : copies.salvaged(file.part(), owner);
        if (copy == null || copy.liveRows() < file.part().liveRows()) {
            incompletePartitions.add(file.partitionId());
        }
        if (copy != null) {
            rows.add(new Change.AddPart(owner.id(), copy.withoutMarks()));
            if (!copy.marked().isEmpty()) {
                rows.add(new Change.MarkRows(owner.id(), file.id(), copy.marked()));
            }
            if (adopted) {
                doubt(
                        copy.liveRows(),
                        "it has the "
                                + copy.liveRows()
                                + " rows of "
                                + file.title()
                                + ", which no intact commit adds. Its statement may have failed, or have been for a lost table with the same columns");
            }
        }
    }

    private static boolean fits(List<Column> columns, TableSchema schema) {
        return columns.stream().allMatch(column -> column.id() < schema.nextId())
                && schema.storedColumns().stream()
                        .allMatch(column ->
                                columns.contains(column)
                                        ? columns.get(columns.indexOf(column))
                                                .type()
                                                .isHeldLike(column.type())
                                        : schema.backfill().containsKey(column.id()));
    }

    private void setAside(Piece piece, String reason) {
        lostAndFound.add(piece, history, name, reason);
        incompletePartitions.add(piece.partitionId());
    }

    private void doubt(long count, String text) {
        copies.findings().add(new Finding(Finding.Kind.IN_DOUBT, name, count, text));
    }

    private List<Change> changes(TableDefinition owner) {
        List<Change> changes = new ArrayList<>(List.of(new Change.CreateTable(owner)));
        changes.addAll(rows);
        // Loading the missing rows again must not count as a retry.
        incompletePartitions.forEach(history::forgetTokens);
        history.tokens
                .values()
                .forEach(token -> changes.add(new Change.RememberToken(owner.id(), token)));
        if (history.isGuessed) {
            doubt(0, "its definition was read from a damaged record. Check it with SHOW CREATE");
        }
        if (history.hasMendedCommit) {
            doubt(0, "the record with the corrected byte changed it");
        }
        if (history.inDoubt && !owner.schema().columns().isEmpty()) {
            doubt(
                    0,
                    "the lost commits may have changed it. Rows that they inserted may be missing, and rows that they deleted or replaced may be back");
        }
        boolean unsure = history.inDoubt || history.hasMendedCommit;
        if (unsure || !incompletePartitions.isEmpty()) {
            changes.add(
                    new Change.SetState(
                            Repair.markOf(owner.id()),
                            unsure
                                    ? "A repair could not read commits that may have changed it"
                                    : "A repair could not save all its rows"));
        }
        return changes;
    }
}
