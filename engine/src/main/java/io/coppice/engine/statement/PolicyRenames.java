package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.RowPolicy;
import io.coppice.engine.catalog.Catalog;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import java.util.function.Predicate;

/// A row policy belongs to a name. This refuses the renames that would take rows from under one.
final class PolicyRenames {
    private PolicyRenames() {}

    static void check(Statement statement, StatementContext context) {
        switch (statement) {
            case Statement.RenameTable rename ->
                    rename.renamings().forEach(each -> check(each.from(), each.to(), context));
            case Statement.ExchangeTables exchange -> {
                check(exchange.first(), exchange.second(), context);
                check(exchange.second(), exchange.first(), context);
            }
            case Statement.RenameDatabase rename ->
                    context.catalog()
                            .findDatabase(rename.from())
                            .ifPresent(database ->
                                    refuse(policy -> policy.isOn(database, null), context));
            case Statement.UndropTable undrop when undrop.as() != null -> {
                Catalog catalog = context.catalog();
                String from = catalog.databaseFor(undrop.name());
                String to = catalog.databaseFor(undrop.as());
                String name = undrop.as().name();
                refuse(
                        policy ->
                                policy.isOn(
                                                catalog.findDatabase(from).orElse(from),
                                                undrop.name().name())
                                        && !policy.isOn(catalog.findDatabase(to).orElse(to), name),
                        context);
            }
            default -> {}
        }
    }

    private static void check(TableName from, TableName to, StatementContext context) {
        Catalog catalog = context.catalog();
        // In a list of renames, an earlier one may bring the table there.
        String database = catalog.findDatabase(catalog.databaseOf(from)).orElse("");
        String table =
                catalog.find(from).map(found -> found.definition().name()).orElse(from.name());
        String target = catalog.findDatabase(catalog.databaseFor(to)).orElse("");
        refuse(policy -> policy.isOn(database, table) && !policy.isOn(target, to.name()), context);
    }

    private static void refuse(Predicate<RowPolicy> isLeft, StatementContext context) {
        for (RowPolicy policy : context.services().users().policies()) {
            if (isLeft.test(policy)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "Under a new name, the rows would escape the row policy "
                                + policy.fullName()
                                + ". Drop the policy first");
            }
        }
    }
}
