package io.coppice.capture.statement;

import io.coppice.capture.control.CaptureBackups;
import io.coppice.capture.control.Captures;
import io.coppice.capture.undo.UndoFunctions;
import io.coppice.engine.spi.BackupParticipant;
import io.coppice.engine.spi.DatabaseProvider;
import io.coppice.engine.spi.DictionarySource;
import io.coppice.engine.spi.EngineServices;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.StatementHandlers;
import io.coppice.engine.spi.TableFunction;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.syntax.CaptureChange;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Map;

/// Adds captures to an engine.
public final class CaptureExtension implements Extension {
    private final Captures captures;
    private final PostgresDictionaries dictionaries;

    public CaptureExtension(EngineServices services) {
        captures = new Captures(services.store(), services::viewsOver);
        captures.migrate();
        dictionaries = new PostgresDictionaries(services.store());
        dictionaries.tidy();
    }

    @Override
    public void register(StatementHandlers handlers) {
        new CaptureStatements(captures).register(handlers);
    }

    @Override
    public List<TableProvider> tableProviders() {
        return List.of(new CapturedTables(captures));
    }

    @Override
    public List<DatabaseProvider> databaseProviders() {
        return List.of(new CapturedDatabases(new CaptureStatements(captures)));
    }

    @Override
    public Map<String, DictionarySource> dictionarySources() {
        return Map.of(PostgresDictionaries.NAME, dictionaries);
    }

    @Override
    public Map<String, TableFunction> tableFunctions() {
        UndoFunctions undo = new UndoFunctions(captures);
        return Map.of(
                "postgresql",
                PostgresTable::of,
                "check_postgresql",
                SourceReport::of,
                "undo_transaction",
                undo::transaction,
                "undo_since",
                undo::since);
    }

    @Override
    public List<SystemTable<?>> systemTables() {
        return List.of(CaptureTables.captures(captures), CaptureTables.tables(captures));
    }

    @Override
    public List<BackupParticipant> backupParticipants() {
        return List.of(new CaptureBackups(captures), dictionaries);
    }

    @Override
    public String redact(Statement statement, String sql) {
        return switch (statement) {
            case Statement.CreateCapture create ->
                    "CREATE CAPTURE " + create.name() + " FROM '[hidden]'";
            case Statement.AlterCapture(String name, CaptureChange.SetConnection _) ->
                    "ALTER CAPTURE " + name + " SET CONNECTION '[hidden]'";
            case Statement.CreateDatabase create
                    when create.engine() != null && !create.engine().arguments().isEmpty() ->
                    "CREATE DATABASE "
                            + create.name()
                            + " ENGINE = "
                            + create.engine().name()
                            + "('[hidden]')";
            default -> sql;
        };
    }

    @Override
    public void start() {
        captures.start();
    }

    @Override
    public void close() {
        captures.close();
    }
}
