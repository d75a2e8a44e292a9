package io.coppice.core.function.declaration;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/// The one declaration of a function, from which come its calls, its row in `system.functions`, its
/// line in the reference and its soundness test.
///
/// ```java
/// function("sqrt").is("The square root.").takes(NUMBER).binds(MONOTONIC, call ->
///         call.coerced(FLOAT64).returns(FLOAT64).computes(kernel).bounds(rule))
/// ```
///
/// @param seesNulls whether the function decides about NULL for itself; else any NULL argument
///   gives NULL
public record ScalarFunction(
        String name,
        List<String> aliases,
        String summary,
        List<Parameter> parameters,
        boolean seesNulls,
        RuleName rule,
        Binder binder) {
    /// Turns a call whose arguments fit the parameters into an expression.
    public interface Binder {
        Expression bind(CallSite call);
    }

    public static Draft function(String name, String... aliases) {
        return new Draft(name, List.of(aliases), "", List.of(), false);
    }

    /// A declaration on its way.
    public record Draft(
            String name,
            List<String> aliases,
            String summary,
            List<Parameter> parameters,
            boolean seesNulls) {
        public Draft is(String description) {
            return new Draft(name, aliases, description, parameters, seesNulls);
        }

        public Draft takes(Parameter... accepted) {
            return new Draft(name, aliases, summary, List.of(accepted), seesNulls);
        }

        public Draft seeingNulls() {
            return new Draft(name, aliases, summary, parameters, true);
        }

        /// For a function with no bounds rule of its own.
        public ScalarFunction binds(Binder binder) {
            return binds(RuleName.FEW_VALUES, binder);
        }

        public ScalarFunction binds(RuleName rule, Binder binder) {
            return new ScalarFunction(name, aliases, summary, parameters, seesNulls, rule, binder);
        }
    }

    /// What calls are known by in plans and in stored keys. It is spelled as the function's first
    /// name was when it was released, and never changes: a new name is an alias, or a dialect's,
    /// and a new meaning is another function or another [io.coppice.core.expression.Edition].
    public String identity() {
        return name;
    }

    public String signature() {
        return parameters.stream()
                .map(Parameter::toString)
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    /// Whether only Coppice itself makes calls of this function.
    public boolean isInternal() {
        return name.startsWith("_");
    }

    /// Whether the arguments are as many as the parameters, and of their kinds.
    public boolean fits(List<Expression> arguments) {
        for (int i = 0; i < Math.max(arguments.size(), parameters.size()); i++) {
            if (i >= parameters.size()
                    && (parameters.isEmpty() || !parameters.getLast().isRepeated())) {
                return false;
            }
            Parameter parameter = parameters.get(Math.min(i, parameters.size() - 1));
            if (i < arguments.size()
                    ? !fits(parameter, arguments.get(i))
                    : !parameter.isOptional()) {
                return false;
            }
        }
        return true;
    }

    private boolean fits(Parameter parameter, Expression argument) {
        Kind kind = argument.type().kind();
        boolean isText = kind == Kind.FIXED_STRING || kind == Kind.PROVIDED;
        return (kind == Kind.NOTHING && !seesNulls)
                || ((parameter.accepts().test(argument.type())
                                || (isText && parameter.accepts().test(DataType.STRING)))
                        && (!parameter.isConstant() || argument instanceof Literal));
    }

    /// Checks the arguments and binds the call.
    public Expression bind(List<Expression> given, FunctionEnvironment environment) {
        List<Expression> arguments = new ArrayList<>(given);
        long required = parameters.stream().filter(parameter -> !parameter.isOptional()).count();
        boolean open = !parameters.isEmpty() && parameters.getLast().isRepeated();
        if (arguments.size() < required || (!open && arguments.size() > parameters.size())) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function "
                            + name
                            + " cannot take "
                            + arguments.size()
                            + " arguments. Call it as "
                            + signature());
        }
        boolean anyNull = false;
        for (int i = 0; i < arguments.size(); i++) {
            Expression argument = arguments.get(i);
            Parameter parameter = parameters.get(Math.min(i, parameters.size() - 1));
            boolean isNull = argument instanceof Literal literal && literal.isNull();
            if (!seesNulls
                    && (argument.type().kind() == Kind.NOTHING
                            || (isNull && parameter.isConstant()))) {
                return Literal.nullOf(DataType.NOTHING);
            }
            if (argument.type().kind() == Kind.FIXED_STRING
                    && !parameter.accepts().test(argument.type())
                    && parameter.accepts().test(DataType.STRING)) {
                argument = environment.call("_padded", List.of(argument));
                arguments.set(i, argument);
            }
            if (argument.type().kind() == Kind.PROVIDED
                    && !parameter.accepts().test(argument.type())
                    && parameter.accepts().test(DataType.STRING)) {
                argument = environment.call("toString", List.of(argument));
                arguments.set(i, argument);
            }
            if (!parameter.accepts().test(argument.type())) {
                throw new CoppiceException(
                        ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                        "Argument "
                                + (i + 1)
                                + " of "
                                + name
                                + " cannot be of type "
                                + argument.type()
                                + ". Call it as "
                                + signature());
            }
            if (parameter.isConstant() && (isNull || !(argument instanceof Literal))) {
                throw new CoppiceException(
                        ErrorCode.ILLEGAL_COLUMN,
                        "Argument "
                                + (i + 1)
                                + " of "
                                + name
                                + " must be a constant. Call it as "
                                + signature());
            }
            anyNull |= isNull;
        }
        Expression bound = binder.bind(new CallSite(this, arguments, environment));
        return anyNull && !seesNulls ? Literal.nullOf(bound.type()) : bound;
    }
}
