package io.coppice.postgres.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.EngineSession;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's transactions, made of the engine's blocks.
///
/// The statements of one Query message, or those before one Sync, are a transaction even without
/// BEGIN. That block starts only at a statement that writes and is not the last, so a single
/// statement pays nothing for it.
public final class Transactions {
    private enum Block {
        NONE,
        IMPLICIT,
        EXPLICIT
    }

    private static final int MOST_SAVEPOINTS = 10_000;

    /// A place in the block, after so many changes of settings and so many portals.
    private record Savepoint(String name, int sets, long portals) {}

    /// The connection's portals and cursors.
    public interface Portals {
        /// How many have been opened so far.
        long opened();

        /// Closes those that were opened after so many.
        void closeAfter(long count);

        /// Closes those that do not outlive the transaction.
        void end(boolean committed);
    }

    private final ConnectionState backend;
    private final EngineSession session;
    private final Variables variables;
    private final Portals portals;
    private Block block = Block.NONE;
    private @Nullable Statement previous;
    private final List<Savepoint> savepoints = new ArrayList<>();

    public Transactions(ConnectionState backend, Portals portals) {
        this.backend = backend;
        this.session = backend.session();
        this.variables = backend.variables();
        this.portals = portals;
    }

    /// Idle, in a transaction block, or in one that has failed.
    public char status() {
        return block != Block.EXPLICIT ? 'I' : session.blockFailed() ? 'E' : 'T';
    }

    public void checkUsable(ConnectionStatement action) {
        if (session.blockFailed()
                && !(action instanceof ConnectionStatement.End)
                && !(action instanceof ConnectionStatement.RollBackTo)
                && !(action instanceof ConnectionStatement.Nothing)) {
            throw new SqlStateException(
                    "25P02",
                    "An earlier statement of this transaction block failed. End it with ROLLBACK, or roll back to a savepoint");
        }
    }

    /// Prepares for a statement of the engine.
    ///
    /// @param more whether other statements follow before the client waits
    public void before(Statement statement, BooleanSupplier more) {
        if (session.writes(statement)) {
            if (variables.isReadOnly()) {
                throw new CoppiceException(
                        ErrorCode.READONLY,
                        "The statement would change something, and the transaction is read-only");
            }
            // A writer moves up to the latest commit when it takes its locks.
            if (variables.keepsSnapshot() && (block != Block.NONE || more.getAsBoolean())) {
                throw SqlStateException.unsupported(
                        "A transaction block at REPEATABLE READ or SERIALIZABLE can only read. To write, use READ COMMITTED");
            }
            if (block == Block.NONE && more.getAsBoolean()) {
                open(Block.IMPLICIT);
            }
        }
        // Moving up replays the block's changes, which a batch of inserts cannot afford for each
        // row.
        boolean values =
                statement instanceof Statement.InsertData
                        || (statement instanceof Statement.InsertSelect insert
                                && insert.values() != null);
        if (!(values && statement.equals(previous))) {
            beforeDescribing();
        }
        previous = statement;
    }

    public void beforeDescribing() {
        if (!variables.keepsSnapshot()) {
            session.refreshBlock();
        }
    }

    public void begin(ConnectionStatement.Modes modes) {
        if (block == Block.EXPLICIT) {
            warn("25001", "A transaction block is open already");
        } else if (block == Block.NONE) {
            open(Block.EXPLICIT);
        }
        block = Block.EXPLICIT;
        setModes(modes, false);
    }

    private void open(Block kind) {
        engine(new Statement.Begin(), "BEGIN");
        block = kind;
        previous = null;
    }

    public void setModes(ConnectionStatement.Modes modes, boolean lasting) {
        if (!lasting && block != Block.EXPLICIT) {
            warn("25P01", "SET TRANSACTION does nothing outside a transaction block");
            return;
        }
        variables.setModes(modes, lasting);
    }

    public void save(String name) {
        if (block != Block.EXPLICIT) {
            throw new SqlStateException("25P01", "A savepoint needs a transaction block");
        }
        if (savepoints.size() == MOST_SAVEPOINTS || name.length() > 1024) {
            throw new SqlStateException(
                    "54000",
                    "A transaction block may have "
                            + MOST_SAVEPOINTS
                            + " savepoints, with names of up to 1024 characters");
        }
        session.save();
        previous = null;
        savepoints.add(new Savepoint(name, variables.history().size(), portals.opened()));
    }

    public void release(String name) {
        keepSavepoints(indexOf(name));
    }

    private void keepSavepoints(int count) {
        savepoints.subList(count, savepoints.size()).clear();
        session.keepSavepoints(count);
    }

    public void rollBackTo(String name) {
        keepSavepoints(indexOf(name) + 1);
        portals.closeAfter(savepoints.getLast().portals);
        session.rollBackToSavepoint();
        variables.history().keep(savepoints.getLast().sets);
        previous = null;
    }

    /// Whether BEGIN has opened a block.
    public boolean inBlock() {
        return block == Block.EXPLICIT;
    }

    private int indexOf(String name) {
        for (int i = savepoints.size() - 1; i >= 0; i--) {
            if (savepoints.get(i).name.equals(name)) {
                return i;
            }
        }
        throw new SqlStateException("3B001", "The savepoint " + name + " does not exist");
    }

    /// COMMIT or ROLLBACK.
    ///
    /// @return whether it committed, which a failed block does not
    public boolean end(boolean commits) {
        if (block != Block.EXPLICIT) {
            warn("25P01", "No transaction block is open");
        }
        boolean committed = commits && !session.blockFailed();
        close(committed);
        return committed;
    }

    /// Commits what ran without BEGIN.
    public void endImplicit() {
        if (block != Block.EXPLICIT) {
            close(true);
        }
    }

    public void fail() {
        if (block == Block.EXPLICIT) {
            portals.closeAfter(savepoints.isEmpty() ? 0 : savepoints.getLast().portals);
            session.failBlock();
        } else {
            close(false);
        }
    }

    private void close(boolean commits) {
        portals.end(commits);
        boolean wasOpen = block != Block.NONE;
        block = Block.NONE;
        savepoints.clear();
        variables.endTransaction(commits);
        if (wasOpen) {
            engine(
                    commits ? new Statement.Commit() : new Statement.Rollback(),
                    commits ? "COMMIT" : "ROLLBACK");
        }
    }

    private void engine(Statement statement, String sql) {
        Outcome _ =
                new StatementClient(backend).execute(new Command(statement, List.of(), null), sql);
    }

    private void warn(String sqlState, String message) {
        if (variables.wantsWarnings()) {
            backend.replies().warning(sqlState, message);
        }
    }
}
