package io.coppice.sql.dialect;

import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// The rules by which a session's statements are understood. All dialects have one syntax tree and
/// one plan, and nothing below the binder knows which of them asked.
///
/// For example, `SELECT x + 1 AS x FROM t WHERE x > 0` is the same tree in both. ClickHouse's
/// filter reads the alias, and PostgreSQL's reads the column.
///
/// A later module adds a dialect as a [ServiceLoader] provider of this interface, so that stored
/// text can be read wherever its name turns up.
public interface Dialect {
    Dialect CLICKHOUSE = new ClickHouseDialect();

    /// The dialect of whatever is stored without one. Canonical text is also spelled in it.
    Dialect STORED = CLICKHOUSE;

    /// The dialect of a [#name], as it was stored or sent by another server.
    static Dialect named(String name) {
        return name.equalsIgnoreCase(CLICKHOUSE.name()) ? CLICKHOUSE : ProvidedDialects.named(name);
    }

    String name();

    /// Cuts text into the grammar's tokens. They end with EOF, or with one that cannot be read.
    List<Token> tokens(String sql, Position start);

    /// Canonical text, spelled so that a session of this dialect reads the same tokens from it.
    String spelled(String canonical);

    /// Whether ORDER BY and LIMIT after the last SELECT of a UNION, INTERSECT or EXCEPT are for the
    /// whole query. If not, they are for that SELECT.
    boolean ordersWholeSetOperation();

    /// The identity of the scalar function that a name or an operator's name means, if any.
    @Nullable String function(String name);

    /// The function that `EXTRACT(EPOCH FROM x)` calls.
    String epochFunction();

    /// The tree of a cast that was written in this dialect.
    ExpressionSyntax.Cast cast(ExpressionSyntax value, TypeSyntax type, Position position);

    /// Whether a cast is the standard's, which keeps NULL and rounds, rather than ClickHouse's,
    /// which refuses NULL and cuts.
    boolean namesStandardType(TypeSyntax written, DataType type);

    /// Whether a name that is both an alias of a SELECT and a column of its FROM means the alias.
    /// If not, only a key of ORDER BY does.
    boolean aliasHidesColumn();

    /// Whether a function that is written in SQL wins over a built-in one of the same name.
    boolean definitionHidesBuiltIn();

    /// The type that the client is told for an item of a select list. It holds every value that the
    /// item can have.
    DataType resultType(ExpressionSyntax item, DataType computed);
}
