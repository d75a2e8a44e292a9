package io.coppice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.AggregateName.Suffix;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds aggregate functions by name, and binds calls to them.
///
/// A name may carry suffixes such as `If` and `State`, which apply from left to right.
///
/// A result is nullable where an argument is, and then NULL for a group without a value. Counts,
/// arrays and states never are: they are 0 and empty.
public final class AggregateRegistry {

    private static final Pattern PARAMETER =
            Pattern.compile("[(,]\\s*(?:'([^']*)'|(-?(?:\\d+\\.?\\d*|\\.\\d+)(?:e-?\\d+)?))\\s*");

    private record Bound(AggregateSignature signature, Recipe recipe) implements BoundAggregate {
        @Override
        public String name() {
            return signature.function();
        }

        @Override
        public DataType type() {
            return recipe.type();
        }

        @Override
        public Accumulator newAccumulator() {
            return recipe.accumulators().get();
        }

        @Override
        public Summary.Need summaryNeed() {
            return recipe.need();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Bound bound && signature.equals(bound.signature);
        }

        @Override
        public int hashCode() {
            return signature.hashCode();
        }

        @Override
        public String toString() {
            return name();
        }
    }

    private AggregateRegistry() {}

    /// Whether this names an aggregate, with any suffixes.
    public static boolean contains(String name) {
        return AggregateName.parse(name) != null;
    }

    /// All names without suffixes, aliases too.
    public static List<String> names() {
        return AggregateFunctions.ALL.stream()
                .flatMap(function -> function.names().stream())
                .filter(name -> !name.startsWith("_"))
                .toList();
    }

    /// What the function does, in a line.
    public static String summary(String name) {
        return find(name).function().summary();
    }

    /// Binds a call.
    ///
    /// @param parameters the constants in the first brackets of `quantile(0.5)(x)`
    /// @param distinct whether the call says `DISTINCT`
    public static BoundAggregate bind(
            String name, List<Literal> parameters, List<DataType> arguments, boolean distinct) {
        BoundAggregate call =
                bound(
                        distinct ? find(name).distinct() : find(name),
                        parameters.stream().map(given -> parameter(name, given)).toList(),
                        arguments);
        // An array of a bare NULL has no type of element, and is NULL.
        return call.type().lane() == Lane.LIST
                        && find(name).suffixes().isEmpty()
                        && arguments.size() == 1
                        && arguments.getFirst().kind() == Kind.NOTHING
                ? bound(find("any"), List.of(), arguments)
                : call;
    }

    public static BoundAggregate bind(AggregateSignature call) {
        return bound(find(call.function()), call.parameters(), call.arguments());
    }

    private static Object parameter(String name, Literal given) {
        if (given.type().kind() == Kind.STRING && !given.isNull()) {
            return given.stringValue();
        }
        double number =
                given.type().isNumber() && !given.isNull()
                        ? AsFloats.of(given.type(), given.value(), Scratch.HEAP)[0]
                        : Double.NaN;
        if (!Double.isFinite(number)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The parameter of " + name + " must be a number or a string, not " + given);
        }
        return number;
    }

    /// Binds a call that is named in a string, such as `quantiles(0.5, 0.9)`.
    public static BoundAggregate bindWritten(
            String written, String suffix, List<DataType> arguments) {
        int open = written.indexOf('(');
        List<Object> parameters = new ArrayList<>();
        Matcher next =
                PARAMETER
                        .matcher(written)
                        .region(open < 0 ? written.length() : open, written.length());
        for (; next.lookingAt(); next.region(next.end(), written.length())) {
            parameters.add(
                    next.group(1) != null ? next.group(1) : (Object) Double.valueOf(next.group(2)));
        }
        if (open >= 0 && !written.substring(next.regionStart()).matches("\\(?\\s*\\)\\s*")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Cannot read the aggregate "
                            + written
                            + ". Its parameters are numbers or strings");
        }
        return bound(
                find((open < 0 ? written : written.substring(0, open)).strip() + suffix),
                parameters,
                arguments);
    }

    static BoundAggregate bound(
            AggregateName name, List<Object> parameters, List<DataType> arguments) {
        return new Bound(
                new AggregateSignature(
                        name.toString().replace("countDistinct", "uniqExact"),
                        parameters,
                        arguments),
                recipe(name, parameters, arguments));
    }

    static AggregateName find(String name) {
        AggregateName found = AggregateName.parse(name);
        if (found == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "There is no aggregate function "
                            + name
                            + "."
                            + Suggestions.hint(name, names()));
        }
        return found;
    }

    static Recipe recipe(AggregateName name, List<Object> parameters, List<DataType> arguments) {
        if (name.suffixes().isEmpty() || name.suffixes().equals(List.of(Suffix.DISTINCT))) {
            return plain(name, parameters, arguments);
        }
        AggregateName inner = name.inner();
        return switch (name.suffixes().getLast()) {
            case DISTINCT ->
                    recipe(inner, parameters, arguments)
                            .distinct(arguments.stream().map(DataType::bare).toList());
            case IF -> {
                require(
                        !arguments.isEmpty() && arguments.getLast().isNumber(),
                        name,
                        "a condition as its last argument");
                yield recipe(inner, parameters, arguments.subList(0, arguments.size() - 1))
                        .through(Suffixes::conditional);
            }
            case ARRAY -> {
                requireArrays(name, arguments);
                yield recipe(inner, parameters, elementsOf(arguments))
                        .through(Suffixes::overElements);
            }
            case FOR_EACH -> {
                requireArrays(name, arguments);
                yield KeyedSuffixes.forEach(recipe(inner, parameters, elementsOf(arguments)));
            }
            case MAP ->
                    KeyedSuffixes.map(
                            name.toString(),
                            arguments,
                            value -> recipe(inner, parameters, List.of(value)),
                            inner.toString().startsWith("sum"),
                            _ -> null);
            case RESAMPLE -> {
                int own = parameters.size() - 3;
                require(
                        own >= 0
                                && parameters.subList(own, own + 3).stream()
                                        .allMatch(Double.class::isInstance)
                                && !arguments.isEmpty()
                                && arguments.getLast().lane() == Lane.LONG,
                        name,
                        "a start, an end and a step as its last parameters, and an integer as its last argument");
                yield KeyedSuffixes.resample(
                        recipe(
                                inner,
                                parameters.subList(0, own),
                                arguments.subList(0, arguments.size() - 1)),
                        parameters.subList(own, own + 3).stream()
                                .map(value -> ((Double) value).longValue())
                                .toList());
            }
            case ARG_MIN, ARG_MAX -> {
                require(
                        !arguments.isEmpty() && arguments.getLast().isComparable(),
                        name,
                        "a value to compare as its last argument");
                yield KeyedSuffixes.atExtreme(
                        recipe(inner, parameters, arguments.subList(0, arguments.size() - 1)),
                        arguments.getLast().bare(),
                        name.endsWith(Suffix.ARG_MAX));
            }
            case OR_NULL, OR_DEFAULT -> {
                Recipe all = recipe(inner, parameters, arguments);
                // A row that fails the condition does not count as one.
                yield inner.endsWith(Suffix.IF)
                        ? recipe(
                                        inner.inner(),
                                        parameters,
                                        arguments.subList(0, arguments.size() - 1))
                                .orElse(name.endsWith(Suffix.OR_NULL))
                                .through(Suffixes::conditional)
                        : all.orElse(name.endsWith(Suffix.OR_NULL));
            }
            case MERGE -> merging(name, parameters, arguments);
            case STATE -> {
                Recipe recipe = recipe(inner, parameters, arguments);
                DataType type =
                        inner.endsWith(Suffix.MERGE)
                                ? arguments.getFirst().bare()
                                : StateColumns.stateType(inner, parameters, arguments);
                yield new Recipe(
                        type,
                        recipe.need(),
                        false,
                        () -> Suffixes.givingStates(recipe.accumulators().get()));
            }
            case SIMPLE_STATE -> {
                Recipe recipe = recipe(inner, parameters, arguments);
                yield new Recipe(
                        StateColumns.simpleType(inner.toString(), parameters, recipe.type()),
                        recipe.need(),
                        false,
                        recipe.accumulators());
            }
        };
    }

    private static void requireArrays(AggregateName name, List<DataType> arguments) {
        require(
                !arguments.isEmpty()
                        && arguments.stream().allMatch(type -> type.kind() == Kind.ARRAY),
                name,
                "arrays");
    }

    static List<DataType> elementsOf(List<DataType> arrays) {
        return arrays.stream().map(DataType::element).toList();
    }

    private static Recipe plain(
            AggregateName name, List<Object> parameters, List<DataType> arguments) {
        AggregateFunction function = name.function();
        boolean distinct = name.endsWith(Suffix.DISTINCT);
        if (distinct && function.name().equals("count")) {
            return plain(find("uniqExact"), parameters, arguments);
        }
        if (arguments.size() < function.fewestArguments()
                || arguments.size() > function.mostArguments()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The aggregate "
                            + function.name()
                            + " cannot take "
                            + arguments.size()
                            + " arguments. "
                            + function.summary());
        }
        AggregateCallSite call =
                new AggregateCallSite(
                        function.name(),
                        parameters,
                        arguments.stream().map(DataType::bare).toList());
        Recipe recipe = function.binder().apply(call);
        call.checkParametersUsed();
        if (distinct) {
            recipe = recipe.distinct(call.arguments());
        }
        return recipe.nullWhenEmpty() && arguments.stream().anyMatch(DataType::nullable)
                ? recipe.orNull()
                : recipe;
    }

    private static Recipe merging(
            AggregateName name, List<Object> parameters, List<DataType> arguments) {
        require(
                arguments.size() == 1 && arguments.getFirst().isState(),
                name,
                "one argument of a type AggregateFunction(" + name.inner() + ", ...)");
        AggregateSignature held = requireNonNull(arguments.getFirst().aggregate());
        AggregateName function = name.inner().ofState();
        List<DataType> values = find(held.function()).argumentsOfState(held.arguments());
        List<Object> chosen =
                parameters.isEmpty() && find(held.function()).function().equals(function.function())
                        ? held.parameters()
                        : parameters;
        boolean matches;
        try {
            matches =
                    StateColumns.areInterchangeable(
                            arguments.getFirst(), StateColumns.stateType(function, chosen, values));
        } catch (CoppiceException ofAnotherFunction) {
            matches = false;
        }
        require(
                matches,
                name,
                "states of "
                        + function
                        + " with parameters that suit them, not "
                        + arguments.getFirst());
        return recipe(function, chosen, values).through(Suffixes::takingStates);
    }

    private static void require(boolean given, AggregateName name, String wanted) {
        if (!given) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The aggregate " + name + " takes " + wanted);
        }
    }

    /// What may follow the name of an aggregate, as `If` does.
    public static List<String> combinators() {
        return Stream.of(AggregateName.Suffix.values()).map(suffix -> suffix.text).toList();
    }
}
