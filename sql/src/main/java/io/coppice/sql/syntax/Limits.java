package io.coppice.sql.syntax;

/// How large a statement may be. The limits keep every walk over a tree short and within the stack.
public final class Limits {
    /// Bytes of one statement, without the data of an INSERT.
    public static final int STATEMENT_BYTES = 4 << 20;

    /// Brackets and CASEs inside one another.
    public static final int NESTING = 200;

    /// Levels of one expression with its aliases expanded. `1 + 2 + 3` has three.
    public static final int EXPRESSION_DEPTH = 500;

    /// Nodes of a statement with its aliases, WITH queries and views expanded. A list of literals
    /// after IN counts as one.
    public static final int EXPANDED_NODES = 500_000;

    /// Subqueries, views and joins on top of one another.
    public static final int QUERY_DEPTH = 100;

    /// The highest number after `$`.
    public static final int PARAMETERS = 65_535;

    private Limits() {}
}
