package io.coppice.engine.catalog;

import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// What makes a view materialized: the query that runs on each insert into its source.
///
/// @param source the first table that the query reads
/// @param target where the result goes, unless the view holds it itself
public record Feed(Environment.StoredView query, TableName source, @Nullable TableName target) {

    /// The source of a refreshable view, which no insert feeds. No table has this name.
    public static final TableName NO_SOURCE = new TableName("", "", Position.START);

    /// The same feed for a view that has moved to another database, with the tables that were
    /// beside it.
    public Feed moved(String from, String to) {
        UnaryOperator<TableName> move =
                name ->
                        from.equals(name.database())
                                ? new TableName(to, name.name(), name.position())
                                : name;
        return new Feed(
                new Environment.StoredView(
                        query.database().equals(from) ? to : query.database(),
                        query.query(),
                        query.dialect()),
                move.apply(source),
                target == null ? null : move.apply(target));
    }
}
