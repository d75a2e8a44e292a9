package io.coppice.bench.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// The states that a table goes through. A writer holds its lock. A reader takes none, and may see
/// any state from the last that was certain when it began.
final class Model {
    final String database;
    final String table;
    final int ids;
    private volatile State certain;
    private State last;

    /// One state, and through it all later ones.
    static final class State {
        final Rows rows;
        private volatile @Nullable State next;

        private State(Rows rows) {
            this.rows = rows;
        }

        /// Throws unless this state or a later one has these totals.
        void check(String sql, String answer, IntPredicate chosen) {
            List<String> possible = new ArrayList<>();
            for (State state = this; state != null; state = state.next) {
                possible.add(state.rows.totals(chosen));
                if (possible.getLast().equals(answer)) {
                    return;
                }
            }
            throw new AssertionError(
                    sql + "\ngave " + answer + ", and the model has one of " + possible);
        }
    }

    Model(String database, String table, int ids) {
        this.database = database;
        this.table = table;
        this.ids = ids;
        last = new State(new Rows(ids));
        certain = last;
    }

    String name() {
        return database + "." + table;
    }

    State certain() {
        return certain;
    }

    /// Says what a write is about to do.
    synchronized Rows propose(Consumer<Rows> change) {
        State proposed = new State(certain.rows.copy());
        change.accept(proposed.rows);
        last.next = proposed;
        last = proposed;
        return proposed.rows;
    }

    /// The last write has happened.
    synchronized void confirm() {
        certain = last;
    }

    /// Runs a write. One that is not acknowledged must be there whole, or not at all.
    synchronized void write(Server server, String sql, Consumer<Rows> change) {
        Rows after = propose(change);
        if (server.attempt(sql).isEmpty()) {
            String found = server.ask("SELECT " + Rows.TOTALS + " FROM " + name());
            certain.check("After a cut " + sql, found, _ -> true);
            if (!found.equals(after.totals(_ -> true))) {
                Rows _ = propose(_ -> {});
            }
        }
        confirm();
    }
}
