package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Works out the arguments of a call in a FROM clause, and finds the table that it stands for.
record TableCalls(
        Binding binding, Surroundings surroundings, Map<String, ExpressionSyntax> aliases) {
    /// The values in `view(a = 1, b = 2)`. None for a call of any other form.
    Map<String, Literal> viewArguments(Relation.TableFunction function) {
        Map<String, Literal> arguments = new HashMap<>();
        for (ExpressionSyntax argument : function.arguments()) {
            if (!(argument instanceof ExpressionSyntax.Call call
                    && call.name().matches("equals|=")
                    && call.arguments().size() == 2
                    && call.arguments().getFirst() instanceof ExpressionSyntax.Name name)) {
                return Map.of();
            }
            arguments.put(
                    name.last(),
                    new ExpressionBinder(binding, surroundings, Scope.EMPTY, Map.of())
                            .constant(call.arguments().getLast(), "the arguments of a view"));
        }
        return arguments;
    }

    private Environment.Stored merge(List<Literal> arguments) {
        if (arguments.isEmpty()
                || arguments.size() > 2
                || arguments.stream()
                        .anyMatch(value -> value.isNull() || value.type().kind() != Kind.STRING)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "Write merge([database,] 'pattern of table names')");
        }
        String database =
                arguments.size() == 1 || arguments.getFirst().stringValue().isEmpty()
                        ? surroundings.database()
                        : arguments.getFirst().stringValue();
        return new Environment.Merged(
                binding.environment().tablesMatching(database, arguments.getLast().stringValue()),
                List.of(),
                TableTraits.NONE);
    }

    Environment.Stored table(Relation.TableFunction function) {
        ExpressionBinder binder = new ExpressionBinder(binding, surroundings, Scope.EMPTY, aliases);
        List<Literal> arguments = new ArrayList<>();
        for (ExpressionSyntax argument : Generators.positional(function)) {
            if (Matchers.isMatcher(argument)) {
                new Matchers(binding, binder)
                        .expand(argument)
                        .forEach(match ->
                                arguments.add(
                                        ErrorPositions.at(
                                                argument.position(),
                                                () -> Evaluator.constant(match.value()))));
                continue;
            }
            arguments.add(
                    argument instanceof ExpressionSyntax.Name word && !binder.names().knows(word)
                            ? Literal.of(String.join(".", word.parts()))
                            : binder.constant(
                                    function.name().equalsIgnoreCase("url")
                                            ? headersAsPairs(argument)
                                            : argument,
                                    "the arguments of a table function",
                                    function.name().matches("(?i)numbers|generator")
                                            ? DataType.INT64
                                            : null));
        }
        return ErrorPositions.at(
                function.position(),
                () ->
                        function.name().equals("merge")
                                ? merge(arguments)
                                : binding.tableFunction(function.name(), arguments));
    }

    /// `headers('a' = 'b', ...)` as a tuple of pairs. Any other argument stays as it is.
    private static ExpressionSyntax headersAsPairs(ExpressionSyntax argument) {
        if (!(argument instanceof ExpressionSyntax.Call call)
                || !call.name().equalsIgnoreCase("headers")) {
            return argument;
        }
        return new ExpressionSyntax.Call(
                "tuple",
                call.arguments().stream()
                        .map(header ->
                                header instanceof ExpressionSyntax.Call pair
                                                && pair.name().equals("equals")
                                        ? new ExpressionSyntax.Call(
                                                "tuple", pair.arguments(), pair.position())
                                        : header)
                        .toList(),
                call.position());
    }
}
