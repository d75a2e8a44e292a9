package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.value.SourceType;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.bind.Environment.ProjectedTable.Output;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/// The columns that a query of a table's past has. Nothing that happens to the source's columns
/// later changes its answer.
///
/// Say `code` was text until noon, and is an integer since. `AS OF` the morning it is text, and
/// `'007'` is still that. Over a span with both, it has a type that holds both, which here is text.
///
/// @param stored the columns of the versions, under the names that they have today
public record PastColumns(ColumnLayout layout, List<Column> stored, FunctionContext context) {
    /// `*` gives the columns of that time, with their names and types then. Today's names can be
    /// used where they were free.
    public List<Output> asOf(long time) {
        Map<String, Output> outputs = new LinkedHashMap<>();
        layout.columns().stream()
                .filter(held -> held.life().overlaps(time, time))
                .sorted(Comparator.comparingInt(held -> held.life().place()))
                .forEach(held ->
                        outputs.putIfAbsent(
                                held.nameAt(time),
                                new Output(held.nameAt(time), column(held.id()), false)));
        during(time, time)
                .forEach(today ->
                        outputs.putIfAbsent(
                                today.name(), new Output(today.name(), today.value(), true)));
        return List.copyOf(outputs.values());
    }

    /// The columns of the current rows.
    public List<Output> present() {
        return stored.stream()
                .map(column ->
                        new Output(
                                column.name(),
                                column,
                                layout.column(column.id())
                                        .filter(held -> held.number() != 0)
                                        .isEmpty()))
                .toList();
    }

    /// `*` gives today's columns.
    public List<Output> during(long first, long last) {
        return stored.stream()
                .map(column -> {
                    ColumnLayout.Held held = layout.column(column.id()).orElse(null);
                    return held == null
                            ? new Output(column.name(), column, true)
                            : new Output(
                                    column.name(),
                                    value(held, first, last, this::since),
                                    held.number() == 0);
                })
                .toList();
    }

    /// For comparing the rows of two times: `*` gives the columns of the later. Adding a column
    /// changes no row, so the versions from before have its default.
    ///
    /// @param defaults by the columns' ids
    public List<Output> across(long first, long last, Map<Integer, Literal> defaults) {
        Stream<Output> shown =
                layout.columns().stream()
                        .filter(held -> held.life().overlaps(last, last))
                        .sorted(Comparator.comparingInt(held -> held.life().place()))
                        .map(held ->
                                new Output(
                                        held.nameAt(last),
                                        value(
                                                held,
                                                first,
                                                last,
                                                one ->
                                                        since(
                                                                one,
                                                                requireNonNull(
                                                                        defaults.get(one.id())))),
                                        false));
        Stream<Output> own =
                stored.stream()
                        .filter(column -> layout.column(column.id()).isEmpty())
                        .map(column -> new Output(column.name(), column, true));
        return Stream.concat(shown, own).toList();
    }

    private Expression value(
            ColumnLayout.Held column,
            long first,
            long last,
            Function<ColumnLayout.Held, Expression> values) {
        List<ColumnLayout.Held> lineage =
                layout.lineage(column).stream()
                        .filter(held -> held.life().overlaps(first, last))
                        .toList();
        if (lineage.size() <= 1) {
            return values.apply(lineage.isEmpty() ? column : lineage.getFirst());
        }
        DataType type =
                lineage.stream()
                        .map(ColumnLayout.Held::type)
                        .filter(wide ->
                                lineage.stream().allMatch(held -> wide.includes(held.type())))
                        .findFirst()
                        .map(SourceType::held)
                        .orElse(DataType.STRING.withNullable(true));
        return Scans.call(
                "coalesce",
                lineage.stream()
                        .map(held -> Casts.cast(values.apply(held), type, context))
                        .toArray(Expression[]::new));
    }

    /// A version that ended before a column was added does not have its default.
    private Expression since(ColumnLayout.Held held) {
        DataType type = column(held.id()).type();
        return since(
                held,
                new Literal(type, Vectors.defaults(type, 1, Scratch.HEAP).flat(Scratch.HEAP)));
    }

    private Expression since(ColumnLayout.Held held, Literal before) {
        Column column = column(held.id());
        return held.missing() == null
                ? column
                : Scans.call(
                        "if",
                        Scans.call(
                                "lessOrEquals",
                                column(ColumnLayout.Own.VALID_TO.id()),
                                Literal.of(ColumnLayout.TIME, held.life().since())),
                        before,
                        column);
    }

    private Column column(int id) {
        return stored.stream().filter(column -> column.id() == id).findAny().orElseThrow();
    }
}
