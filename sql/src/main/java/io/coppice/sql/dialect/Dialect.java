package io.coppice.sql.dialect;

import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// The rules by which a session's statements are understood. All dialects have one syntax tree and
/// one plan, and nothing below the binder knows which of them asked.
///
/// For example, `SELECT 7 / 2` is the same tree in both. ClickHouse's binds it to a division of
/// floats, and PostgreSQL's to one of integers.
///
/// A later module adds a dialect as a [ServiceLoader] provider of this interface, so that stored
/// text can be read wherever its name turns up.
public interface Dialect {
    Dialect CLICKHOUSE = new ClickHouseDialect();

    /// The dialect of whatever is stored without one. Canonical text is also spelled in it.
    Dialect STORED = CLICKHOUSE;

    /// The name of the dialect that says what the standard's clauses mean where ClickHouse has
    /// none.
    String STANDARD = "postgresql";

    /// The dialect of a [#name], as it was stored or sent by another server.
    static Dialect named(String name) {
        return name.equalsIgnoreCase(CLICKHOUSE.name()) ? CLICKHOUSE : ProvidedDialects.named(name);
    }

    String name();

    /// Cuts text into the grammar's tokens. They end with EOF, or with one that cannot be read.
    List<Token> tokens(String sql, Position start);

    /// Finds where statements end, for a dialect that does not quote as ClickHouse's does. From a
    /// statement's first byte in a script, it gives the place of its `;`, or the script's length.
    @Nullable IntUnaryOperator statementEnds(byte[] script, int length);

    /// Canonical text, spelled so that a session of this dialect reads the same tokens from it.
    String spelled(String canonical);

    /// Whether clauses and names mean what the SQL standard says, where ClickHouse's differ: an
    /// alias does not hide a column, ORDER BY after a UNION is for all of it, NULLs sort as the
    /// greatest values, and IN has three values. Such a dialect has a [#typing].
    boolean isStandard();

    /// The rules for its expressions, unless they are those of the functions themselves.
    @Nullable Typing typing(Typing.Place place);

    /// The name of a result's column that has no alias.
    String columnName(ExpressionSyntax item);

    /// The type of an enum that a database names.
    DataType enumeration(String name, List<String> labels);

    /// The labels of such a type, in their order.
    List<String> labels(DataType enumeration);
}
