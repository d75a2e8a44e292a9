package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;

/// An aggregate call as it is being bound. The argument types are not nullable.
public final class AggregateCallSite {
    private final String name;
    private final List<Double> parameters;
    private final List<DataType> arguments;
    private int parametersUsed;

    AggregateCallSite(String name, List<Double> parameters, List<DataType> arguments) {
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

    /// The one optional parameter, a number from `least` to `most`.
    double parameter(double absent, double least, double most) {
        parametersUsed = 1;
        return parameters.isEmpty() ? absent : within(parameters.getFirst(), least, most);
    }

    /// All parameters, at least one.
    List<Double> parameters(double least, double most) {
        parametersUsed = parameters.size();
        if (parameters.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The aggregate " + name + " needs parameters, as in " + name + "(0.5, 0.9)(x)");
        }
        return parameters.stream().map(value -> within(value, least, most)).toList();
    }

    private double within(double value, double least, double most) {
        if (!(value >= least && value <= most)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The parameter of "
                            + name
                            + " must be a number from "
                            + least
                            + " to "
                            + most
                            + ", not "
                            + value);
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
