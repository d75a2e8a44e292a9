package io.coppice.capture.statement;

import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.postgres.type.NumericType;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.Environment.ProjectedTable.Output;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Completes the stored columns of a followed table to those of its source: it computes the
/// generated ones that are not stored, and accounts for values that are not held.
record SourceColumns(
        CaptureState state, FollowedTable table, List<Column> stored, PlanningContext context) {

    /// @param time whose columns `*` gives
    /// @param strange which columns may have values that are not held, by their names
    List<Output> complete(List<Output> given, long time, Predicate<String> strange) {
        List<Output> outputs = new ArrayList<>(given);
        if (context.settings().dialect().isStandard()) {
            outputs.replaceAll(output -> strange.test(output.name()) ? exact(output) : output);
        }
        List<Output> operands = List.copyOf(outputs);
        ColumnLayout layout = table.stored().layout();
        List<ColumnLayout.Held> all =
                Stream.concat(layout.columns().stream(), layout.computed().stream())
                        .filter(held -> held.life().overlaps(time, time))
                        .sorted(Comparator.comparingInt(held -> held.life().place()))
                        .toList();
        for (ColumnLayout.Held held : all) {
            if (layout.computed().contains(held)) {
                String name = held.nameAt(time);
                outputs.removeIf(output -> output.hidden() && output.name().equals(name));
                outputs.add(
                        Math.min(all.indexOf(held), outputs.size()),
                        generated(held, name, operands));
            }
        }
        return outputs;
    }

    /// The columns of `changes()`, each with twins that tell apart the values that are not held.
    List<Output> withValuesNotHeld(List<Output> given) {
        List<Output> outputs = new ArrayList<>();
        for (Output output : given) {
            outputs.add(context.settings().dialect().isStandard() ? exact(output) : output);
            String twin = Environment.Changed.exactName(output.name());
            strangeIn(output)
                    .ifPresent(held -> {
                        outputs.add(new Output(twin, output.value(), true));
                        outputs.add(new Output(twin, textNotHeld(held), true));
                    });
        }
        return outputs;
    }

    private Optional<ColumnLayout.Held> strangeIn(Output output) {
        return output.value().columns().stream()
                .flatMap(column -> table.stored().layout().column(column.id()).stream())
                .filter(column -> column.type().hasStrangeValues())
                .findAny();
    }

    /// A column's text in `_not_held`, or an empty one. It is under the name that the column had
    /// when the version began.
    private Expression textNotHeld(ColumnLayout.Held held) {
        Expression texts =
                call("ifNull", call("toString", own(ColumnLayout.Own.NOT_HELD)), Literal.of("{}"));
        Expression text = call("JSONExtractString", texts, Literal.of(held.name()));
        for (ColumnLayout.FormerName former : held.formerNames().reversed()) {
            text =
                    call(
                            "if",
                            call(
                                    "less",
                                    own(ColumnLayout.Own.VALID_FROM),
                                    Literal.of(ColumnLayout.TIME, former.until())),
                            call("JSONExtractString", texts, Literal.of(former.name())),
                            text);
        }
        return text;
    }

    /// PostgreSQL's dialect must not take a value that is not held for NULL. A Decimal lacks only
    /// NaN, which a plain `numeric` has. A query that comes upon any other such value fails.
    private Output exact(Output output) {
        ColumnLayout.Held held = strangeIn(output).orElse(null);
        if (held == null) {
            return output;
        }
        Expression value = output.value();
        Expression missing =
                call("and", call("isNull", value), call("notEmpty", textNotHeld(held)));
        Expression exact =
                value.type().isDecimal()
                        ? call(
                                "if",
                                missing,
                                cast(Literal.of("NaN"), NumericType.ANY),
                                bind(
                                        "v::numeric",
                                        List.of(new Output("v", value, false)),
                                        NumericType.ANY))
                        : refusedIf(
                                missing,
                                value,
                                "has a value that its type here cannot hold. The column _not_held has its text",
                                output.name());
        return new Output(output.name(), exact, output.hidden());
    }

    private Output generated(ColumnLayout.Held column, String name, List<Output> operands) {
        DataType type = column.type().held();
        Optional<String> known = state.expression(table.source(), column.life().place());
        try {
            String text =
                    known.filter(expression -> !expression.isEmpty())
                            .orElseThrow(() ->
                                    new CoppiceException(
                                            ErrorCode.NOT_IMPLEMENTED,
                                            known.isPresent()
                                                    ? "It calls a function of the source's"
                                                    : "The capture has not read its expression yet"));
            return new Output(name, bind(text, operands, type), false);
        } catch (CoppiceException failure) {
            return new Output(
                    name,
                    refusedIf(
                            call(
                                    "greater",
                                    call("toInt64", own(ColumnLayout.Own.VALID_FROM)),
                                    Literal.of(DataType.INT64, 0)),
                            new Literal(
                                    type,
                                    Vectors.defaults(type, 1, Scratch.HEAP).flat(Scratch.HEAP)),
                            "is generated, and cannot be computed here. " + failure.getMessage(),
                            name),
                    (known.isEmpty() && column.life().since() == 0)
                            || !table.choice().equals(ColumnChoice.ALL)
                            || !context.settings().dialect().isStandard());
        }
    }

    /// An expression in PostgreSQL's words, as if it were assigned to a column of a type.
    private Expression bind(String text, List<Output> operands, DataType type) {
        List<Column> names =
                IntStream.range(0, operands.size())
                        .mapToObj(i ->
                                new Column(
                                        i, operands.get(i).name(), operands.get(i).value().type()))
                        .toList();
        Dialect dialect = Dialect.named(Dialect.STANDARD);
        Expression value =
                new Binder(context.environment(), dialect)
                        .defaultValue(
                                Parser.expression(text, Position.START, dialect),
                                names,
                                type.withNullable(true));
        return cast(value, type).substitute(operand -> operands.get(operand.id()).value());
    }

    private Expression refusedIf(
            Expression condition, Expression value, String problem, String column) {
        Literal message =
                Literal.of("The column " + column + " of " + table.name() + " " + problem);
        return call(
                "if",
                call("throwIf", condition, message),
                new Literal(
                        value.type(),
                        Vectors.defaults(value.type(), 1, Scratch.HEAP).flat(Scratch.HEAP)),
                value);
    }

    private Column own(ColumnLayout.Own wanted) {
        return stored.stream().filter(column -> column.id() == wanted.id()).findAny().orElseThrow();
    }

    private Expression cast(Expression value, DataType type) {
        return Casts.cast(value, type.withNullable(true), context.functionContext());
    }

    private Expression call(String function, Expression... arguments) {
        return FunctionRegistry.builtIn()
                .call(function, List.of(arguments), context.functionContext());
    }
}
