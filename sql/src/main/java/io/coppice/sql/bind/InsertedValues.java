package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TypeSyntax;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The rows of `INSERT ... VALUES`, in batches. Each value means what an assignment to its column
/// means.
///
/// There may be millions. So the literals of one kind in one column are gathered, and converted as
/// a vector.
public final class InsertedValues {
    /// Fewer literals are not worth a vector.
    private static final int FEWEST_GATHERED = 8;

    /// Some rows, with NULL where they ask for a column's default.
    ///
    /// @param defaults for each column, those rows
    public record Rows(Batch batch, List<BitSet> defaults) {}

    private enum Spelling {
        STRING,
        INTEGER,
        NUMBER,
        OTHER
    }

    private final Binding binding;
    private final ExpressionBinder binder;
    private final List<List<ExpressionSyntax>> rows;
    private final List<DataType> columns;
    private final boolean mayBeShort;
    private int next;
    private int width = -1;

    /// @param mayBeShort whether the last columns get their defaults if the rows leave them out
    InsertedValues(
            Binding binding,
            Surroundings surroundings,
            Relation.Values values,
            List<DataType> columns,
            boolean mayBeShort) {
        this.binding = binding;
        this.binder = new ExpressionBinder(binding, surroundings, Scope.EMPTY, Map.of());
        this.rows = values.rows();
        this.columns = columns;
        this.mayBeShort = mayBeShort;
    }

    static boolean isDefault(ExpressionSyntax value) {
        return value instanceof ExpressionSyntax.Name word
                && word.parts().size() == 1
                && word.last().equalsIgnoreCase("DEFAULT");
    }

    /// The types of the batches: those of the columns, and nullable.
    public List<DataType> types() {
        return columns.stream().map(InsertedValues::nullable).toList();
    }

    private static DataType nullable(DataType type) {
        return type.withNullable(TypeResolver.canBeNull(type));
    }

    /// Binds all but the literals, and computes nothing. So the parameters get their types.
    public void describe() {
        for (List<ExpressionSyntax> row : rows) {
            checkWidth(row);
            for (int i = 0; i < row.size(); i++) {
                if (!(row.get(i) instanceof ExpressionSyntax.Constant) && !isDefault(row.get(i))) {
                    Expression _ = bound(row.get(i), columns.get(i));
                }
            }
        }
    }

    private void checkWidth(List<ExpressionSyntax> row) {
        width =
                width >= 0
                        ? width
                        : mayBeShort ? Math.min(row.size(), columns.size()) : columns.size();
        if (row.size() != width) {
            throw row.getFirst()
                    .position()
                    .error(
                            ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                            "This row has " + row.size() + " values, and needs " + width + ".");
        }
    }

    /// Null after the last.
    public @Nullable Rows next() {
        int count = Math.min(Batch.ROWS, rows.size() - next);
        if (count == 0) {
            return null;
        }
        List<List<ExpressionSyntax>> some = List.copyOf(rows.subList(next, next + count));
        next += count;
        some.forEach(this::checkWidth);
        List<Vector> vectors = new ArrayList<>();
        List<BitSet> defaults = new ArrayList<>();
        for (DataType type : columns) {
            int place = vectors.size();
            BitSet omitted = new BitSet();
            if (place < width) {
                vectors.add(
                        column(some.stream().map(row -> row.get(place)).toList(), type, omitted));
            } else {
                omitted.set(0, count);
                vectors.add(Vectors.defaults(nullable(type), count, Scratch.HEAP));
            }
            defaults.add(omitted);
        }
        return new Rows(new Batch(vectors, count), defaults);
    }

    private Vector column(List<ExpressionSyntax> values, DataType type, BitSet omitted) {
        Map<Spelling, Optional<Vector>> gathered = new EnumMap<>(Spelling.class);
        Map<Spelling, int[]> taken = new EnumMap<>(Spelling.class);
        VectorBuilder column = new VectorBuilder(nullable(type), values.size());
        for (ExpressionSyntax value : values) {
            Spelling spelling = spelling(value);
            Optional<Vector> alike =
                    gathered.computeIfAbsent(spelling, _ -> gathered(values, spelling, type));
            if (alike.isPresent()) {
                column.appendRow(
                        alike.get(), taken.computeIfAbsent(spelling, _ -> new int[1])[0]++);
            } else if (isDefault(value)
                    || (value instanceof ExpressionSyntax.NullLiteral && !type.isState())) {
                omitted.set(column.size(), isDefault(value));
                column.appendDefault();
            } else {
                Expression bound = bound(value, type);
                column.appendRow(
                        ErrorPositions.at(
                                        value.position(),
                                        () ->
                                                Evaluator.constant(
                                                        Casts.assign(
                                                                bound,
                                                                nullable(type),
                                                                binding.context())))
                                .value(),
                        0);
            }
        }
        return column.build();
    }

    private Expression bound(ExpressionSyntax value, DataType type) {
        return binding.apart(() ->
                binding.exact()
                        .towards(
                                type,
                                binding.storing(
                                        Overflows.FAIL_IN_ARITHMETIC,
                                        () -> binder.assigned(value, "VALUES", type))));
    }

    private static Spelling spelling(ExpressionSyntax value) {
        return switch (value) {
            case ExpressionSyntax.StringLiteral _ -> Spelling.STRING;
            case ExpressionSyntax.IntegerLiteral number
                    when number.value().bitLength() < Long.SIZE ->
                    Spelling.INTEGER;
            case ExpressionSyntax.FloatLiteral _ -> Spelling.NUMBER;
            default -> Spelling.OTHER;
        };
    }

    /// The values with one spelling, converted. Empty if each must be bound by itself, as also to
    /// tell which one is wrong.
    private Optional<Vector> gathered(
            List<ExpressionSyntax> values, Spelling spelling, DataType type) {
        Typing typing = binding.typing();
        if (typing == null
                || spelling == Spelling.OTHER
                || type.isComposite()
                || values.size() < FEWEST_GATHERED) {
            return Optional.empty();
        }
        Column written =
                binding.column(
                        "value", spelling == Spelling.INTEGER ? DataType.INT64 : DataType.STRING);
        VectorBuilder input = new VectorBuilder(written.type(), values.size());
        for (ExpressionSyntax value : values) {
            if (spelling(value) != spelling) {
                continue;
            }
            if (value instanceof ExpressionSyntax.IntegerLiteral number) {
                input.appendLong(number.value().longValue());
            } else {
                byte[] text =
                        value instanceof ExpressionSyntax.StringLiteral string
                                ? string.toBytes()
                                : SqlText.of(value).getBytes(StandardCharsets.UTF_8);
                input.appendBytes(text, 0, text.length);
            }
        }
        try {
            Expression value =
                    spelling == Spelling.NUMBER
                            ? typing.cast(
                                    Operand.of(written),
                                    requireNonNull(
                                            typing.type(
                                                    new TypeSyntax(
                                                            "numeric", List.of(), Position.START))))
                            : written;
            int count = input.size();
            Batch batch = new Batch(List.of(input.build()), count);
            return Optional.of(
                    new Evaluator(
                                    List.of(
                                            Casts.assign(
                                                    typing.assigned(Operand.of(value), type),
                                                    nullable(type),
                                                    binding.context())),
                                    List.of(written))
                            .evaluate(batch, Scratch.HEAP)
                            .column(0)
                            .flat(Scratch.HEAP));
        } catch (CoppiceException _) {
            return Optional.empty();
        }
    }
}
