package io.coppice.core.expression;

import io.coppice.core.type.DataType;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A function, bound to the types and the constants of its arguments.
///
/// The identity and the arguments, with the session's time zone where it matters, say all about a
/// call: giving them to the function registry again yields an equal one. That is how expressions
/// are stored.
public final class Call implements Expression {
    private final String name;
    private final List<Expression> arguments;
    private final DataType type;
    private final Implementation implementation;
    private final boolean mayThrow;
    private final boolean deterministic;
    private final @Nullable Expression lambda;
    private final int hash;
    private @Nullable Supplier<Expression> unfused;

    public Call(
            String name, List<Expression> arguments, DataType type, Implementation implementation) {
        this(name, arguments, type, implementation, null);
    }

    /// A call whose kernel applies a lambda. It is not known by its name and arguments alone, and
    /// so cannot be stored.
    public Call(
            String name,
            List<Expression> arguments,
            DataType type,
            Implementation implementation,
            @Nullable Expression lambda) {
        this.lambda = lambda;
        this.name = name;
        this.arguments = List.copyOf(arguments);
        this.type = type;
        this.implementation = implementation;
        this.mayThrow =
                implementation.mayThrow() || arguments.stream().anyMatch(Expression::mayThrow);
        this.deterministic =
                implementation.deterministic()
                        && arguments.stream().allMatch(Expression::deterministic);
        this.hash = 31 * name.hashCode() + arguments.hashCode();
    }

    /// The function's identity, whichever name or operator was written for it.
    public String name() {
        return name;
    }

    /// The identity, with the edition where that matters.
    public String storedName() {
        Edition edition = implementation.edition();
        return edition == null ? name : name + edition.suffix();
    }

    public List<Expression> arguments() {
        return arguments;
    }

    /// The body of the lambda, if any, in which column `i` is argument `i` or its element.
    public @Nullable Expression lambda() {
        return lambda;
    }

    public Implementation implementation() {
        return implementation;
    }

    @Override
    public DataType type() {
        return type;
    }

    @Override
    public boolean mayThrow() {
        return mayThrow;
    }

    @Override
    public boolean deterministic() {
        return deterministic;
    }

    /// Marks a call that does the work of two, as one that casts a document's path does.
    ///
    /// @param apart gives the outer of the two, over the inner
    public static Expression fused(Expression both, Supplier<Expression> apart) {
        if (!(both instanceof Call call)) {
            return both;
        }
        Call marked = call.withArguments(call.arguments);
        marked.unfused = apart;
        return marked;
    }

    /// The two calls that this one was [fused][#fused] from, of which the inner may be a key of
    /// GROUP BY.
    public @Nullable Expression unfused() {
        return unfused == null ? null : unfused.get();
    }

    /// The same call over other arguments of the same types. Literals must stay as they are.
    public Call withArguments(List<Expression> others) {
        return new Call(name, others, type, implementation, lambda);
    }

    @Override
    @SuppressWarnings(
            "ReferenceEquality") // Two rand() calls differ, while two uses of one call agree.
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Call call
                        && hash == call.hash
                        && name.equals(call.name)
                        && (implementation.deterministic() || implementation == call.implementation)
                        && type.equals(call.type)
                        && Objects.equals(lambda, call.lambda)
                        && Objects.equals(
                                implementation.sessionZone(), call.implementation.sessionZone())
                        && implementation.edition() == call.implementation.edition()
                        && arguments.equals(call.arguments));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return arguments.stream()
                .map(Expression::toString)
                .collect(Collectors.joining(", ", name + "(", ")"));
    }
}
