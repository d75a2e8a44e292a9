package io.coppice.sql.syntax;

/// `column = value`, as in UPDATE.
public record ColumnAssignment(String column, ExpressionSyntax value, Position position) {}
