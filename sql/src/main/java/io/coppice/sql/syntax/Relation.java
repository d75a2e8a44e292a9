package io.coppice.sql.syntax;

import java.util.List;

/// Something that a query reads rows from.
public sealed interface Relation {
    Position position();

    /// A table, a view or a WITH query.
    record Named(TableName name) implements Relation {
        @Override
        public Position position() {
            return name.position();
        }
    }

    /// A table as it was: `name FOR SYSTEM_TIME ...`.
    record Versioned(TableName name, Period period, List<ExpressionSyntax> times)
            implements Relation {
        @Override
        public Position position() {
            return name.position();
        }
    }

    /// AS_OF has one time and ALL has none. BETWEEN includes its second time, and FROM_TO does not.
    /// The others are Snowflake's, and have one argument. They come down to AS_OF.
    enum Period {
        AS_OF,
        BETWEEN,
        FROM_TO,
        ALL,
        AT_OFFSET,
        AT_STATEMENT,
        BEFORE_TIMESTAMP,
        BEFORE_OFFSET,
        BEFORE_STATEMENT;

        public boolean isMoment() {
            return this != BETWEEN && this != FROM_TO && this != ALL;
        }
    }

    record TableFunction(String name, List<ExpressionSyntax> arguments, Position position)
            implements Relation {}

    /// What a function gave at an earlier time: `iceberg(...) FOR SYSTEM_TIME AS OF ...`.
    record VersionedCall(TableFunction call, Period period, List<ExpressionSyntax> times)
            implements Relation {
        @Override
        public Position position() {
            return call.position();
        }
    }

    record Derived(QuerySyntax query, Position position) implements Relation {}

    /// `LATERAL (query)`, which may read the tables before it.
    record Lateral(QuerySyntax query, Position position) implements Relation {}

    /// `VALUES (...), (...)`.
    record Values(List<List<ExpressionSyntax>> rows, Position position) implements Relation {}

    /// Joins in parentheses.
    record Joined(QuerySyntax.From from, Position position) implements Relation {}

    /// `ROWS FROM (f(x), g(y)) WITH ORDINALITY`: the rows of some functions side by side.
    record RowsFrom(List<DefinedCall> calls, boolean numbered, Position position)
            implements Relation {}

    /// A call, with the columns of `AS (a int, b text)` if its function gives any record.
    record DefinedCall(TableFunction call, List<Definition> columns) {}

    record Definition(String name, TypeSyntax type) {}
}
