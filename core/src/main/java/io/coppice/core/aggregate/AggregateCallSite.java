package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/// An aggregate call as it is being bound. The argument types are not nullable.
public final class AggregateCallSite {
    private final String name;
    private final List<Object> parameters;
    private final List<DataType> arguments;
    private int parametersUsed;

    AggregateCallSite(String name, List<Object> parameters, List<DataType> arguments) {
        this.name = name;
        this.parameters = parameters;
        this.arguments = arguments;
    }

    List<DataType> arguments() {
        return arguments;
    }

    public DataType first() {
        return arguments.getFirst();
    }

    /// The first argument, which must be a number.
    DataType number() {
        if (!first().isNumber() && first().kind() != Kind.NOTHING) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The aggregate " + name + " takes a number, not " + first());
        }
        return first();
    }

    /// Binds a call whose result is a float anyway, with a big number taken as a Float64.
    Recipe inFloats(Function<AggregateCallSite, Recipe> binder) {
        DataType type = first();
        if (!type.isBigNumber()) {
            return binder.apply(this);
        }
        AggregateCallSite floats =
                new AggregateCallSite(name, parameters, List.of(DataType.FLOAT64));
        Recipe recipe = binder.apply(floats);
        parametersUsed = floats.parametersUsed;
        return new Recipe(
                recipe.type(),
                Summary.Need.ROWS_THEMSELVES,
                recipe.nullWhenEmpty(),
                () -> AsFloats.before(type, recipe.accumulators().get()));
    }

    DataType numberOrTime() {
        return first().isDate() || first().isDateTime() ? first() : number();
    }

    List<DataType> strings() {
        if (!arguments.stream().allMatch(type -> type.kind() == Kind.STRING)) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The aggregate "
                            + name
                            + " takes strings, not "
                            + arguments
                            + ". Convert them with toString");
        }
        return arguments;
    }

    DataType integer() {
        if (!first().isInteger()) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The aggregate " + name + " takes an integer, not " + first());
        }
        return first();
    }

    /// The next parameter, which is optional: a number from `least` to `most`.
    double parameter(double absent, double least, double most) {
        return parametersUsed == parameters.size()
                ? absent
                : within(parameters.get(parametersUsed++), least, most);
    }

    double requiredParameter(String meaning, double least, double most) {
        if (parametersUsed == parameters.size()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The aggregate "
                            + name
                            + " needs "
                            + meaning
                            + " as a parameter, as in "
                            + name
                            + "(...)(x)");
        }
        return parameter(0, least, most);
    }

    /// The next parameter, if it is a string.
    Optional<String> textParameter() {
        return parametersUsed < parameters.size()
                        && parameters.get(parametersUsed) instanceof String
                ? Optional.of((String) parameters.get(parametersUsed++))
                : Optional.empty();
    }

    /// The arguments from one on, which must be numbers, or where `orTimes` also dates or times.
    List<DataType> numbers(int from, int to, boolean orTimes) {
        List<DataType> some = arguments.subList(from, Math.min(to, arguments.size()));
        check(
                some.stream()
                        .allMatch(type ->
                                type.isNumber()
                                        || type.kind() == Kind.NOTHING
                                        || (orTimes && (type.isDate() || type.isDateTime()))),
                orTimes ? "numbers or times" : "numbers");
        return some;
    }

    void check(boolean holds, String wanted) {
        if (!holds) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The aggregate " + name + " takes " + wanted + ", not " + arguments);
        }
    }

    CoppiceException badParameter(String problem) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS, "The aggregate " + name + " " + problem);
    }

    /// All other parameters, at least one.
    List<Double> parameters(double least, double most) {
        List<Object> rest = parameters.subList(parametersUsed, parameters.size());
        parametersUsed = parameters.size();
        if (rest.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The aggregate " + name + " needs parameters, as in " + name + "(0.5, 0.9)(x)");
        }
        return rest.stream().map(value -> within(value, least, most)).toList();
    }

    private double within(Object given, double least, double most) {
        if (!(given instanceof Double value && value >= least && value <= most)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The parameter of "
                            + name
                            + " must be a number from "
                            + least
                            + " to "
                            + most
                            + ", not "
                            + given);
        }
        return value;
    }

    void checkParametersUsed() {
        if (parameters.size() > parametersUsed) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The aggregate " + name + " cannot take " + parameters.size() + " parameters");
        }
    }
}
