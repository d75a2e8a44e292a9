package io.coppice.sql.syntax;

/// The parts of a table that a statement is about.
public sealed interface PartChoice {
    record All() implements PartChoice {}

    /// `PARTITION value`.
    record ByValue(ExpressionSyntax value) implements PartChoice {}

    /// `PARTITION ID 'id'`.
    record ById(String id) implements PartChoice {}

    /// `PART 'name'`.
    record ByName(String name) implements PartChoice {}
}
