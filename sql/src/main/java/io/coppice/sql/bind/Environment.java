package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Recursion;
import io.coppice.sql.plan.SharedPlan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// All that the binder knows of the world, for one statement.
public interface Environment {
    /// What a name in FROM can stand for.
    sealed interface Stored {}

    record StoredTable(Table table, TableTraits traits) implements Stored {
        public StoredTable(Table table) {
            this(table, TableTraits.NONE);
        }
    }

    /// The rows of some other tables together.
    ///
    /// @param fields its columns, which each table gives by name; without any, all that the tables
    ///   have
    record Merged(List<TableName> tables, List<Field> fields, TableTraits traits)
            implements Stored {}

    /// A table whose columns are computed from those of another.
    ///
    /// @param columns stand for the other's columns, in their order
    /// @param key the names of the outputs that are its primary key, if it has one
    record ProjectedTable(Table table, List<Column> columns, List<Output> outputs, List<String> key)
            implements Stored {
        public ProjectedTable(Table table, List<Column> columns, List<Output> outputs) {
            this(table, columns, outputs, List.of());
        }

        /// A hidden one can be named, but is no part of `*`.
        public record Output(String name, Expression value, boolean hidden) {}
    }

    /// A view.
    ///
    /// @param database where its names are looked up
    /// @param query canonical text
    /// @param dialect gives the text its meaning, whoever reads the view
    record StoredView(String database, String query, Dialect dialect) implements Stored {
        public StoredView(String database, String query) {
            this(database, query, Dialect.STORED);
        }
    }

    /// Finds a table or a view, or throws an error for the user: the binder adds the position.
    /// [Names#match] has the rule for letter case.
    Stored find(String database, String name);

    /// Where a table of this name is looked for: in which database, and under which name there.
    ///
    /// @param current the database of the statement, or of the view that is being read
    /// @param inView whether a stored query has the name, which then means no temporary table
    /// @param dialect that of the text with the name
    default TableName locate(TableName name, String current, boolean inView, Dialect dialect) {
        return new TableName(name.databaseOr(current), name.name(), name.position());
    }

    /// Finds a table's past rows, for FOR SYSTEM_TIME.
    default Stored findVersioned(
            String database, String name, Relation.Period period, List<Literal> times) {
        throw withoutHistory(database, name);
    }

    /// The versions from which `changes()` finds what happened after one time, up to and with
    /// another.
    ///
    /// @param versions at least those that began or ended then, with the hidden columns
    ///   `_valid_from` and `_valid_to`. They may also have `_xid`, `_actor` and `_reason`, and the
    ///   same after `_ended`.
    /// @param key the columns that identify a row, if any do
    record Changed(Stored versions, List<String> key) {
        /// The name of the hidden columns that, if there are any, are compared in a column's place.
        public static String exactName(String column) {
            return "\0" + column;
        }
    }

    /// Finds a table's versions for `changes()`. If `to` lies in the future, it asks for all that
    /// is known.
    default Changed findChanges(String database, String name, Literal from, Literal to) {
        throw withoutHistory(database, name);
    }

    /// The time that `AS OF`, `AT` or `BEFORE` names.
    default Instant moment(Relation.Period period, Literal given) {
        throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, "The past cannot be read here");
    }

    /// The time of the setting `as_of`, if the statement reads the past.
    default @Nullable Literal pastTime() {
        return null;
    }

    static CoppiceException withoutHistory(String database, String name) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                database
                        + "."
                        + name
                        + " keeps no history. FOR SYSTEM_TIME, AT and changes() need a table of a capture, or one with SETTINGS history_retention = '7 days'");
    }

    /// Calls a function whose name starts with `system$`. These tell about tables, and take
    /// constants.
    default Literal systemFunction(String name, List<Literal> arguments) {
        throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, name + " cannot be used here");
    }

    /// The value of `$number`.
    ///
    /// @param expected the type that its place calls for, if there is one. A value that came
    ///   without a type takes it.
    default Literal parameter(int number, @Nullable DataType expected) {
        throw new CoppiceException(
                ErrorCode.UNKNOWN_QUERY_PARAMETER, "There is no parameter $" + number);
    }

    /// Whether a parameter has a type of its own, rather than that of its place.
    default boolean hasType(int parameter) {
        return true;
    }

    /// The collation of text that names none, in a database. Empty stands for the order of bytes.
    default String collation(String database) {
        return "";
    }

    /// A type that has been given a name in a database, such as an enum of a capture's source.
    default @Nullable DataType namedType(String database, String name) {
        return null;
    }

    /// The session's dialect.
    default Dialect dialect() {
        return Dialect.CLICKHOUSE;
    }

    /// Whether [#definition] knows the function.
    default boolean defines(String function) {
        return false;
    }

    /// The body of a function that is written in SQL, with `$1` for its first argument.
    default ExpressionSyntax definition(String function, List<DataType> arguments) {
        throw new CoppiceException(ErrorCode.UNKNOWN_FUNCTION, "Unknown function " + function);
    }

    /// The tables of a database whose names match a regular expression, and which the user may
    /// read.
    default List<TableName> tablesMatching(String database, String pattern) {
        return List.of();
    }

    /// The function of CREATE FUNCTION with this name, if there is one.
    default ExpressionSyntax.@Nullable Lambda userFunction(String name) {
        return null;
    }

    /// The rows of a dictionary or, for `joinGet`, of a table with the engine Join.
    default Lookup lookup(TableName name, boolean isJoin) {
        throw new CoppiceException(
                ErrorCode.BAD_ARGUMENTS, "A key or an index cannot read " + name);
    }

    /// Calls a table function, or throws an error for the user. An argument that is a bare word,
    /// such as a format's name, comes as a string.
    Table tableFunction(String name, List<Literal> arguments);

    /// Its database is the one that names without a database are in.
    FunctionContext functionContext();

    default QuerySettings settings() {
        return QuerySettings.DEFAULT;
    }

    /// Throws if the statement was cancelled, or has run out of time.
    default void checkAlive() {}

    /// Runs a plan, and keeps its rows as a table until the statement ends. Null if the statement
    /// runs nothing.
    default @Nullable Table hold(SharedPlan plan) {
        return null;
    }

    /// A table for a recursive WITH query with these columns.
    ///
    /// @param firstRows about how many rows its first round has
    default Recursion recursion(String name, List<Field> fields, long firstRows) {
        throw new CoppiceException(ErrorCode.NOT_IMPLEMENTED, "WITH RECURSIVE cannot be used here");
    }

    /// Runs the optimised plan of a subquery, and gives all its rows, on the heap.
    Batch run(Plan plan);

    /// Where the statement's own text would look for a table. Unlike [#locate], it refuses nothing.
    default TableName place(TableName name) {
        return name;
    }
}
