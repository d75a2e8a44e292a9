package io.coppice.engine.saved;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Transaction;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A query or a dashboard that a user has saved. It is the commit log's state `saved/ID`:
///
/// ```
/// owner, URL-encoded
/// revision
/// shared, or private
/// the content, in any number of lines
/// ```
///
/// @param revision changes with each save, so that a save over an unseen one can be refused
/// @param content only the console reads it
public record SavedItem(String id, String owner, String revision, boolean shared, String content) {
    public static final String PREFIX = "saved/";

    public static List<SavedItem> all(Snapshot snapshot) {
        return snapshot.state().entrySet().stream()
                .filter(state -> state.getKey().startsWith(PREFIX))
                .map(state -> of(state.getKey().substring(PREFIX.length()), state.getValue()))
                .toList();
    }

    private static SavedItem of(String id, String text) {
        String[] lines = text.split("\n", 4);
        return new SavedItem(
                id,
                URLDecoder.decode(lines[0], UTF_8),
                lines[1],
                lines[2].equals("shared"),
                lines[3]);
    }

    public Change saving() {
        return new Change.SetState(
                PREFIX + id,
                String.join(
                        "\n",
                        URLEncoder.encode(owner, UTF_8),
                        revision,
                        shared ? "shared" : "private",
                        content));
    }

    public Change deletion() {
        return new Change.SetState(PREFIX + id, null);
    }

    /// Deletes the private items of users who are dropped, so that a later user of the same name
    /// does not get them. Others may rely on the shared ones, which pass to the heir.
    public static void bequeath(Collection<String> users, String heir, Transaction transaction) {
        for (SavedItem item : all(transaction.snapshot())) {
            if (users.contains(item.owner)) {
                transaction.stage(
                        item.shared
                                ? new SavedItem(item.id, heir, item.revision, true, item.content)
                                        .saving()
                                : item.deletion());
            }
        }
    }

    /// Stages a backup's items. One that has changed since is restored beside the present one.
    public static void restore(Snapshot saved, Transaction transaction) {
        for (SavedItem item : all(saved)) {
            String id = item.id;
            while (!item.fitsIn(id, transaction.snapshot().state().get(PREFIX + id))) {
                id += "r";
            }
            transaction.stage(item.withId(id).saving());
        }
    }

    private boolean fitsIn(String place, @Nullable String present) {
        return present == null || of(place, present).equals(withId(place));
    }

    private SavedItem withId(String other) {
        return new SavedItem(other, owner, revision, shared, content);
    }
}
