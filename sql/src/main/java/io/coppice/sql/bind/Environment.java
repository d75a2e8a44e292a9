package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.vector.Batch;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Relation;
import java.util.List;

/// All that the binder knows of the world, for one statement.
public interface Environment {
    /// What a name in FROM can stand for.
    sealed interface Stored {}

    record StoredTable(Table table) implements Stored {}

    /// A view: its query as text, and the database in which its names are looked up.
    record StoredView(String database, String query) implements Stored {}

    /// Finds a table or a view, or throws an error for the user: the binder adds the position.
    /// [Names#match] has the rule for letter case.
    Stored find(String database, String name);

    /// Finds a table's past rows, for FOR SYSTEM_TIME.
    default Stored findVersioned(
            String database, String name, Relation.Period period, List<Literal> times) {
        throw new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                database
                        + "."
                        + name
                        + " keeps no history. FOR SYSTEM_TIME needs a table of a capture");
    }

    /// Calls a function whose name starts with `system$`. These tell about tables, and take
    /// constants.
    default Literal systemFunction(String name, List<Literal> arguments) {
        throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, name + " cannot be used here");
    }

    /// Calls a table function, or throws an error for the user. An argument that is a bare word,
    /// such as a format's name, comes as a string.
    Table tableFunction(String name, List<Literal> arguments);

    /// Its database is the one that names without a database are in.
    FunctionContext functionContext();

    /// Whether the missing side of an outer join is NULL, rather than zeros and empty strings.
    boolean joinUseNulls();

    /// Whether a key that a grouping set lacks is NULL, rather than zero or an empty string.
    default boolean groupByUseNulls() {
        return true;
    }

    /// Runs the optimised plan of a subquery, and gives all its rows, on the heap.
    Batch run(Plan plan);
}
