package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A type as written, such as `Decimal(12, 2)`. The words of a name like `double precision` or
/// `timestamp with time zone` are joined by single spaces.
public record TypeSyntax(String name, List<Argument> arguments, Position position) {
    /// What stands between a type's parentheses.
    public sealed interface Argument {}

    public record Nested(TypeSyntax type) implements Argument {}

    /// A tuple's field with its name.
    public record Named(String name, TypeSyntax type) implements Argument {}

    public record Size(int value) implements Argument {}

    /// A limit, such as `max_dynamic_paths = 16`.
    public record Limit(String name, int value) implements Argument {}

    /// `SKIP REGEXP 'pattern'`.
    public record SkippedPattern(String pattern) implements Argument {}

    /// A number with a fraction, such as the level in `AggregateFunction(quantile(0.9), UInt8)`.
    public record Fraction(double value) implements Argument {}

    /// A string, such as a time zone, or an Enum's `'name' = number`.
    public record Label(String text, @Nullable Integer number) implements Argument {}
}
