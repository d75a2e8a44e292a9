package io.coppice.engine.admin;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.RowPolicy;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.relation.GuardedTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Enclosure;
import io.coppice.sql.syntax.GrantScope;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// CREATE, ALTER and DROP ROW POLICY.
final class PolicyStatements {
    private record Place(String database, @Nullable String table) {}

    private PolicyStatements() {}

    static void set(Statement.SetRowPolicy set, StatementContext context) {
        Place place = place(set.scope(), context);
        String fullName =
                RowPolicy.fullName(Catalog.checkedName(set.name()), place.database, place.table);
        Enclosure.Condition condition =
                set.condition() == null
                        ? null
                        : new Enclosure.Condition(
                                SqlText.of(set.condition()), context.settings().dialect());
        // A policy on a misspelled name would protect nothing.
        if (place.table == null) {
            String _ = context.catalog().database(place.database);
        } else if (condition != null) {
            context.needOnlyColumns();
            new GuardedTables(context)
                    .check(new TableName(place.database, place.table, Position.START), condition);
        }
        NameChoice to =
                set.to() == null
                        ? null
                        : new NameChoice(
                                set.to().allExcept(),
                                set.to().names().stream().map(context::userNamed).toList());
        UserStatements.change(
                context,
                "set the row policy " + fullName,
                accounts -> {
                    RowPolicy old = accounts.policies().get(fullName);
                    if (set.alters() ? old == null : old != null && !set.orReplace()) {
                        if (set.lenient()) {
                            return;
                        }
                        throw old == null
                                ? unknown(fullName)
                                : new CoppiceException(
                                        ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS,
                                        "The row policy " + fullName + " already exists");
                    }
                    RowPolicy base =
                            set.alters()
                                    ? requireNonNull(old)
                                    : new RowPolicy(
                                            set.name(),
                                            place.database,
                                            place.table,
                                            "",
                                            "",
                                            false,
                                            NameChoice.NONE);
                    RowPolicy policy =
                            new RowPolicy(
                                    base.name(),
                                    base.database(),
                                    base.table(),
                                    condition == null ? base.condition() : condition.text(),
                                    condition == null ? base.dialect() : condition.dialect().name(),
                                    Objects.requireNonNullElse(
                                            set.restrictive(), base.restrictive()),
                                    Objects.requireNonNullElse(to, base.to()));
                    for (String name : policy.to().names()) {
                        User _ = accounts.get(name);
                    }
                    accounts.policies().put(fullName, policy);
                });
    }

    static void drop(Statement.DropRowPolicy drop, StatementContext context) {
        Place place = place(drop.scope(), context);
        List<String> names =
                drop.names().stream()
                        .map(name -> RowPolicy.fullName(name, place.database, place.table))
                        .toList();
        UserStatements.change(
                context,
                "dropped the row policies " + names,
                accounts -> {
                    for (String name : names) {
                        if (accounts.policies().remove(name) == null && !drop.ifExists()) {
                            throw unknown(name);
                        }
                    }
                });
    }

    private static Place place(GrantScope scope, StatementContext context) {
        if (scope.database() != null) {
            return new Place(GrantStatements.database(scope.database(), context), null);
        }
        TableName name = context.environment().place(scope.tables().getFirst());
        return new Place(
                GrantStatements.database(context.catalog().databaseOf(name), context),
                context.catalog()
                        .find(name)
                        .map(table -> table.definition().name())
                        .orElse(name.name()));
    }

    private static CoppiceException unknown(String fullName) {
        return new CoppiceException(
                ErrorCode.UNKNOWN_ROW_POLICY, "There is no row policy " + fullName);
    }
}
