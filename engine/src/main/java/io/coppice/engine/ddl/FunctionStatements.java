package io.coppice.engine.ddl;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.UserFunctions;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Statement;
import java.util.HashSet;
import java.util.Set;

/// CREATE FUNCTION and DROP FUNCTION.
final class FunctionStatements {
    private FunctionStatements() {}

    static void create(Statement.CreateFunction create, StatementContext context) {
        String name = Catalog.checkedName(create.name());
        ExpressionSyntax.Lambda definition = create.definition();
        boolean exists = context.environment().userFunction(name) != null;
        if (exists && create.ifNotExists()) {
            return;
        }
        if ((exists && !create.orReplace())
                || FunctionRegistry.builtIn().identityOf(name) != null
                || AggregateRegistry.names().stream().anyMatch(name::equalsIgnoreCase)) {
            throw definition
                    .position()
                    .error(
                            ErrorCode.FUNCTION_ALREADY_EXISTS,
                            "There is a function " + name + " already.");
        }
        if (Set.copyOf(definition.parameters()).size() < definition.parameters().size()) {
            throw definition
                    .position()
                    .error(ErrorCode.BAD_ARGUMENTS, "Each parameter needs a name of its own.");
        }
        check(definition.body(), name, new HashSet<>(), context);
        context.transaction().stage(UserFunctions.change(name, definition));
        context.commit();
    }

    private static void check(
            ExpressionSyntax part, String name, Set<String> seen, StatementContext context) {

        if (part instanceof ExpressionSyntax.Call call && seen.add(call.name())) {
            if (call.name().equals(name)) {
                throw new CoppiceException(
                        ErrorCode.TOO_DEEP_RECURSION,
                        "The function " + name + " cannot call itself");
            }
            ExpressionSyntax.Lambda other = context.environment().userFunction(call.name());
            if (other != null) {
                check(other.body(), name, seen, context);
            }
        }
        part.children().forEach(child -> check(child, name, seen, context));
    }

    static void drop(Statement.DropFunction drop, StatementContext context) {
        if (context.environment().userFunction(drop.name()) != null) {
            context.transaction().stage(UserFunctions.change(drop.name(), null));
            context.commit();
        } else if (!drop.ifExists()) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "No CREATE FUNCTION has made a function " + drop.name());
        }
    }
}
