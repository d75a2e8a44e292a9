package io.coppice.core.function.declaration;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Edition;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.function.kernel.TimeTextRule;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A call that is being bound: its arguments, and the means to coerce them and to build the result.
///
/// Binding the name and arguments of a finished call again must give an equal call, since that is
/// how expressions are stored.
public final class CallSite {
    private final ScalarFunction declaration;
    private final List<Expression> arguments;
    private final FunctionEnvironment environment;
    private @Nullable ZoneId usedSessionZone;
    private @Nullable Edition usedEdition;

    CallSite(
            ScalarFunction declaration,
            List<Expression> arguments,
            FunctionEnvironment environment) {
        this.declaration = declaration;
        this.arguments = new ArrayList<>(arguments);
        this.environment = environment;
    }

    /// A literal that carries a type into a call: an empty array of it.
    public static Literal witness(DataType type) {
        return Literal.ofRow(
                DataType.array(type), Vectors.defaults(DataType.array(type), 1, Scratch.HEAP), 0);
    }

    public String name() {
        return declaration.name();
    }

    public FunctionEnvironment environment() {
        return environment;
    }

    public int count() {
        return arguments.size();
    }

    public List<Expression> arguments() {
        return arguments;
    }

    public Expression argument(int index) {
        return arguments.get(index);
    }

    /// An argument's type, without `Nullable` and `LowCardinality`.
    public DataType type(int index) {
        return arguments.get(index).type().bare();
    }

    /// The argument, if it is a literal other than NULL.
    public @Nullable Literal constant(int index) {
        return index < count()
                        && arguments.get(index) instanceof Literal literal
                        && !literal.isNull()
                ? literal
                : null;
    }

    public String constantText(int index) {
        return requireNonNull(constant(index)).stringValue();
    }

    /// A constant integer, or `absent` if the call ends before it. A huge UInt64 counts as the
    /// greatest long.
    public long constantLong(int index, long absent) {
        if (index >= count()) {
            return absent;
        }
        long value = requireNonNull(constant(index)).longValue();
        return value < 0 && type(index).ordersUnsigned() ? Long.MAX_VALUE : value;
    }

    /// The session's time zone, on which the call then depends.
    public ZoneId sessionZone() {
        usedSessionZone = environment.sessionZone();
        return usedSessionZone;
    }

    /// Whether this call was stored with its function's first meaning. Ask only where the editions
    /// differ for these arguments, since the call then depends on the answer.
    public boolean isFirstEdition() {
        usedEdition = environment.edition();
        return usedEdition == Edition.FIRST;
    }

    /// Makes this call depend on the edition if one that its kernel evaluates does.
    public void evaluates(Expression inner) {
        if (inner instanceof Call call) {
            usedEdition =
                    call.implementation().edition() == null ? usedEdition : environment.edition();
            call.arguments().forEach(this::evaluates);
        }
    }

    /// The session's zone if a type, or one inside it, leaves the zone to the session.
    public ZoneId sessionZoneFor(DataType type) {
        type.elements().forEach(this::sessionZoneFor);
        return (type.isDateTime() && type.zone() == null)
                        || type.isDynamic()
                        || type.kind() == Kind.DOCUMENT
                ? sessionZone()
                : environment.sessionZone();
    }

    /// The zone named by argument `index` if the call has it, else by the type, if by either.
    public @Nullable ZoneId namedZone(int index, DataType type) {
        if (index >= count()) {
            return type.zone();
        }
        try {
            return ZoneId.of(constantText(index));
        } catch (DateTimeException unknown) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Unknown time zone '"
                            + constantText(index)
                            + "' in "
                            + name()
                            + ". Use a name such as 'UTC' or 'Europe/Rome'",
                    unknown);
        }
    }

    public ZoneOffsets offsets(@Nullable ZoneId named) {
        return ZoneOffsets.of(named == null ? sessionZone() : named);
    }

    public Expression call(String name, Expression... others) {
        return environment.call(name, List.of(others));
    }

    /// Another function of the same arguments.
    public Expression as(String name) {
        return environment.call(name, List.copyOf(arguments));
    }

    public ByRow byRow() {
        return new ByRow(this);
    }

    /// Converts a value, which keeps its own nullability.
    public Expression cast(Expression value, DataType target) {
        DataType wanted = target.withLowCardinality(false).withNullable(value.type().nullable());
        // A cast to a nullable type would turn bad text into NULL, which nobody has asked for.
        String name = value.type().kind() == Kind.STRING ? "_assign" : "_cast";
        return value.type().withLowCardinality(false).equals(wanted)
                ? value
                : call(name, value, witness(wanted));
    }

    public CallSite coerced(int index, DataType target) {
        arguments.set(index, cast(arguments.get(index), target));
        return this;
    }

    /// Converts all arguments.
    public CallSite coerced(DataType target) {
        for (int i = 0; i < count(); i++) {
            coerced(i, target);
        }
        return this;
    }

    public CoppiceException illegalTypes() {
        String types =
                arguments.stream()
                        .map(argument -> argument.type().toString())
                        .collect(Collectors.joining(", "));
        return new CoppiceException(
                ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                "Function "
                        + name()
                        + " cannot take ("
                        + types
                        + "). Convert an argument with CAST");
    }

    public CoppiceException badArgument(String cause) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, "Function " + name() + ": " + cause);
    }

    /// Starts the result. A strict function's type becomes nullable if an argument's is.
    public Result returns(DataType type) {
        boolean nullable =
                !declaration.seesNulls()
                        && arguments.stream().anyMatch(argument -> argument.type().nullable());
        return new Result(nullable ? type.withNullable(true) : type);
    }

    /// The bound call on its way. Giving its bounds rule completes it.
    public final class Result {
        private final DataType type;
        private Kernel kernel = Kernels.IDENTITY;
        private Implementation.Form form =
                declaration.seesNulls()
                        ? Implementation.Form.SEES_NULLS
                        : Implementation.Form.STRICT;
        private boolean mayThrow;
        private int cost = 1;
        private @Nullable RangeTest rangeTest;

        private Result(DataType type) {
            this.type = type;
        }

        public Result computes(Kernel chosen) {
            kernel = chosen;
            return this;
        }

        public Result form(Implementation.Form chosen) {
            form = chosen;
            return this;
        }

        public Result mayThrow(boolean possible) {
            mayThrow = possible;
            return this;
        }

        /// About how many nanoseconds a row takes.
        public Result costs(int nanoseconds) {
            cost = nanoseconds;
            return this;
        }

        public Result testing(@Nullable RangeTest test) {
            rangeTest = test;
            return this;
        }

        public Expression bounds(BoundsRule rule) {
            return new Call(
                    declaration.identity(),
                    arguments,
                    type,
                    new Implementation(
                            kernel,
                            rule,
                            form,
                            mayThrow,
                            declaration.rule() != RuleName.NO_RULE,
                            cost,
                            rangeTest,
                            usedSessionZone,
                            usedEdition));
        }

        /// For a kernel that reads a time from text.
        ///
        /// @param zone of the texts that name none, unless the type has its own
        public Expression readingTime(ZoneId zone) {
            return bounds(TimeTextRule.of(kernel, type, zone, !mayThrow));
        }

        public Expression monotonic() {
            return bounds(Rules.monotonic(kernel, type));
        }

        public Expression unbounded() {
            return bounds(BoundsRule.UNKNOWN);
        }

        /// Takes both the kernel and the rule from a chain of steps on the first argument.
        public Expression by(StepChain steps) {
            return computes(steps).costs(3).bounds(steps.rule(type));
        }

        public Expression by(StepChain steps, int input) {
            BoundsRule rule = steps.rule(type);
            return computes((values, rows, scratch) ->
                            steps.apply(new Vector[] {values[input]}, rows, scratch))
                    .costs(3)
                    .bounds(values -> rule.apply(new Bounds[] {values[input]}));
        }
    }
}
