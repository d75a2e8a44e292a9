package io.coppice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.AggregateName.Suffix;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// What can be done with values of the types `AggregateFunction` and `SimpleAggregateFunction`.
public final class StateColumns {
    private static final List<String> SIMPLE =
            List.of(
                    "any",
                    "anyLast",
                    "min",
                    "max",
                    "sum",
                    "sumWithOverflow",
                    "groupBitAnd",
                    "groupBitOr",
                    "groupBitXor",
                    "groupArrayArray",
                    "groupUniqArrayArray",
                    "groupArrayLastArray",
                    "groupUniqArrayArrayMap",
                    "sumMap",
                    "minMap",
                    "maxMap",
                    "sumMappedArrays",
                    "minMappedArrays",
                    "maxMappedArrays");

    private StateColumns() {}

    /// The type `AggregateFunction(function(parameters), arguments)`, if there is such a call.
    public static DataType stateType(
            String function, List<Object> parameters, List<DataType> arguments) {
        AggregateName name = AggregateRegistry.find(function);
        return stateType(name, parameters, arguments);
    }

    static DataType stateType(
            AggregateName name, List<Object> parameters, List<DataType> arguments) {
        if (name.endsWith(Suffix.STATE)
                || name.endsWith(Suffix.SIMPLE_STATE)
                || name.suffixes().contains(Suffix.MERGE)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    name + " has no state of its own. Use " + name.function().name());
        }
        Recipe _ = AggregateRegistry.recipe(name, parameters, arguments);
        return DataType.state(
                new AggregateSignature(
                        name.toString(),
                        parameters,
                        arguments.stream()
                                .map(type -> type.bare().withNullable(type.nullable()))
                                .toList()));
    }

    /// The type `SimpleAggregateFunction(function(parameters), values)`, if the function can take
    /// its own results.
    public static DataType simpleType(String function, List<Object> parameters, DataType values) {
        AggregateName name = AggregateRegistry.find(function);
        if (!SIMPLE.contains(name.toString())) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "SimpleAggregateFunction cannot hold "
                            + function
                            + ", only "
                            + String.join(", ", SIMPLE)
                            + ". Use AggregateFunction for any other");
        }
        DataType result = AggregateRegistry.recipe(name, parameters, List.of(values)).type();
        if (values.isState() || !result.bare().equals(values.bare())) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    function
                            + " of "
                            + values
                            + " gives "
                            + result
                            + ", which SimpleAggregateFunction must then hold. Declare it with that type");
        }
        return values.mergedBy(new AggregateSignature(name.toString(), parameters, List.of()));
    }

    /// The aggregate that folds values of a column into one of the same type, or `null` for an
    /// ordinary type.
    public static @Nullable BoundAggregate merger(DataType columnType) {
        AggregateSignature signature = columnType.aggregate();
        return signature == null
                ? null
                : AggregateRegistry.bound(
                        AggregateRegistry.find(
                                signature.function() + (columnType.isState() ? "MergeState" : "")),
                        signature.parameters(),
                        List.of(columnType));
    }

    /// The aggregate that takes states of this type, and gives their function's result.
    public static BoundAggregate finisher(DataType stateType) {
        AggregateSignature signature = requireNonNull(stateType.aggregate());
        return AggregateRegistry.bound(
                AggregateRegistry.find(signature.function() + "Merge"),
                signature.parameters(),
                List.of(stateType));
    }

    /// Whether the states of one type are states of the other too, as those of `sumIf` are of
    /// `sum`, and those of one quantile are of any.
    public static boolean areInterchangeable(DataType a, DataType b) {
        return a.isState() && b.isState() && layout(a).equals(layout(b));
    }

    private record Layout(
            String family,
            List<Object> parameters,
            List<DataType> arguments,
            List<DataType> stored) {}

    private static Layout layout(DataType type) {
        AggregateSignature signature = requireNonNull(type.aggregate());
        AggregateName written = AggregateRegistry.find(signature.function());
        String family =
                written.ofState()
                        .toString()
                        .replace("quantiles", "quantile")
                        .replace("countDistinct", "uniqExact");
        return new Layout(
                family,
                family.matches("quantile(?!.*Resample).*") ? List.of() : signature.parameters(),
                family.equals("count")
                        ? List.of()
                        : written.argumentsOfState(signature.arguments()).stream()
                                .map(DataType::bare)
                                .toList(),
                AggregateRegistry.recipe(written, signature.parameters(), signature.arguments())
                        .accumulators()
                        .get()
                        .stateTypes());
    }

    /// Tells the states of a type from other bytes.
    public static Predicate<byte[]> checker(DataType stateType) {
        BoundAggregate finisher = finisher(stateType);
        return bytes -> {
            Accumulator trial = finisher.newAccumulator();
            trial.grow(1);
            try {
                trial.addToGroup(0, new Vector[] {BytesVector.of(bytes)}, 1, Scratch.HEAP);
                return true;
            } catch (CoppiceException malformed) {
                return false;
            }
        };
    }
}
