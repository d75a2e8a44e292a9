package io.coppice.postgres.query;

import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.Field;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.copy.BinaryCopyOutput;
import io.coppice.postgres.copy.CopyInput;
import io.coppice.postgres.copy.CopyOptions;
import io.coppice.postgres.copy.CopyOutput;
import io.coppice.postgres.reply.ResultColumn;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.session.StatementClient;
import io.coppice.postgres.session.Transactions;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Statement;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Carries out a portal's action, and says that it is complete.
final class Runner {
    private final ConnectionState backend;
    private final Transactions transactions;
    private final Named<Prepared> statements;
    private final Cursors cursors;
    private final PreparedBySql bySql;

    Runner(
            ConnectionState backend,
            Transactions transactions,
            Named<Prepared> statements,
            OpenQueries open) {
        this.cursors = new Cursors(backend, transactions, open);
        this.bySql = new PreparedBySql(backend, statements);
        this.backend = backend;
        this.transactions = transactions;
        this.statements = statements;
    }

    /// @param limit the most rows to send, or 0 for all
    /// @param more whether other statements follow before the client waits
    void run(Portal portal, int limit, Portal.Header header, BooleanSupplier more) {
        ConnectionStatement action = portal.prepared().action();
        transactions.checkUsable(action);
        if (action instanceof ConnectionStatement.Run run) {
            if (portal.isFresh()) {
                transactions.before(run.command().statement(), more);
            }
            portal.execute(run, limit, header);
            return;
        }
        portal.start();
        if (action instanceof ConnectionStatement.Execute execute) {
            run(bySql.bound(execute, portal), 0, header, more);
            return;
        }
        if (header == Portal.Header.ALWAYS
                && !(action instanceof ConnectionStatement.Fetch fetch && fetch.sendsRows())) {
            backend.replies().noData();
        }
        if (action instanceof ConnectionStatement.Nothing) {
            backend.replies().emptyQuery();
        } else {
            backend.replies().commandComplete(perform(portal, header, more));
        }
    }

    /// The columns of a statement that takes its rows from a cursor or another statement, or else
    /// null.
    @Nullable List<ResultColumn> borrowedColumns(ConnectionStatement action) {
        return switch (action) {
            case ConnectionStatement.Fetch fetch when fetch.sendsRows() ->
                    cursors.columns(fetch.name());
            case ConnectionStatement.Execute execute -> bySql.columns(execute);
            default -> null;
        };
    }

    private String perform(Portal portal, Portal.Header header, BooleanSupplier more) {
        ConnectionStatement action = portal.prepared().action();
        String sql = portal.prepared().sql();
        return switch (action) {
            case ConnectionStatement.Prepare prepare -> {
                transactions.beforeDescribing();
                bySql.prepare(prepare, sql);
                yield "PREPARE";
            }
            case ConnectionStatement.Declare declare -> {
                cursors.declare(declare, portal, more);
                yield "DECLARE CURSOR";
            }
            case ConnectionStatement.Fetch fetch ->
                    (fetch.sendsRows() ? "FETCH " : "MOVE ") + cursors.fetch(fetch, portal, header);
            case ConnectionStatement.Close close -> {
                cursors.close(close.name());
                yield close.name() == null ? "CLOSE CURSOR ALL" : "CLOSE CURSOR";
            }
            case ConnectionStatement.CopyIn copy -> "COPY " + copyIn(copy, sql, more);
            case ConnectionStatement.CopyOut copy -> "COPY " + copyOut(copy, sql, more);
            case ConnectionStatement.Begin begin -> {
                transactions.begin(begin.modes());
                yield "BEGIN";
            }
            case ConnectionStatement.End end ->
                    transactions.end(end.commits()) ? "COMMIT" : "ROLLBACK";
            case ConnectionStatement.Savepoint savepoint -> {
                transactions.save(savepoint.name());
                yield "SAVEPOINT";
            }
            case ConnectionStatement.Release release -> {
                transactions.release(release.name());
                yield "RELEASE";
            }
            case ConnectionStatement.RollBackTo back -> {
                transactions.rollBackTo(back.name());
                yield "ROLLBACK";
            }
            case ConnectionStatement.SetModes set -> {
                transactions.setModes(set.modes(), set.lasting());
                yield "SET";
            }
            case ConnectionStatement.Set set -> {
                backend.variables().set(set.name(), set.values(), set.local());
                yield set.tag();
            }
            case ConnectionStatement.Needless needless -> needless.tag();
            case ConnectionStatement.DiscardTemporary _ -> {
                if (transactions.status() != 'I') {
                    throw new SqlStateException(
                            "25001", "DISCARD TEMP cannot be part of a transaction block");
                }
                backend.session().dropTemporaryTables();
                yield "DISCARD TEMP";
            }
            case ConnectionStatement.ResetAll _ -> {
                backend.variables().resetAll();
                yield "RESET";
            }
            case ConnectionStatement.DiscardAll _ -> {
                if (transactions.status() != 'I') {
                    throw new SqlStateException(
                            "25001", "DISCARD ALL cannot be part of a transaction block");
                }
                backend.variables().resetAll();
                cursors.close(null);
                backend.session().dropTemporaryTables();
                statements.clear();
                yield "DISCARD ALL";
            }
            case ConnectionStatement.Deallocate deallocate -> {
                String name = deallocate.name();
                if (name == null) {
                    statements.clear();
                    yield "DEALLOCATE ALL";
                }
                Prepared _ = statements.get(name);
                statements.remove(name);
                yield "DEALLOCATE";
            }
            case ConnectionStatement.Run _,
                    ConnectionStatement.Execute _,
                    ConnectionStatement.Nothing _ ->
                    throw new IllegalArgumentException(action.toString());
        };
    }

    private long copyIn(ConnectionStatement.CopyIn copy, String sql, BooleanSupplier more) {
        CopyOptions options = CopyOptions.of(copy.options());
        Statement insert =
                new Statement.InsertData(
                        copy.table(),
                        null,
                        copy.table().columns(copy.columns()),
                        CopyInput.FORMAT,
                        null);
        transactions.before(insert, more);
        List<Field> columns =
                backend.session()
                        .insertedColumns(copy.table(), copy.table().columns(copy.columns()));
        backend.replies().copyIn(columns.size(), options.binary());
        CopyInput input =
                new CopyInput(
                        backend.wire(),
                        options,
                        columns,
                        backend.limits().messageBytes(),
                        new FunctionContext(
                                backend.session().settings().zone(),
                                Instant.now(),
                                backend.session().database()));
        Outcome outcome =
                new StatementClient(backend) {
                    @Override
                    public SuppliedRows rows() {
                        return input;
                    }
                }.execute(new Command(insert, List.of(), null), sql);
        input.drain();
        return outcome.writtenRows();
    }

    private long copyOut(ConnectionStatement.CopyOut copy, String sql, BooleanSupplier more) {
        CopyOptions options = CopyOptions.of(copy.options());
        Statement query = copy.query().statement();
        transactions.before(query, more);
        Outcome outcome =
                new StatementClient(backend) {
                    @Override
                    public ResultWriter result(List<Field> fields, FormatSettings settings) {
                        backend.replies().copyOut(fields.size(), options.binary());
                        return options.binary()
                                ? new BinaryCopyOutput(backend.wire(), fields, settings.zone())
                                : new CopyOutput(
                                        backend.wire(),
                                        options,
                                        ResultColumn.of(fields, false),
                                        fields,
                                        settings.zone());
                    }
                }.execute(copy.query(), sql);
        backend.replies().copyDone();
        return outcome.resultRows();
    }
}
