package io.coppice.capture.state;

import io.coppice.capture.source.Selection;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// A capture's stored state in one snapshot. It lies in the commit log, under
/// `capture/"DATABASE"/`, as `definition`, `checkpoint` and `table/NAME`. Each is a JSON object
/// with a `version`.
public record CaptureState(Snapshot snapshot, String database) {
    private static final String PREFIX = "capture/";
    private static final String DEFINITION = "definition";
    private static final String CHECKPOINT = "checkpoint";
    private static final String TABLE = "table/";
    private static final String VERSION = "1";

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
        if (!VERSION.equals(document.optionalText("version"))) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    "The capture "
                            + database
                            + " has version "
                            + document.optionalText("version")
                            + ", and this Coppice reads version "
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
        return read(TABLE + name).map(FollowedTable::of);
    }

    public List<FollowedTable> tables() {
        return below(snapshot, key(database, TABLE)).values().stream()
                .map(text -> FollowedTable.of(parse(text)))
                .toList();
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
        transaction.stage(new Change.SetState(key, document.with("version", VERSION).toString()));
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
