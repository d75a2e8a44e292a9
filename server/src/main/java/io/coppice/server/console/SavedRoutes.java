package io.coppice.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.saved.SavedItem;
import io.coppice.engine.spi.PeerService;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Lists, saves and deletes saved queries and dashboards. Only its owner changes one, and only from
/// the revision that is the latest.
final class SavedRoutes {
    private static final int MOST_BYTES = 256 << 10;
    private static final int MOST_OF_USER = 1000;
    private static final int MOST_BYTES_OF_USER = 8 << 20;

    /// Several listeners may serve one store.
    private static final Object WRITING = new Object();

    private final Store store;

    SavedRoutes(Store store) {
        this.store = store;
    }

    Object list(PeerService.Call call, Map<String, String> parameters) {
        String user = call.user().name();
        try (Transaction transaction = store.begin()) {
            transaction.awaitSeen();
            return SavedItem.all(transaction.snapshot()).stream()
                    .filter(item -> item.shared() || item.owner().equals(user))
                    .map(SavedRoutes::described)
                    .toList();
        }
    }

    /// The body is the content. Without an `id`, the item is new.
    Object save(PeerService.Call call, Map<String, String> parameters) throws IOException {
        String user = call.user().name();
        byte[] content = call.request().readNBytes(MOST_BYTES + 1);
        if (content.length > MOST_BYTES) {
            throw refusal(
                    "A saved query may hold "
                            + (MOST_BYTES >> 10)
                            + " KiB. Keep a longer script in a file");
        }
        synchronized (WRITING) {
            try (Transaction transaction = store.begin()) {
                List<SavedItem> own = ownItems(user, transaction);
                SavedItem old = parameters.containsKey("id") ? seen(own, parameters) : null;
                checkRoom(own, old, content.length);
                SavedItem item =
                        new SavedItem(
                                old == null ? UUID.randomUUID().toString() : old.id(),
                                user,
                                UUID.randomUUID().toString(),
                                "1".equals(parameters.get("shared")),
                                new String(content, UTF_8));
                transaction.stage(item.saving());
                transaction.commit();
                return described(item);
            }
        }
    }

    Object delete(PeerService.Call call, Map<String, String> parameters) {
        String user = call.user().name();
        synchronized (WRITING) {
            try (Transaction transaction = store.begin()) {
                transaction.stage(seen(ownItems(user, transaction), parameters).deletion());
                transaction.commit();
                return true;
            }
        }
    }

    private static List<SavedItem> ownItems(String user, Transaction transaction) {
        return SavedItem.all(transaction.snapshot()).stream()
                .filter(item -> item.owner().equals(user))
                .toList();
    }

    private static SavedItem seen(List<SavedItem> own, Map<String, String> parameters) {
        SavedItem item =
                own.stream()
                        .filter(each -> each.id().equals(parameters.get("id")))
                        .findAny()
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.INVALID_TRANSACTION,
                                        "It was deleted elsewhere, or is not yours"));
        if (!item.revision().equals(parameters.get("revision"))) {
            throw new CoppiceException(
                    ErrorCode.INVALID_TRANSACTION,
                    "It was changed in another window since you opened it");
        }
        return item;
    }

    private static void checkRoom(List<SavedItem> own, @Nullable SavedItem replaced, int bytes) {
        List<SavedItem> others = own.stream().filter(item -> !item.equals(replaced)).toList();
        long used = others.stream().mapToLong(item -> item.content().getBytes(UTF_8).length).sum();
        if (others.size() >= MOST_OF_USER || used + bytes > MOST_BYTES_OF_USER) {
            throw refusal(
                    "A user may save "
                            + MOST_OF_USER
                            + " queries and dashboards, of "
                            + (MOST_BYTES_OF_USER >> 20)
                            + " MiB in all. Delete some first");
        }
    }

    private static CoppiceException refusal(String message) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, message);
    }

    private static Map<String, Object> described(SavedItem item) {
        return Map.of(
                "id", item.id(),
                "owner", item.owner(),
                "revision", item.revision(),
                "shared", item.shared(),
                "content", item.content());
    }
}
