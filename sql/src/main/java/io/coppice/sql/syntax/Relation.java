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

    record TableFunction(String name, List<ExpressionSyntax> arguments, Position position)
            implements Relation {}

    record Derived(QuerySyntax query, Position position) implements Relation {}
}
