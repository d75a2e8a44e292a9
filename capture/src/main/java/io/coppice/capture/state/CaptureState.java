package io.coppice.capture.state;

import io.coppice.capture.source.Selection;
import io.coppice.capture.source.SourceDerivations;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.repair.Repair;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A capture's stored state in one snapshot. It lies in the commit log, under
/// `capture/"DATABASE"/`, as `definition`, `checkpoint`, `table/NAME`, `view/NAME`,
/// `generated/OID`, `erased/ID` and `restored`. Each is a JSON object with a `version`.
public record CaptureState(Snapshot snapshot, String database) {
    private static final String PREFIX = "capture/";
    private static final String DEFINITION = "definition";
    private static final String CHECKPOINT = "checkpoint";
    private static final String TABLE = "table/";
    private static final String VIEW = "view/";
    private static final String GENERATED = "generated/";
    private static final String ERASED = "erased/";
    private static final String RESTORED = "restored";
    private static final String VERSION = "4";
    private static final Set<String> READABLE = Set.of("1", "2", "3", VERSION);

    /// Every query needs its tables' state, and parsing that would cost more than a small query
    /// does.
    private static final int MOST_PARSED = 1024;

    private static final Map<String, FollowedTable> PARSED = new ConcurrentHashMap<>();

    public static Optional<CaptureState> of(Snapshot snapshot, String database) {
        return !snapshot.state().isEmpty()
                        && snapshot.state().containsKey(key(database, DEFINITION))
                ? Optional.of(new CaptureState(snapshot, database))
                : Optional.empty();
    }

    public static List<CaptureState> all(Snapshot snapshot) {
        return snapshot.databases().stream()
                .flatMap(database -> of(snapshot, database).stream())
                .toList();
    }

    private static String key(String database, String item) {
        return PREFIX + Document.json(database) + "/" + item;
    }

    private static Map<String, String> below(Snapshot snapshot, String prefix) {
        // A prefix ends in a slash, and 0 is the next character.
        return snapshot.state().subMap(prefix, prefix.substring(0, prefix.length() - 1) + "0");
    }

    private Document parse(String text) {
        Document document = Document.parse(text);
        if (!READABLE.contains(String.valueOf(document.optionalText("version")))) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    "The capture "
                            + database
                            + " has version "
                            + document.optionalText("version")
                            + ", and this Coppice reads versions up to "
                            + VERSION
                            + ". Use the release that created it");
        }
        return document;
    }

    private Optional<Document> read(String item) {
        return Optional.ofNullable(snapshot.state().get(key(database, item))).map(this::parse);
    }

    public Definition definition() {
        return Definition.of(read(DEFINITION).orElseThrow());
    }

    public Checkpoint checkpoint() {
        return Checkpoint.of(read(CHECKPOINT).orElseThrow());
    }

    public Optional<FollowedTable> table(String name) {
        return Optional.ofNullable(snapshot.state().get(key(database, TABLE + name)))
                .map(this::parseTable);
    }

    private FollowedTable parseTable(String text) {
        if (PARSED.size() > MOST_PARSED) {
            PARSED.clear();
        }
        return PARSED.computeIfAbsent(text, _ -> FollowedTable.of(parse(text)));
    }

    /// Reads only as many of the tables as are asked for.
    ///
    /// @param word a name that the wanted tables' descriptions have. Others may be left out.
    public Stream<FollowedTable> tablesWith(String word) {
        String quoted = Document.json(word);
        return below(snapshot, key(database, TABLE)).values().stream()
                .filter(text -> text.contains(quoted))
                .map(this::parseTable);
    }

    /// The query of a view, in PostgreSQL's words.
    public Optional<String> view(String name) {
        return read(VIEW + name).map(view -> view.text("query"));
    }

    public List<String> viewNames() {
        String prefix = key(database, VIEW);
        return below(snapshot, prefix).keySet().stream()
                .map(key -> key.substring(prefix.length()))
                .toList();
    }

    /// The expression of a generated column, in PostgreSQL's words.
    public Optional<String> expression(SourceTable table, int number) {
        return read(GENERATED + table.oid()).map(all -> all.optionalText(String.valueOf(number)));
    }

    /// Puts these views in the place of all others. A column that is gone keeps its expression, for
    /// the history.
    public void save(Transaction transaction, SourceDerivations derived) {
        viewNames().stream()
                .filter(name -> !derived.views().containsKey(name))
                .forEach(name ->
                        transaction.stage(new Change.SetState(key(database, VIEW + name), null)));
        derived.views()
                .forEach((name, query) ->
                        save(
                                transaction,
                                key(database, VIEW + name),
                                new Document().with("query", query)));
        derived.expressions()
                .forEach((oid, expressions) -> {
                    Document all = read(GENERATED + oid).orElseGet(Document::new);
                    expressions
                            .names()
                            .forEach(number -> all.with(number, expressions.text(number)));
                    save(transaction, key(database, GENERATED + oid), all);
                });
    }

    public List<FollowedTable> tables() {
        return below(snapshot, key(database, TABLE)).values().stream()
                .map(this::parseTable)
                .toList();
    }

    public Erased erased(FollowedTable table) {
        return read(ERASED + table.id()).map(Erased::of).orElse(Erased.NOTHING);
    }

    public static void save(
            Transaction transaction, String database, FollowedTable table, Erased erased) {
        save(transaction, key(database, ERASED + table.id()), erased.toDocument());
    }

    /// What `coppice repair` has said of a table's stored rows, if they are not whole.
    public Optional<String> damage(FollowedTable table) {
        return repairMarks(table)
                .map(snapshot.state()::get)
                .flatMap(Stream::ofNullable)
                .findFirst();
    }

    /// Notes that a table's coverage now tells of its damage.
    public static void forgetDamage(Transaction transaction, FollowedTable table) {
        repairMarks(table).forEach(mark -> transaction.stage(new Change.SetState(mark, null)));
    }

    private static Stream<String> repairMarks(FollowedTable table) {
        return Stream.of(table.stored().current(), table.stored().history()).map(Repair::markOf);
    }

    /// Present for a capture that comes from a backup and has no slot yet. It is the name of the
    /// original's slot, or empty if the capture may not take that over.
    public Optional<String> originalSlot() {
        return read(RESTORED).map(restored -> restored.text("slot"));
    }

    public static void forgetOriginalSlot(Transaction transaction, String database) {
        if (transaction.snapshot().state().containsKey(key(database, RESTORED))) {
            transaction.stage(new Change.SetState(key(database, RESTORED), null));
        }
    }

    /// All its states by key, as those of a copy in another database or directory.
    ///
    /// @param slot as [#originalSlot()] gives it, or `null` for a capture that was dropped
    /// @param tableIds gives the id that a stored table has there
    public Map<String, String> copiedTo(
            String target,
            Definition definition,
            @Nullable String slot,
            LongUnaryOperator tableIds) {
        Map<String, String> states = new TreeMap<>();
        String prefix = key(database, "");
        below(snapshot, prefix)
                .forEach((key, text) ->
                        states.put(key(target, key.substring(prefix.length())), text));
        states.put(key(target, DEFINITION), text(definition.toDocument()));
        states.compute(
                key(target, RESTORED),
                (_, _) -> slot == null ? null : text(new Document().with("slot", slot)));
        for (FollowedTable table : tables()) {
            FollowedTable.Stored old = table.stored();
            FollowedTable.Stored stored =
                    new FollowedTable.Stored(
                            tableIds.applyAsLong(old.current()),
                            tableIds.applyAsLong(old.history()),
                            old.layout());
            states.put(key(target, TABLE + table.name()), text(table.with(stored).toDocument()));
        }
        return states;
    }

    public Selection selection() {
        return definition().selection(tables());
    }

    public static void save(Transaction transaction, String database, Definition definition) {
        save(transaction, key(database, DEFINITION), definition.toDocument());
    }

    public static void save(Transaction transaction, String database, Checkpoint checkpoint) {
        save(transaction, key(database, CHECKPOINT), checkpoint.toDocument());
    }

    public static void save(Transaction transaction, String database, FollowedTable table) {
        save(transaction, key(database, TABLE + table.name()), table.toDocument());
    }

    private static void save(Transaction transaction, String key, Document document) {
        transaction.stage(new Change.SetState(key, text(document)));
    }

    private static String text(Document document) {
        return document.with("version", VERSION).toString();
    }

    public static void forgetTable(Transaction transaction, String database, String name) {
        transaction.stage(new Change.SetState(key(database, TABLE + name), null));
    }

    public static void forget(Transaction transaction, String database) {
        below(transaction.snapshot(), key(database, ""))
                .keySet()
                .forEach(key -> transaction.stage(new Change.SetState(key, null)));
    }
}
