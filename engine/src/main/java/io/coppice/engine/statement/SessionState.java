package io.coppice.engine.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.FileAccess;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What lasts from one statement of a session to the next. USE and SET change it.
public final class SessionState {
    private final FileAccess files;
    private final User user;
    private String database = Store.DEFAULT_DATABASE;
    private Settings settings;
    private @Nullable NameChoice roles;
    private List<String> searchPath = List.of();
    private Instant blockStart = Instant.EPOCH;

    private final boolean lasting;
    private @Nullable Transaction block;
    private boolean blockFailed;
    private final List<Transaction.Savepoint> savepoints = new ArrayList<>(0);
    private @Nullable String temporaryDatabase;
    private final Map<String, String> parameters = new HashMap<>(0);
    private final Map<String, String> outvoted = new HashMap<>(0);

    /// @param lasting whether more statements may follow the first
    public SessionState(User user, FileAccess files, boolean lasting, Settings initial) {
        this.user = user;
        this.files = files;
        this.lasting = lasting;
        this.settings = initial;
    }

    /// As it was when the session began.
    public User user() {
        return user;
    }

    /// The roles that SET ROLE has enabled. Null for the user's default ones.
    public @Nullable NameChoice roles() {
        return roles;
    }

    public void enable(@Nullable NameChoice chosen) {
        roles = chosen;
    }

    public boolean isLasting() {
        return lasting;
    }

    /// The open block's transaction, unless the block has failed.
    @Nullable Transaction block() {
        return blockFailed ? null : block;
    }

    public boolean inBlock() {
        return block != null || blockFailed;
    }

    public boolean blockFailed() {
        return blockFailed;
    }

    public void beginBlock(Transaction transaction) {
        block = transaction;
        blockStart = Instant.now();
    }

    /// Ends the block, and hands over its transaction if it has one.
    public @Nullable Transaction endBlock() {
        Transaction ended = block();
        if (blockFailed && block != null) {
            block.close();
        }
        block = null;
        blockFailed = false;
        savepoints.clear();
        return ended;
    }

    /// Lets the open block see what others have committed since its last statement.
    public void refreshBlock() {
        if (block != null && !blockFailed) {
            block.moveUp();
            block.awaitSeen();
        }
    }

    public void rollBack() {
        Transaction ended = endBlock();
        if (ended != null) {
            ended.close();
        }
    }

    /// Fails an open block, which then refuses statements until it is ended or rolled back to a
    /// savepoint. One without savepoints is undone at once, which frees its locks.
    public void failBlock() {
        boolean open = inBlock();
        if (savepoints.isEmpty()) {
            rollBack();
        }
        blockFailed = open;
    }

    /// Adds a savepoint to the open block.
    public void save() {
        savepoints.add(requireNonNull(block).savepoint());
    }

    /// Forgets all but so many savepoints.
    public void keepSavepoints(int count) {
        savepoints.subList(count, savepoints.size()).clear();
    }

    /// Undoes what followed the last savepoint, and any failure.
    public void rollBackToSavepoint() {
        requireNonNull(block).rollBackTo(savepoints.getLast());
        blockFailed = false;
    }

    /// The database of the session's temporary tables. It exists once there is one.
    public String temporaryDatabase() {
        if (temporaryDatabase == null) {
            temporaryDatabase = Catalog.newTemporaryName();
        }
        return temporaryDatabase;
    }

    /// The same, unless the session has never asked for one.
    public @Nullable String usedTemporaryDatabase() {
        return temporaryDatabase;
    }

    public FileAccess files() {
        return files;
    }

    public String database() {
        return database;
    }

    public void use(String name) {
        database = name;
        searchPath = List.of();
    }

    /// As it was set. It is empty until then.
    public List<String> searchPath() {
        return searchPath;
    }

    public void search(List<String> schemas) {
        searchPath = List.copyOf(schemas);
    }

    /// When the open block began.
    Instant blockStart() {
        return blockStart;
    }

    public Settings settings() {
        return settings;
    }

    public void change(Settings changed) {
        // Once the lease had ended, not even another SET could run.
        if (!changed.value(KnownSettings.SNAPSHOT_LEASE).isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Give snapshot_lease with each statement or request, not to a session");
        }
        settings = changed;
    }

    /// The values that `SET param_name` has given, by name.
    public Map<String, String> parameters() {
        return parameters;
    }

    /// Notes a SET. If its own request gave the setting a value too, that is one which the client
    /// sends with everything, and the SET wins over it from now on.
    public void noteSet(String name, Map<String, String> ofRequest) {
        outvoted.compute(name, (_, _) -> ofRequest.get(name));
    }

    /// Those of a request's settings over which no SET has won.
    public Map<String, String> standing(Map<String, String> ofRequest) {
        if (outvoted.isEmpty()) {
            return ofRequest;
        }
        Map<String, String> left = new HashMap<>(ofRequest);
        outvoted.forEach(left::remove);
        return left;
    }
}
