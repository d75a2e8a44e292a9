package io.coppice.postgres.script;

import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What a PostgreSQL client asks for: work of the engine, or a change to its connection.
public sealed interface ConnectionStatement {
    record Nothing() implements ConnectionStatement {}

    /// A statement for the engine, with the rows of an INSERT in the format `Values`.
    record Run(Command command, String sql, String values) implements ConnectionStatement {}

    record CopyOption(String name, String value) {}

    record CopyIn(TableName table, List<String> columns, List<CopyOption> options)
            implements ConnectionStatement {}

    record CopyOut(Command query, List<CopyOption> options) implements ConnectionStatement {}

    /// A value of null restores the one that the connection began with.
    ///
    /// @param local whether it lasts only until the transaction ends
    record Set(String name, @Nullable List<String> values, boolean local, String tag)
            implements ConnectionStatement {}

    record ResetAll() implements ConnectionStatement {}

    record DiscardAll() implements ConnectionStatement {}

    record DiscardTemporary() implements ConnectionStatement {}

    /// One that frees or refreshes what Coppice does not have, such as UNLISTEN and ANALYZE.
    record Needless(String tag) implements ConnectionStatement {}

    /// `PREPARE name (types) AS statement`.
    record Prepare(String name, List<TypeSyntax> types, PostgresScript.Entry statement)
            implements ConnectionStatement {}

    /// `EXECUTE name (arguments)`.
    record Execute(String name, List<ExpressionSyntax> arguments) implements ConnectionStatement {}

    /// `DECLARE name CURSOR FOR query`.
    ///
    /// @param holds whether it outlives its transaction
    record Declare(String name, boolean binary, boolean scrolls, boolean holds, Run query)
            implements ConnectionStatement {}

    /// FETCH or MOVE.
    ///
    /// @param count of rows, or the place of one; negative goes back
    record Fetch(String name, Motion motion, long count, boolean sendsRows)
            implements ConnectionStatement {}

    enum Motion {
        /// Over so many rows.
        THROUGH,
        /// To the one row so far from the current one.
        RELATIVE,
        /// To the one row so far from the start or, if negative, from the end.
        ABSOLUTE
    }

    /// No name means all.
    record Close(@Nullable String name) implements ConnectionStatement {}

    /// No name means all.
    record Deallocate(@Nullable String name) implements ConnectionStatement {}

    /// What a statement says of a transaction. What it does not say is null.
    record Modes(@Nullable String isolation, @Nullable Boolean readOnly) {}

    record Begin(Modes modes) implements ConnectionStatement {}

    /// `SET TRANSACTION`, or with `lasting` `SET SESSION CHARACTERISTICS`.
    record SetModes(Modes modes, boolean lasting) implements ConnectionStatement {}

    record End(boolean commits) implements ConnectionStatement {}

    record Savepoint(String name) implements ConnectionStatement {}

    record Release(String name) implements ConnectionStatement {}

    record RollBackTo(String name) implements ConnectionStatement {}
}
