package io.coppice.engine.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.access.Grant;
import io.coppice.engine.access.Rights;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Looks up names in one snapshot, in any letter case where that is unambiguous.
///
/// @param current the database of names that give none
/// @param rights whose view of the snapshot this is: a database or a table on which they hold
///   nothing is hidden
/// @param temporary the database of the session's temporary tables, if it has one. No other
///   session's shows.
/// @param path the schemas in which names that give none are looked for. Without any, that is the
///   current database.
public record Catalog(
        Snapshot snapshot,
        String current,
        Rights rights,
        @Nullable String temporary,
        List<String> path) {
    /// What a statement calls the database of its session's temporary tables.
    public static final String TEMPORARY = "pg_temp";

    /// PostgreSQL's default schema. It means the current database, unless one has that name.
    public static final String PUBLIC = TableName.PUBLIC;

    private static final Pattern TEMPORARY_NAME = Pattern.compile(TEMPORARY + "_[0-9a-f]{32}");

    /// The database of the system tables. Nothing of it is stored.
    public static final String SYSTEM = "system";

    private static final int LONGEST_NAME = 1024;

    public Catalog(Snapshot snapshot, String current, Rights rights) {
        this(snapshot, current, rights, null, List.of());
    }

    public static String newTemporaryName() {
        return TEMPORARY + "_" + UUID.randomUUID().toString().replace("-", "");
    }

    public static boolean isTemporary(String database) {
        return database.startsWith(TEMPORARY) && TEMPORARY_NAME.matcher(database).matches();
    }

    /// The name `default` is no secret, and clients start there.
    public boolean shows(String database) {
        return isTemporary(database)
                ? database.equals(temporary)
                : rights.knows(database) || database.equals(Store.DEFAULT_DATABASE);
    }

    /// The database in which a table of this name is looked for. A temporary table hides another.
    public String databaseOf(TableName name) {
        if (name.database() == null) {
            if (temporary != null
                    && !path.contains(TEMPORARY)
                    && snapshot.table(temporary, name.name()) != null) {
                return temporary;
            }
            for (String schema : path) {
                String database = databaseNamed(schema);
                if (shows(database)
                        && rights.sees(database, name.name())
                        && snapshot.table(database, name.name()) != null) {
                    return database;
                }
            }
        }
        return databaseFor(name);
    }

    /// The database in which a new table of this name lies.
    public String databaseFor(TableName name) {
        return name.database() == null ? home() : databaseNamed(name.database());
    }

    /// The database of new tables whose names give none: the first on the path that exists, or else
    /// the first.
    public String home() {
        return path.isEmpty()
                ? current
                : path.stream()
                        .map(this::databaseNamed)
                        .filter(database ->
                                database.equals(TEMPORARY) || findDatabase(database).isPresent())
                        .findFirst()
                        .orElse(path.getFirst());
    }

    /// The database that a schema's name stands for.
    public String databaseNamed(String schema) {
        if (!(schema.equals(PUBLIC) || schema.equals(TEMPORARY))
                || snapshot.databases().contains(schema)) {
            return schema;
        }
        return schema.equals(PUBLIC) ? current : Objects.requireNonNullElse(temporary, schema);
    }

    /// The tables and views that the user may know of. One that it may not read whole seems empty.
    public List<TableVersion> tables() {
        return snapshot.tables().stream()
                .filter(table ->
                        sees(table.definition())
                                && !Declarations.isDetached(table.definition())
                                && shows(table.definition().database()))
                .map(table ->
                        readsWhole(table.definition())
                                ? table
                                : TableVersion.of(table.definition(), List.of()))
                .toList();
    }

    public List<TableVersion> readableTables() {
        return snapshot.tables().stream()
                .filter(table ->
                        readsWhole(table.definition())
                                && !Declarations.isDetached(table.definition())
                                && shows(table.definition().database()))
                .toList();
    }

    public boolean sees(TableDefinition table) {
        return rights.sees(table.database(), table.name());
    }

    public boolean readsWhole(TableDefinition table) {
        return rights.readsWhole(table.database(), table.name()) && !hidesPast(table);
    }

    /// Whether it is a capture's table, whose past the user may not read. Its parts still hold
    /// versions that have ended, and so their statistics tell of those.
    public boolean hidesPast(TableDefinition table) {
        return !rights.isAdmin()
                && snapshot.table(table.database(), Rights.CAPTURE_LOG) != null
                && !rights.allows(new Grant(Right.HISTORY, table.database(), table.name(), null));
    }

    /// Whether the user may read all rows and columns of a table, at any time.
    public boolean readsPast(TableDefinition table) {
        return readsWhole(table)
                && shows(table.database())
                && rights.allows(new Grant(Right.HISTORY, table.database(), table.name(), null));
    }

    /// Requires the right to add rows to a table. One with a unique key tells which keys it has.
    public void requireWrite(TableDefinition table) {
        rights.require(new Grant(Right.WRITE, table.database(), table.name(), null));
        if (!rights.isAdmin() && !table.schema().uniqueKey().isEmpty()) {
            rights.requireUnfiltered(table.database(), table.name());
        }
    }

    /// The databases' names, sorted.
    public List<String> databases() {
        return Stream.concat(
                        snapshot.databases().stream()
                                .filter(name -> shows(name) && !isTemporary(name)),
                        Stream.of(SYSTEM))
                .sorted()
                .toList();
    }

    public Optional<String> findDatabase(String name) {
        return snapshot.databases().contains(name) && shows(name)
                ? Optional.of(name)
                : Names.match(name, databases());
    }

    public String database(String name) {
        Optional<String> found = findDatabase(name);
        if (found.isPresent()) {
            return found.get();
        }
        requireSight(name);
        throw new CoppiceException(
                ErrorCode.UNKNOWN_DATABASE,
                "The database " + name + " does not exist." + Suggestions.hint(name, databases()));
    }

    /// The refusal is the same whether the database exists or not.
    private void requireSight(String database) {
        if (!rights.knows(database)) {
            rights.require(Right.READ, database);
        }
    }

    /// A database whose tables statements may change.
    public String writableDatabase(String name) {
        String database = database(name);
        if (database.equals(SYSTEM)) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The database system and its tables cannot be changed");
        }
        return database;
    }

    public boolean isSystem(TableName name) {
        return findDatabase(databaseOf(name)).filter(SYSTEM::equals).isPresent();
    }

    /// A stored table or view.
    public Optional<TableVersion> find(TableName name) {
        return findEvenDetached(name).filter(table -> !Declarations.isDetached(table.definition()));
    }

    public Optional<TableVersion> findEvenDetached(TableName name) {
        return findDatabase(databaseOf(name))
                .filter(rights::knows)
                .flatMap(database -> {
                    TableVersion exact = snapshot.table(database, name.name());
                    return exact != null && sees(exact.definition())
                            ? Optional.of(exact)
                            : Names.match(name.name(), names(database))
                                    .map(match -> snapshot.table(database, match));
                });
    }

    public TableVersion tableOrView(TableName name) {
        String database = writableDatabase(databaseOf(name));
        requireSight(database);
        return find(name)
                .orElseThrow(() ->
                        // The refusal is the same whether the table exists or not.
                        !rights.sees(database, name.name())
                                ? rights.lacking(new Grant(Right.READ, database, name.name(), null))
                                : new CoppiceException(
                                        ErrorCode.UNKNOWN_TABLE,
                                        "The table "
                                                + database
                                                + "."
                                                + name.name()
                                                + (findEvenDetached(name).isPresent()
                                                        ? " is detached. ATTACH TABLE brings it back"
                                                        : " does not exist."
                                                                + Suggestions.hint(
                                                                        name.name(),
                                                                        names(database)))));
    }

    /// A table that holds rows.
    public TableVersion table(TableName name) {
        TableVersion table = tableOrView(name);
        TableDefinition definition = table.definition();
        if (Declarations.isView(definition)) {
            throw name.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            definition.qualifiedName()
                                    + " is a view, and this statement needs a table.");
        }
        return table;
    }

    private List<String> names(String database) {
        return snapshot.tables(database).stream()
                .map(TableVersion::definition)
                .filter(this::sees)
                .map(TableDefinition::name)
                .toList();
    }

    /// Refuses a name that nothing new may have.
    public static String checkedName(String name) {
        if (name.isEmpty() || name.length() > LONGEST_NAME) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A name has 1 to "
                            + LONGEST_NAME
                            + " characters, and this one has "
                            + name.length());
        }
        return name;
    }
}
