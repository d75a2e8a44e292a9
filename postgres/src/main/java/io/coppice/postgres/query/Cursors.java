package io.coppice.postgres.query;

import io.coppice.core.error.CoppiceException;
import io.coppice.postgres.reply.DataRowSink;
import io.coppice.postgres.reply.ResultColumn;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.session.Transactions;
import io.coppice.postgres.wire.FormatCodes;
import io.coppice.postgres.wire.SqlStateException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Carries out DECLARE, FETCH, MOVE and CLOSE.
final class Cursors {
    private final ConnectionState backend;
    private final Transactions transactions;
    private final OpenQueries open;

    Cursors(ConnectionState backend, Transactions transactions, OpenQueries open) {
        this.backend = backend;
        this.transactions = transactions;
        this.open = open;
    }

    void declare(ConnectionStatement.Declare declaration, Portal portal, BooleanSupplier more) {
        if (!declaration.holds() && !transactions.inBlock() && !more.getAsBoolean()) {
            throw new SqlStateException(
                    "25P01", "A cursor needs a transaction block, or WITH HOLD");
        }
        transactions.before(declaration.query().command().statement(), more);
        Cursor cursor = new Cursor(declaration, portal, backend);
        try {
            open.cursors.put(
                    declaration.name(), open.opening(cursor), portal.prepared().sql().length());
        } catch (CoppiceException refused) {
            cursor.close();
            throw refused;
        }
    }

    List<ResultColumn> columns(String name) {
        return ResultColumn.of(open.cursors.get(name).fields(), false);
    }

    /// Gives the number of rows.
    long fetch(ConnectionStatement.Fetch fetch, Portal portal, Portal.Header header) {
        Cursor cursor = open.cursors.get(fetch.name());
        if (!fetch.sendsRows()) {
            return cursor.move(fetch.motion(), fetch.count(), null);
        }
        // The extended protocol names its formats itself.
        FormatCodes formats =
                header == Portal.Header.OF_ROWS && cursor.declaration().binary()
                        ? FormatCodes.BINARY
                        : portal.wanted();
        List<ResultColumn> columns = columns(fetch.name());
        formats.check(columns.size());
        if (header != Portal.Header.NEVER) {
            backend.replies().rowDescription(columns, formats);
        }
        DataRowSink sink =
                new DataRowSink(
                        backend.wire(),
                        Portal.encoders(
                                cursor.fields(),
                                columns,
                                formats,
                                backend.session().settings().zone()),
                        () -> {});
        return cursor.move(fetch.motion(), fetch.count(), sink::writeRow);
    }

    void close(@Nullable String name) {
        if (name == null) {
            open.cursors.clear();
        } else {
            Cursor _ = open.cursors.get(name);
            open.cursors.remove(name);
        }
    }
}
