package io.coppice.capture.statement;

import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.engine.spi.DatabaseProvider;
import io.coppice.engine.spi.HandlerContext;
import io.coppice.postgres.type.LabelType;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.Optional;

/// CREATE DATABASE with `ENGINE = MaterializedPostgreSQL`, which makes a capture, and DROP DATABASE
/// of what a dropped capture has left.
record CapturedDatabases(CaptureStatements statements) implements DatabaseProvider {

    @Override
    public String engine() {
        return MaterializedPostgreSql.ENGINE;
    }

    @Override
    public void create(Statement.CreateDatabase create, HandlerContext context) {
        MaterializedPostgreSql spelling = MaterializedPostgreSql.of(create, context);
        statements.create(
                create.name(),
                create.ifNotExists(),
                spelling.url(),
                spelling.tables(),
                spelling.settings(),
                context);
    }

    @Override
    public boolean owns(String database, Snapshot snapshot) {
        return CaptureState.of(snapshot, database).isPresent();
    }

    @Override
    public void drop(String database, HandlerContext context) {
        CaptureState state = CaptureState.of(context.catalog().snapshot(), database).orElseThrow();
        if (state.definition().mode() != Definition.Mode.DROPPED) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The database "
                            + state.database()
                            + " belongs to a capture. Run DROP CAPTURE first, which removes its slot from the source");
        }
        CaptureState.forget(context.transaction(), state.database());
        context.transaction().stage(new Change.DropDatabase(state.database()));
        context.commit();
    }

    @Override
    public boolean has(String database, String name, Snapshot snapshot) {
        return CaptureState.of(snapshot, database)
                .filter(state ->
                        snapshot.table(database, name) != null
                                || state.view(name).isPresent()
                                || new DerivedNames(state).partition(name).isPresent())
                .isPresent();
    }

    @Override
    public boolean hasChildren(String database, String name, Snapshot snapshot) {
        return CaptureState.of(snapshot, database)
                .flatMap(state -> state.table(name))
                .filter(table -> table.source().partitioned() || table.source().leaves().size() > 1)
                .isPresent();
    }

    @Override
    public String collation(String database, Snapshot snapshot) {
        return CaptureState.of(snapshot, database)
                .flatMap(state ->
                        state.tablesWith("collation")
                                .filter(table -> table.status() != FollowedTable.Status.DROPPED)
                                .findFirst())
                .map(table -> table.source().collation())
                .orElse("");
    }

    /// The enums are those of the followed columns.
    @Override
    public Optional<DataType> type(String database, String name, Snapshot snapshot) {
        return CaptureState.of(snapshot, database).stream()
                .flatMap(state -> state.tablesWith(name))
                .filter(table -> table.status() != FollowedTable.Status.DROPPED)
                .flatMap(table -> table.stored().layout().live().stream())
                .map(held -> held.type().single())
                .filter(type ->
                        type.base() instanceof LabelType labels && labels.name().equals(name))
                .findFirst();
    }
}
