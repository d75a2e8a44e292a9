package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Binds the tables that expressions make: VALUES, and functions in FROM. Their plans stand on
/// [Plan.OneRow], in whose place a lateral join can put its left side.
final class ComputedTables {
    /// The rows of one function.
    ///
    /// @param column the name of its one column, if that has its own
    private record Unfolded(String function, Expression array, @Nullable String column) {}

    private final Binding binding;
    private final ExpressionBinder binder;
    private final Stages stages;
    private final Position position;

    ComputedTables(Binding binding, Surroundings surroundings, Position position) {
        this.binding = binding;
        this.position = position;
        this.binder = new ExpressionBinder(binding, surroundings, Scope.EMPTY, Map.of());
        this.stages = binder.stagesOver(new Plan.OneRow());
        binder.openSelect();
    }

    /// Whether a name in FROM is a function of expressions, rather than one of the engine's table
    /// functions.
    static boolean isFunction(String name, Binding binding) {
        Typing typing = binding.typing();
        return (typing != null && typing.role(name) != null)
                || binding.defines(name)
                || name.equalsIgnoreCase("unnest");
    }

    Query values(Relation.Values values) {
        Typing typing = binding.typing();
        List<List<Operand>> rows = new ArrayList<>();
        for (List<ExpressionSyntax> row : values.rows()) {
            rows.add(operands(row, typing));
            if (rows.getLast().size() != rows.getFirst().size()) {
                throw row.getFirst()
                        .position()
                        .error(
                                ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                                "All rows of VALUES need the same number of values.");
            }
        }
        List<Column> output = new ArrayList<>();
        List<List<Expression>> columns = new ArrayList<>();
        for (int i = 0; i < rows.getFirst().size(); i++) {
            List<Expression> column =
                    binding.unified(
                            rows.stream().map(row -> row.get(output.size())).toList(),
                            "VALUES",
                            position);
            output.add(binding.column("column" + (i + 1), Binding.holding(column)));
            columns.add(column);
        }
        return new Query(plan(columns, output), output.stream().map(Column::name).toList());
    }

    /// Constants do not count towards the statement's size.
    private List<Operand> operands(List<ExpressionSyntax> row, @Nullable Typing typing) {
        return row.stream()
                .map(value ->
                        typing == null
                                ? Operand.of(
                                        value instanceof ExpressionSyntax.Constant constant
                                                ? binding.exact().written(constant)
                                                : binder.scalar(value, "VALUES"))
                                : value instanceof ExpressionSyntax.IntegerLiteral number
                                        ? Operand.of(typing.number(number))
                                        : binder.scalarOperand(value, "VALUES"))
                .toList();
    }

    private Plan plan(List<List<Expression>> columns, List<Column> output) {
        int rows = columns.getFirst().size();
        if (rows > 1
                && columns.stream().flatMap(List::stream).allMatch(Literal.class::isInstance)) {
            List<Assignment> arrays = new ArrayList<>();
            for (Column column : output) {
                VectorBuilder array = new VectorBuilder(DataType.array(column.type()), 1);
                columns.get(arrays.size())
                        .forEach(value -> array.child(0).appendRow(((Literal) value).value(), 0));
                array.endRow();
                arrays.add(new Assignment(column, new Literal(array.type(), array.build())));
            }
            return new Plan.Unnest(new Plan.OneRow(), List.of(), arrays, false, false);
        }
        List<List<Expression>> copies =
                IntStream.range(0, rows)
                        .mapToObj(row ->
                                IntStream.range(0, output.size())
                                        .mapToObj(i ->
                                                stages.current(
                                                        binding.cast(
                                                                columns.get(i).get(row),
                                                                output.get(i).type(),
                                                                position),
                                                        position))
                                        .toList())
                        .toList();
        return rows == 1
                ? new Plan.Project(
                        stages.plan(),
                        IntStream.range(0, output.size())
                                .mapToObj(i ->
                                        new Assignment(output.get(i), copies.getFirst().get(i)))
                                .toList())
                : new Plan.Expand(stages.plan(), copies, output);
    }

    /// @param alias names the column of a single function that has no name for it
    /// @param keepsEmpty whether to give a row of NULLs rather than none
    Query functions(Relation.RowsFrom written, @Nullable String alias, boolean keepsEmpty) {
        Query series = keepsEmpty ? null : series(written, alias);
        if (series != null) {
            return series;
        }
        List<Unfolded> functions = written.calls().stream().flatMap(this::unfolded).toList();
        boolean pads = functions.size() > 1;
        List<Assignment> arrays = new ArrayList<>();
        List<Assignment> columns = new ArrayList<>();
        List<Expression> numbers = new ArrayList<>();
        for (Unfolded function : functions) {
            Expression array = stages.current(function.array, position);
            Column element = element(array, pads || keepsEmpty, arrays);
            if (element.type().kind() == Kind.TUPLE && binding.dialect().isStandard()) {
                columns.addAll(WholeRows.fields(element, binding, position));
            } else {
                columns.add(
                        binding.assign(
                                function.column != null
                                        ? function.column
                                        : alias != null && !pads ? alias : function.function,
                                element));
            }
            if (written.numbered()) {
                numbers.add(
                        element(
                                binding.call("arrayEnumerate", position, array),
                                pads || keepsEmpty,
                                arrays));
            }
        }
        if (written.numbered()) {
            Expression number =
                    pads ? binding.call("coalesce", position, numbers) : numbers.getFirst();
            columns.add(
                    binding.assign(
                            "ordinality",
                            binding.cast(
                                    number,
                                    DataType.INT64.withNullable(number.type().nullable()),
                                    position)));
        }
        return query(new Plan.Unnest(stages.plan(), List.of(), arrays, keepsEmpty, pads), columns);
    }

    private static Query query(Plan input, List<Assignment> columns) {
        return new Query(
                new Plan.Project(input, columns),
                columns.stream().map(column -> column.target().name()).toList());
    }

    private Column element(Expression array, boolean mayLack, List<Assignment> arrays) {
        DataType type = Deferred.elementType(array, position);
        Column element = binding.column("element", type.withNullable(type.nullable() || mayLack));
        arrays.add(new Assignment(element, array));
        return element;
    }

    private Stream<Unfolded> unfolded(Relation.DefinedCall defined) {
        Relation.TableFunction call = defined.call();
        if (call.name().equalsIgnoreCase("unnest") && call.arguments().size() > 1) {
            return call.arguments().stream()
                    .map(array ->
                            unfolded(
                                    new Relation.TableFunction(
                                            call.name(), List.of(array), position),
                                    List.of()));
        }
        return Stream.of(unfolded(call, defined.columns()));
    }

    private Unfolded unfolded(Relation.TableFunction call, List<Relation.Definition> definitions) {
        Typing typing = binding.typing();
        String name = call.name();
        Typing.Role role = typing == null ? null : typing.role(name);
        Expression value;
        if (typing != null && (role == Typing.Role.ROWS || !definitions.isEmpty())) {
            List<Operand> arguments = new ArrayList<>(arguments(call));
            if (!definitions.isEmpty()) {
                arguments.add(new Operand.Typed(Literal.nullOf(record(definitions, typing))));
            }
            if (role == Typing.Role.ROWS) {
                Typing.Rows rows = ErrorPositions.at(position, () -> typing.rows(name, arguments));
                return new Unfolded(name, rows.rows(), rows.column());
            }
            value = binding.typed(position, () -> typing.call(name, arguments));
        } else if (definitions.isEmpty()) {
            value =
                    binder.scalar(
                            new ExpressionSyntax.Call(name, call.arguments(), position), "FROM");
        } else {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    "In this dialect a function's columns cannot be given types.");
        }
        if (value instanceof Column column
                && binder.deferred().origin(column) instanceof Deferred.Element rows) {
            return new Unfolded(name, rows.array(), null);
        }
        return new Unfolded(name, binding.call("array", position, value), null);
    }

    private List<Operand> arguments(Relation.TableFunction call) {
        return call.arguments().stream()
                .map(argument -> binder.scalarOperand(argument, "FROM"))
                .toList();
    }

    private static DataType record(List<Relation.Definition> definitions, Typing typing) {
        return DataType.tuple(
                definitions.stream()
                        .map(column ->
                                ErrorPositions.at(
                                                column.type().position(),
                                                () ->
                                                        Objects.requireNonNullElseGet(
                                                                typing.type(column.type()),
                                                                () ->
                                                                        TypeResolver.resolve(
                                                                                column.type(),
                                                                                TypeResolver.Usage
                                                                                        .CAST)))
                                        .withNullable(true))
                        .toList(),
                definitions.stream().map(Relation.Definition::name).toList());
    }

    /// `generate_series` of constant integers, as a scan of numbers, which holds no array. Null for
    /// anything else.
    private @Nullable Query series(Relation.RowsFrom written, @Nullable String alias) {
        Relation.TableFunction call = written.calls().getFirst().call();
        if (binding.typing() == null
                || written.calls().size() > 1
                || !call.name().equals("generate_series")
                || call.arguments().size() < 2
                || call.arguments().size() > 3) {
            return null;
        }
        List<BigInteger> given = new ArrayList<>();
        DataType type = DataType.INT32;
        for (Operand argument : arguments(call)) {
            if (!(argument instanceof Operand.Typed(Literal number))
                    || number.isNull()
                    || !number.type().isSignedInteger()) {
                return null;
            }
            given.add(BigInteger.valueOf(number.longValue()));
            type = number.type().bits() == Long.SIZE ? DataType.INT64 : type;
        }
        BigInteger step = given.size() > 2 ? given.getLast() : BigInteger.ONE;
        if (step.signum() == 0) {
            return null;
        }
        BigInteger span = given.get(1).subtract(given.getFirst());
        long count =
                span.signum() * step.signum() < 0
                        ? 0
                        : span.divide(step)
                                .add(BigInteger.ONE)
                                .min(BigInteger.valueOf(Long.MAX_VALUE))
                                .longValue();
        Column number = binding.column("number", DataType.UINT64);
        Table numbers =
                binding.environment()
                        .tableFunction("numbers", List.of(Literal.of(DataType.INT64, count)));
        Expression place = binding.cast(number, DataType.INT64, position);
        Expression distance =
                step.equals(BigInteger.ONE)
                        ? place
                        : binding.call(
                                "multiply",
                                position,
                                place,
                                Literal.of(DataType.INT64, step.longValue()));
        List<Assignment> columns =
                new ArrayList<>(
                        List.of(
                                binding.assign(
                                        alias == null ? call.name() : alias,
                                        binding.cast(
                                                binding.call(
                                                        "plus",
                                                        position,
                                                        distance,
                                                        Literal.of(
                                                                DataType.INT64,
                                                                given.getFirst().longValue())),
                                                type,
                                                position))));
        if (written.numbered()) {
            columns.add(
                    binding.assign(
                            "ordinality",
                            binding.call("plus", position, place, Literal.of(DataType.INT64, 1))));
        }
        return query(Plans.scanOf(numbers, List.of(number)), columns);
    }
}
