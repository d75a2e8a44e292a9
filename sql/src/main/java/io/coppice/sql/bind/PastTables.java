package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;

/// Finds tables as they were at other times, and what changed in them.
record PastTables(Binding binding, Surroundings surroundings) {
    Environment.Stored versioned(Relation.Versioned table) {
        ExpressionBinder binder =
                new ExpressionBinder(binding, surroundings, Scope.EMPTY, Map.of());
        List<Literal> times =
                table.times().stream()
                        .map(time -> binder.constant(time, "FOR SYSTEM_TIME"))
                        .toList();
        TableName place = binding.locate(surroundings.database(), table.name());
        return ErrorPositions.at(
                table.position(),
                () ->
                        binding.environment()
                                .findVersioned(
                                        place.databaseOr(surroundings.database()),
                                        place.name(),
                                        table.period(),
                                        times));
    }

    Environment.Stored versioned(Relation.VersionedCall past, TableCalls calls) {
        Literal given =
                new ExpressionBinder(binding, surroundings, Scope.EMPTY, Map.of())
                        .constant(past.times().getFirst(), "FOR SYSTEM_TIME");
        Table then =
                calls.table(past.call()) instanceof Environment.StoredTable(Table now, _)
                        ? ErrorPositions.at(
                                        past.position(),
                                        () ->
                                                Optional.ofNullable(
                                                        now.asOf(
                                                                binding.environment()
                                                                        .moment(
                                                                                past.period(),
                                                                                given))))
                                .orElse(null)
                        : null;
        if (then == null) {
            throw past.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            past.call().name()
                                    + "() keeps no history. Of the table functions, only iceberg() does.");
        }
        return new Environment.StoredTable(then);
    }

    /// @param reader reads all that a table shows
    Query changes(
            Relation.TableFunction function,
            BiFunction<Environment.Stored, TableName, ScopedPlan> reader) {
        List<ExpressionSyntax> arguments = function.arguments();
        Position at = function.position();
        if (arguments.size() < 2 || arguments.size() > 3) {
            throw at.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "Write changes(table, from [, to]), as in changes(shop.orders, '2026-01-11')");
        }
        ExpressionBinder binder =
                new ExpressionBinder(binding, surroundings, Scope.EMPTY, Map.of());
        TableName name =
                arguments.getFirst() instanceof ExpressionSyntax.Name word
                                && word.parts().size() <= 3
                                && !binder.names().knows(word)
                        ? TableName.of(word.parts(), at, false)
                        : tableIn(binder.constant(arguments.getFirst(), "changes()"), at);
        List<Literal> times =
                arguments.stream()
                        .skip(1)
                        .map(time -> binder.constant(time, "changes()"))
                        .map(time ->
                                ErrorPositions.at(
                                        at,
                                        () ->
                                                HistoryArguments.time(
                                                        time, "changes()", binding.context())))
                        .toList();
        Literal from = times.getFirst();
        Literal to =
                times.size() > 1
                        ? times.getLast()
                        : Objects.requireNonNullElse(
                                binding.environment().pastTime(),
                                Literal.of(
                                        HistoryArguments.TIME,
                                        HistoryArguments.TIME.base().lastStop()));
        if (to.longValue() < from.longValue()) {
            throw at.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "The span of changes() ends at " + to + ", before it begins at " + from);
        }
        TableName place = binding.locate(name.databaseOr(surroundings.database()), name);
        Environment.Changed changed =
                ErrorPositions.at(
                        at,
                        () ->
                                binding.environment()
                                        .findChanges(
                                                place.databaseOr(surroundings.database()),
                                                place.name(),
                                                from,
                                                to));
        return new NetChanges(binding, at, reader.apply(changed.versions(), name), changed.key())
                .plan(from, to);
    }

    private TableName tableIn(Literal text, Position at) {
        return ErrorPositions.at(
                at, () -> HistoryArguments.table(text, "changes()", at, binding.dialect()));
    }
}
