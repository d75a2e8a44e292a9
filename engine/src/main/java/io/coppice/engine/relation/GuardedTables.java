package io.coppice.engine.relation;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.Grant;
import io.coppice.engine.access.Rights;
import io.coppice.engine.access.RowPolicy;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Enclosure;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.TableTraits;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/// Decides how much of a table or a view the user's query gets: nothing, all, or a [GuardedTable].
/// Every name in a FROM comes through here, so grants on columns, row policies and the definers of
/// views hold for all kinds of table and on every port.
public record GuardedTables(StatementContext context) {
    /// What is assumed of a table whose size is a secret.
    private static final long GUESSED_ROWS = 1_000_000;

    private static final int DEEPEST = 32;
    private static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    private static final ScopedValue<String> SUBJECT = ScopedValue.newInstance();

    /// The errors that quote no row.
    private static final Set<ErrorCode> SHOWN =
            EnumSet.of(
                    ErrorCode.ACCESS_DENIED,
                    ErrorCode.QUERY_WAS_CANCELLED,
                    ErrorCode.TIMEOUT_EXCEEDED,
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    ErrorCode.TOO_MANY_ROWS,
                    ErrorCode.TOO_MANY_BYTES,
                    ErrorCode.TOO_DEEP_SUBQUERIES,
                    ErrorCode.UNKNOWN_DATABASE,
                    ErrorCode.UNKNOWN_TABLE,
                    ErrorCode.UNKNOWN_IDENTIFIER,
                    ErrorCode.UNKNOWN_FUNCTION);

    /// @param whole gives all of the table, once the user is known to have some right to it
    Environment.Stored read(TableDefinition table, Supplier<Environment.Stored> whole) {
        Rights rights = context.rights();
        String database = table.database();
        String name = table.name();
        boolean allColumns = rights.allows(new Grant(Right.SELECT, database, name, null));
        if (Rights.holdsOthersRows(name)) {
            rights.require(Right.READ, database);
            rights.requireUnfiltered(database, null);
        } else if (!allColumns && rights.columns(database, name).isEmpty()) {
            throw rights.lacking(new Grant(Right.READ, database, name, null));
        }
        List<List<RowPolicy>> filters = rights.filters(database, name);
        if (!rights.policies().isEmpty() && filters.isEmpty() && Sharding.isOf(table)) {
            // The shards would answer the cluster's user.
            Sharding shards = Sharding.of(table);
            rights.requireUnfiltered(shards.database(), shards.table());
        }
        Environment.Stored found = whole.get();
        Rights definer =
                found instanceof Environment.StoredView && Declarations.definer(table) != null
                        ? context.definerOf(table).rights()
                        : null;
        boolean hidesPast =
                found instanceof Environment.StoredTable && context.catalog().hidesPast(table);
        if (allColumns && filters.isEmpty() && definer == null && !hidesPast) {
            return found;
        }
        Table rows = found instanceof Environment.StoredTable stored ? stored.table() : null;
        GuardedTable.Guard guard =
                new GuardedTable.Guard(
                        table.qualifiedName(),
                        column -> checkColumn(column, table, rights, !filters.isEmpty()),
                        rows != null && filters.isEmpty() ? rows.estimatedRows() : GUESSED_ROWS,
                        failure -> rights.isAdmin() ? failure : masked(failure, table));
        Function<Boolean, Enclosure> inside =
                isFinal ->
                        enclosing(
                                guard,
                                () -> {
                                    TableName place = new TableName(database, name, Position.START);
                                    Enclosure enclosure =
                                            context.with(
                                                    definer == null ? rights : definer,
                                                    () ->
                                                            new Enclosure(
                                                                    definer == null
                                                                            ? context.environment()
                                                                            : StatementEnvironment
                                                                                    .withDefaultSettings(
                                                                                            context),
                                                                    found,
                                                                    place,
                                                                    isFinal));
                                    filters.forEach(any ->
                                            require(
                                                    enclosure,
                                                    rights,
                                                    any.stream()
                                                            .map(policy ->
                                                                    new Enclosure.Condition(
                                                                            policy.condition(),
                                                                            Dialect.named(
                                                                                    policy
                                                                                            .dialect())))
                                                            .toList()));
                                    return enclosure;
                                });
        return new Environment.StoredTable(
                new GuardedTable(
                        inside.apply(false),
                        guard,
                        rows == null || rows.asFinal() == null ? null : () -> inside.apply(true)),
                new TableTraits(
                        Set.of(),
                        Map.of(),
                        null,
                        List.of(),
                        found instanceof Environment.StoredTable stored
                                ? stored.traits().textSearches()
                                : List.of()));
    }

    /// Throws unless a condition can be a row policy of a table.
    public void check(TableName table, Enclosure.Condition condition) {
        TableDefinition _ = context.catalog().tableOrView(table).definition();
        require(
                context.with(
                        Rights.OWNER,
                        () ->
                                new Enclosure(
                                        context.environment(),
                                        context.environment()
                                                .find(table.databaseOr(""), table.name()),
                                        table,
                                        false)),
                context.rights(),
                List.of(condition));
    }

    /// Only an administrator of the server writes a policy, so its subqueries may read anything.
    private void require(Enclosure enclosure, Rights subject, List<Enclosure.Condition> any) {
        Enclosure _ =
                context.with(
                        subject.unrestricted(),
                        () -> {
                            ScopedValue.where(SUBJECT, subject.user())
                                    .run(() -> enclosure.requireAny(any));
                            return enclosure;
                        });
    }

    /// Whether a row policy's condition is being bound.
    static boolean isInPolicy() {
        return SUBJECT.isBound();
    }

    /// What `currentUser()` gives. In a policy it is the user to whom the policy applies, or a
    /// materialized view could collect for its definer the rows of whoever inserts.
    String currentUser() {
        return SUBJECT.orElse(context.user().name());
    }

    /// Subqueries run while they are bound, so binding is concealed as well.
    private Enclosure enclosing(GuardedTable.Guard guard, Supplier<Enclosure> binding) {
        int depth = DEPTH.orElse(0);
        if (depth == DEEPEST) {
            throw new CoppiceException(
                    ErrorCode.TOO_DEEP_SUBQUERIES,
                    guard.name()
                            + " reads itself, or lies under more than "
                            + DEEPEST
                            + " views with definers or policies");
        }
        try {
            return ScopedValue.where(DEPTH, depth + 1)
                    .call(() -> context.query().concealing(binding));
        } catch (CoppiceException failure) {
            throw guard.masking().apply(failure);
        }
    }

    private static void checkColumn(
            Table.TableColumn column, TableDefinition table, Rights rights, boolean filtered) {
        rights.require(new Grant(Right.SELECT, table.database(), table.name(), column.name()));
        // A row's place tells how many rows lie before it.
        if (filtered && column.hidden() && column.name().startsWith("_part")) {
            rights.requireUnfiltered(table.database(), table.name());
        }
    }

    /// An error from inside a table or a view, fit for a user who may not see all that it reads.
    public static CoppiceException masked(CoppiceException failure, TableDefinition table) {
        return SHOWN.contains(failure.code())
                ? failure
                : new CoppiceException(
                        failure.code(),
                        "Reading "
                                + table.qualifiedName()
                                + " failed in its definition or its row policy. The cause may quote hidden rows, so only an administrator is told it");
    }
}
