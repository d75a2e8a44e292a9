package io.coppice.capture.statement;

import io.coppice.capture.control.CaptureAlterations;
import io.coppice.capture.control.CaptureCreation;
import io.coppice.capture.control.Captures;
import io.coppice.capture.control.Note;
import io.coppice.capture.control.SourceComparison;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.Definition;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.spi.HandlerContext;
import io.coppice.engine.spi.StatementHandlers;
import io.coppice.sql.syntax.CaptureChange;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.Store;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/// The handlers of the capture statements.
record CaptureStatements(Captures captures) {
    void register(StatementHandlers handlers) {
        handlers.writing(Statement.CreateCapture.class, this::create);
        handlers.writing(Statement.AlterCapture.class, this::alter);
        handlers.writing(Statement.DropCapture.class, this::drop);
        handlers.reading(Statement.CheckCapture.class, this::check);
        handlers.reading(
                Statement.SyncCapture.class,
                (sync, context) ->
                        captures.catchUp(
                                named(sync.name(), context), true, context.query()::checkAlive));
    }

    private static Optional<CaptureState> stateOf(String name, HandlerContext context) {
        return context.catalog()
                .findDatabase(name)
                .flatMap(database -> CaptureState.of(context.catalog().snapshot(), database));
    }

    private static Optional<String> find(String name, HandlerContext context) {
        return stateOf(name, context)
                .filter(state -> state.definition().mode() != Definition.Mode.DROPPED)
                .map(CaptureState::database);
    }

    private static String named(String name, HandlerContext context) {
        String exact =
                find(name, context)
                        .orElseThrow(() ->
                                new CoppiceException(
                                        ErrorCode.UNKNOWN_DATABASE,
                                        "There is no capture "
                                                + name
                                                + "."
                                                + Suggestions.hint(
                                                        name,
                                                        context.catalog().databases().stream()
                                                                .flatMap(database ->
                                                                        find(database, context)
                                                                                .stream())
                                                                .toList())));
        leaveTransaction(context);
        return exact;
    }

    /// These statements commit by themselves, and may wait long. Their snapshot would keep old
    /// files alive meanwhile.
    private static void leaveTransaction(HandlerContext context) {
        context.refuseInBlock("A statement about a capture");
        context.transaction().close();
    }

    private static void answer(List<Note> notes, HandlerContext context) {
        context.results()
                .answerText(
                        List.of("kind", "detail"),
                        notes.stream().map(note -> List.of(note.kind(), note.detail())).toList());
    }

    private static SourceName sourceName(TableName name) {
        return new SourceName(name.databaseOr(SourceName.PUBLIC), name.name());
    }

    private static ColumnChoice choice(CaptureChange.SourceTable table) {
        return table.columns().isEmpty()
                ? ColumnChoice.ALL
                : new ColumnChoice(table.columns(), table.except());
    }

    static Map<String, String> settings(List<Setting> settings) {
        return settings.stream()
                .collect(Collectors.toMap(Setting::name, Setting::value, (_, later) -> later));
    }

    private void create(Statement.CreateCapture create, HandlerContext context) {
        Map<SourceName, ColumnChoice> tables = new LinkedHashMap<>();
        create.tables().forEach(table -> tables.put(sourceName(table.name()), choice(table)));
        create(
                create.name(),
                create.ifNotExists(),
                SourceUrl.parse(create.url()),
                tables,
                settings(create.settings()),
                context);
    }

    void create(
            String name,
            boolean ifNotExists,
            SourceUrl url,
            Map<SourceName, ColumnChoice> tables,
            Map<String, String> settings,
            HandlerContext context) {
        if (name.equalsIgnoreCase(Catalog.SYSTEM)
                || name.equalsIgnoreCase(Store.DEFAULT_DATABASE)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A capture cannot be called " + name + ". Choose another name");
        }
        leaveTransaction(context);
        boolean continues = captures.store().peek().databases().contains(name);
        List<Note> notes =
                new CaptureCreation(captures)
                        .create(
                                Catalog.checkedName(name),
                                ifNotExists,
                                url,
                                tables,
                                new CaptureSettings(settings)
                                        .checkedAgainst(captures.store().cold()));
        // The columns that it leaves out are erased from the tables that it continues.
        if (continues
                && tables.values().stream().anyMatch(choice -> !choice.equals(ColumnChoice.ALL))) {
            captures.views(name).rewriteAll();
        }
        answer(notes, context);
    }

    private void alter(Statement.AlterCapture alter, HandlerContext context) {
        String name = named(alter.name(), context, alter.change());
        CaptureAlterations capture =
                new CaptureAlterations(captures, name, context.query()::checkAlive);
        List<Note> notes =
                switch (alter.change()) {
                    case CaptureChange.Pause _ -> capture.pause();
                    case CaptureChange.Resume _ -> capture.resume();
                    case CaptureChange.AddTable(CaptureChange.SourceTable table) ->
                            capture.addTable(sourceName(table.name()), choice(table));
                    case CaptureChange.DropTable(TableName table) ->
                            capture.dropTable(sourceName(table));
                    case CaptureChange.Resync resync ->
                            capture.resync(
                                    resync.table() == null ? null : sourceName(resync.table()));
                    case CaptureChange.SetConnection(String url) ->
                            capture.setConnection(SourceUrl.parse(url));
                    case CaptureChange.ModifySettings(List<Setting> settings) ->
                            capture.modify(settings(settings));
                    case CaptureChange.EraseColumn(TableName table, String column) ->
                            capture.eraseColumn(sourceName(table), column);
                    case CaptureChange.Erase erase ->
                            capture.erase(
                                    sourceName(erase.table()),
                                    columns -> context.binder().expression(erase.where(), columns));
                };
        if (mayErase(alter.change())) {
            captures.views(name).rewriteAll();
        }
        answer(notes, context);
    }

    private static boolean mayErase(CaptureChange change) {
        return change instanceof CaptureChange.Erase
                || change instanceof CaptureChange.EraseColumn
                || (change instanceof CaptureChange.AddTable(CaptureChange.SourceTable table)
                        && !table.columns().isEmpty());
    }

    /// What a dropped capture has left can still be erased.
    private static String named(String name, HandlerContext context, CaptureChange change) {
        Optional<CaptureState> state =
                stateOf(name, context)
                        .filter(_ ->
                                change instanceof CaptureChange.Erase
                                        || change instanceof CaptureChange.EraseColumn);
        state.ifPresent(_ -> leaveTransaction(context));
        return state.map(CaptureState::database).orElseGet(() -> named(name, context));
    }

    private void drop(Statement.DropCapture drop, HandlerContext context) {
        if (!drop.ifExists() || find(drop.name(), context).isPresent()) {
            answer(
                    new CaptureCreation(captures).drop(named(drop.name(), context), drop.force()),
                    context);
        }
    }

    private void check(Statement.CheckCapture check, HandlerContext context) {
        context.results()
                .answerText(
                        List.of(
                                "table",
                                "source_rows",
                                "rows",
                                "source_checksum",
                                "checksum",
                                "result"),
                        context.isDescribing()
                                ? List.of()
                                : new SourceComparison(
                                                captures,
                                                named(check.name(), context),
                                                context.query()::checkAlive)
                                        .run().stream()
                                                .map(result ->
                                                        List.of(
                                                                result.table(),
                                                                String.valueOf(
                                                                        result.source().rows()),
                                                                String.valueOf(
                                                                        result.here().rows()),
                                                                HexFormat.of()
                                                                        .toHexDigits(
                                                                                result.source()
                                                                                        .checksum()),
                                                                HexFormat.of()
                                                                        .toHexDigits(
                                                                                result.here()
                                                                                        .checksum()),
                                                                result.verdict()))
                                                .toList());
    }
}
