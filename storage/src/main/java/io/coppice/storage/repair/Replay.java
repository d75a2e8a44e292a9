package io.coppice.storage.repair;

import static java.util.Objects.requireNonNull;

import io.coppice.storage.file.Disk;
import io.coppice.storage.file.Folders;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.PartFile;
import io.coppice.storage.part.PartSalvage;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.Journal;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// Applies the intact commits, though they may name tables and parts that only lost ones added.
/// Then it finds a table for each file that a lost commit may have written.
final class Replay {
    private static final Pattern PART_NAME =
            Pattern.compile("(.+)_([0-9]{1,18})_([0-9]{1,9})" + Pattern.quote(PartEntry.SUFFIX));

    // More ids than lost commits can have taken.
    private static final long IDS_OF_GAP = 1L << 32;

    final Set<String> databases = new TreeSet<>();
    final Map<Long, TableHistory> tables = new TreeMap<>();
    final Map<String, String> state = new TreeMap<>();
    final Map<Long, TableHistory> dropped = new TreeMap<>();
    final Map<Long, Change.SetAside> drops = new HashMap<>();

    /// What the log holds, unless a commit is lost or unsure.
    @Nullable Snapshot exact = Snapshot.EMPTY;

    long nextId = 1;
    boolean hasGap;

    private final Disk disk;
    private final Predicate<TableDefinition> isSound;
    private final List<Finding> findings;

    /// By id, the files that no intact commit has named so far.
    private final Map<Long, Path> strays = new TreeMap<>();

    private final Map<Long, Long> guessedTables = new HashMap<>();

    /// Ids from here on were taken after the last gap.
    private long endOfGaps;

    /// Whether the checkpoint is lost, and with it any number of tables.
    private boolean lacksStart;

    Replay(Disk disk, Path directory, Predicate<TableDefinition> isSound, List<Finding> findings) {
        this.disk = disk;
        this.isSound = isSound;
        this.findings = findings;
        Path parts = Journal.partsDirectory(directory);
        for (String name : new Folders(disk).list(parts)) {
            Matcher matcher = PART_NAME.matcher(name);
            if (matcher.matches()) {
                strays.put(Long.parseLong(matcher.group(2)), parts.resolve(name));
            }
        }
        long afterFiles = strays.keySet().stream().mapToLong(id -> id + 1).max().orElse(1);
        for (Timeline.Event event : Timeline.read(disk, directory, findings)) {
            switch (event) {
                case Timeline.Commit commit -> {
                    apply(commit.entry());
                    exact =
                            exact != null && commit.isSure()
                                    ? exact.with(commit.entry().changes())
                                    : null;
                    if (!commit.isSure()) {
                        commit.entry().changes().stream()
                                .flatMapToLong(change -> change.table().stream())
                                .filter(tables::containsKey)
                                .forEach(id -> table(id).hasMendedCommit = true);
                    }
                }
                case Timeline.Gap gap -> pass(gap);
            }
        }
        nextId = Math.max(nextId, afterFiles) + (endOfGaps == Long.MAX_VALUE ? IDS_OF_GAP : 0);
        // All other files are left over from a crash.
        List.copyOf(strays.keySet()).stream().filter(id -> id < endOfGaps).forEach(this::place);
    }

    private void pass(Timeline.Gap gap) {
        lacksStart |= databases.isEmpty();
        hasGap = true;
        exact = null;
        endOfGaps = Long.MAX_VALUE;
        databases.add(Store.DEFAULT_DATABASE);
        for (Change guess : gap.guesses()) {
            if (guess instanceof Change.CreateTable(TableDefinition definition)
                    && !tables.containsKey(definition.id())
                    && isSound.test(definition)
                    && holder(definition) == null) {
                define(definition);
                table(definition.id()).isGuessed = true;
                nextId = Math.max(nextId, definition.id() + 1);
            } else if (guess instanceof Change.AddPart(long tableId, DiskPart part)
                    && part.path().equals(strays.get(part.entry().id()))) {
                guessedTables.put(part.entry().id(), tableId);
            }
        }
        for (TableHistory table :
                Stream.concat(tables.values().stream(), dropped.values().stream()).toList()) {
            table.inDoubt = true;
            table.memtables.values().forEach(Memtable::noteGap);
        }
    }

    private void apply(Journal.Entry entry) {
        nextId = Math.max(nextId, entry.nextId());
        endOfGaps = Math.min(endOfGaps, entry.nextId());
        Set<Long> stemsFromGap = new HashSet<>();
        for (Change change : hasGap ? entry.changes() : List.<Change>of()) {
            if (change instanceof Change.RemovePart(long tableId, long partId)
                    && (!table(tableId).files.containsKey(partId)
                            || table(tableId).fromGap.contains(partId))) {
                stemsFromGap.add(tableId);
            }
        }
        for (Change change : entry.changes()) {
            apply(change);
            if (change instanceof Change.AddPart(long tableId, DiskPart part)
                    && stemsFromGap.contains(tableId)) {
                table(tableId).fromGap.add(part.entry().id());
            }
        }
    }

    private void apply(Change change) {
        switch (change) {
            case Change.CreateDatabase(String name) -> databases.add(name);
            case Change.DropDatabase(String name) -> dropDatabase(name);
            case Change.DropEmptyDatabase(String name) -> dropDatabase(name);
            case Change.CreateTable(TableDefinition definition) -> {
                tables.put(definition.id(), new TableHistory(definition.id()));
                define(definition);
            }
            case Change.AlterTable alter -> define(alter.after());
            case Change.DropTable(long tableId) -> {
                tables.remove(tableId);
                dropped.remove(tableId);
            }
            case Change.Purge(long tableId) -> dropped.remove(tableId);
            case Change.SetAside aside -> {
                dropped.put(aside.tableId(), table(aside.tableId()));
                tables.remove(aside.tableId());
                drops.put(aside.tableId(), aside);
            }
            case Change.Undrop(TableDefinition definition) -> undrop(definition);
            case Change.Archive archive ->
                    table(archive.tableId()).files.keySet().removeAll(archive.written());
            case Change.SetPast(long _, Past past) ->
                    past.files().forEach(part -> strays.remove(part.entry().id()));
            case Change.Stamp _, Change.ForgetPast _ -> {}
            case Change.TruncateTable(long tableId) -> table(tableId).truncate();
            case Change.AddPart(long tableId, DiskPart part) -> {
                strays.remove(part.entry().id());
                table(tableId).files.put(part.entry().id(), part);
            }
            case Change.RemovePart(long tableId, long partId) -> {
                strays.remove(partId);
                table(tableId).files.remove(partId);
            }
            case Change.AppendRows append ->
                    table(append.tableId())
                            .memtables
                            .computeIfAbsent(append.partId(), this::newMemtable)
                            .append(append);
            case Change.RemoveRows remove ->
                    edit(
                            table(remove.tableId()),
                            remove.partId(),
                            memtable -> memtable.removeFirst(remove.end()));
            case Change.MarkRows(long tableId, long partId, RoaringBitmap numbers) ->
                    mark(table(tableId), partId, numbers);
            case Change.RememberToken(long tableId, InsertTokens.Token token) -> {
                Map<String, InsertTokens.Token> tokens = table(tableId).tokens;
                tokens.remove(token.text());
                tokens.put(token.text(), token);
            }
            case Change.ForgetTokens(long tableId, String partitionId) ->
                    table(tableId).forgetTokens(partitionId);
            case Change.SetCurve set -> {
                TableDefinition definition = table(set.tableId()).definition;
                if (definition != null && set.suits(definition.schema())) {
                    table(set.tableId()).definition =
                            definition.withSchema(definition.schema().withCurve(set.curve()));
                }
            }
            case Change.SetState set -> state.compute(set.key(), (_, _) -> set.value());
        }
    }

    private void undrop(TableDefinition definition) {
        TableHistory back = dropped.remove(definition.id());
        if (back != null) {
            tables.put(back.id, back);
        }
        define(definition);
    }

    /// One that a lost commit created is known from the first that names it.
    private TableHistory table(long id) {
        return tables.computeIfAbsent(
                id,
                _ -> {
                    // A lost commit may also have brought back one that was dropped.
                    TableHistory table =
                            Objects.requireNonNullElseGet(
                                    dropped.remove(id), () -> new TableHistory(id));
                    table.inDoubt = hasGap;
                    return table;
                });
    }

    private @Nullable TableHistory holder(TableDefinition name) {
        return tables.values().stream()
                .filter(table ->
                        table.id != name.id()
                                && table.definition != null
                                && table.definition.database().equals(name.database())
                                && table.definition.name().equals(name.name()))
                .findAny()
                .orElse(null);
    }

    private void define(TableDefinition definition) {
        TableHistory namesake = hasGap ? holder(definition) : null;
        if (namesake != null) {
            // A lost commit dropped or renamed it.
            namesake.definition = null;
        }
        databases.add(definition.database());
        table(definition.id()).definition = definition;
        table(definition.id()).isGuessed = false;
    }

    private void dropDatabase(String name) {
        databases.remove(name);
        tables.values()
                .removeIf(table ->
                        table.definition != null && table.definition.database().equals(name));
    }

    private Memtable newMemtable(long id) {
        Memtable memtable = new Memtable();
        if (id < endOfGaps) {
            memtable.noteGap();
        }
        return memtable;
    }

    private static void edit(TableHistory table, long partId, Consumer<Memtable> edit) {
        Memtable memtable = table.memtables.get(partId);
        if (memtable != null) {
            edit.accept(memtable);
            if (memtable.isEmpty()) {
                table.memtables.remove(partId);
            }
        }
    }

    private void mark(TableHistory table, long partId, RoaringBitmap numbers) {
        edit(table, partId, memtable -> memtable.mark(numbers));
        DiskPart stray = strays.containsKey(partId) ? takeStray(partId) : null;
        if (stray != null) {
            table.adopt(stray);
        }
        table.files.computeIfPresent(
                partId,
                (_, part) -> {
                    DiskPart marked = part.withMarks(numbers, part.touched());
                    return marked.liveRows() > 0 ? marked : null;
                });
    }

    /// A file as it describes itself.
    private @Nullable DiskPart takeStray(long id) {
        Path path = requireNonNull(strays.remove(id));
        String name = path.getFileName().toString();
        try (PartSalvage salvage = Piece.File.open(disk, path)) {
            if (salvage == null) {
                findings.add(
                        new Finding(
                                Finding.Kind.LOST,
                                name,
                                0,
                                "the file has no footer, and no intact commit tells whose it was, if it was ever finished"));
                return null;
            }
            PartFile file = salvage.file();
            int level =
                    Integer.parseInt(
                            name.substring(
                                    name.lastIndexOf('_') + 1,
                                    name.length() - PartEntry.SUFFIX.length()));
            return new DiskPart(
                    new PartEntry(
                            id,
                            file.partition().id(),
                            id,
                            level,
                            file.rows(),
                            file.size(),
                            Instant.now()),
                    disk,
                    path,
                    null);
        }
    }

    /// Gives a file to the table that the damaged record names, or else to the only one that it
    /// suits, unless tables are known to be lost.
    private void place(long id) {
        DiskPart part = takeStray(id);
        if (part == null) {
            return;
        }
        TableSchema schema;
        try (PartSalvage salvage = Piece.File.open(disk, part)) {
            schema = salvage == null ? null : salvage.schema();
        }
        if (schema != null && schema.columns().contains(RowTimes.ENDED)) {
            // Its rows had been deleted, and are no table's current ones.
            return;
        }
        List<TableHistory> suitable =
                tables.values().stream()
                        .filter(table ->
                                table.inDoubt
                                        && table.id < id
                                        && schema != null
                                        && table.definition != null
                                        && suits(schema, table.definition.schema()))
                        .toList();
        Long guess = guessedTables.get(id);
        TableHistory named = guess == null || guess >= id ? null : table(guess);
        (named != null && (named.definition == null || suitable.contains(named))
                        ? named
                        : suitable.size() == 1
                                        && !lacksStart
                                        && tables.values().stream()
                                                .allMatch(table ->
                                                        table.definition != null
                                                                || table.id == Repair.NO_TABLE)
                                ? suitable.getFirst()
                                : table(Repair.NO_TABLE))
                .adopt(part);
    }

    /// Whether a table can have written a part with this schema, now or before an ALTER.
    private static boolean suits(TableSchema part, TableSchema table) {
        return part.nextId() <= table.nextId()
                && part.granularity() == table.granularity()
                && part.partitionBy().equals(table.partitionBy())
                && part.uniqueKey().equals(table.uniqueKey())
                && (part.reducer() == null) == (table.reducer() == null)
                && !table.columns().isEmpty()
                && table.storedColumns().stream()
                        .allMatch(column ->
                                column.id() >= part.nextId()
                                        ? table.backfill().containsKey(column.id())
                                        : part.storedColumns().stream()
                                                .anyMatch(own ->
                                                        own.equals(column)
                                                                && own.name().equals(column.name())
                                                                && own.type()
                                                                        .isHeldLike(
                                                                                column.type())));
    }
}
