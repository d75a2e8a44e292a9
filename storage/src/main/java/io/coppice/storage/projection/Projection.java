package io.coppice.storage.projection;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.aggregate.Phase;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.schema.ExpressionCodec;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.schema.TypeCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What a part's rows are turned into for a file beside it: the same rows in another order, or one
/// row of aggregate states for each group. Two are equal if they hold the same, whatever they or
/// their columns are named.
///
/// The file is a part itself. Its column `i` holds expression `i`, and the measures' states follow.
public final class Projection {
    private static final String SUFFIX = ".projection";

    /// The state of an aggregate over a group's rows for which the condition, if any, is true.
    public record Measure(
            AggregateSignature function,
            List<Expression> arguments,
            @Nullable Expression condition) {
        /// The arguments, and then the condition.
        public List<Expression> inputs() {
            return Stream.concat(arguments.stream(), Stream.ofNullable(condition)).toList();
        }

        /// Takes rows, and gives their state as a tuple.
        public BoundAggregate toState() {
            return new Phase(AggregateRegistry.bind(function), true);
        }
    }

    /// Its name is stored.
    public enum Form {
        SORTED,
        GROUPED,
        /// Grouped, but only for the parts that it makes far smaller.
        GROUPED_IF_SMALL
    }

    private final Form form;
    private final List<Expression> expressions;
    private final int keys;
    private final List<Measure> measures;
    private final byte[] identity;
    private final String fileName;
    private final List<Column> columns = new ArrayList<>();

    /// @param expressions over the table's columns
    /// @param keys how many of the first ones the rows are sorted by; for groups, all
    public Projection(Form form, List<Expression> expressions, int keys, List<Measure> measures) {
        this.form = form;
        this.expressions = expressions;
        this.keys = keys;
        this.measures = measures;
        ByteSink sink = new ByteSink();
        sink.writeString(form.name());
        writeAll(expressions, sink);
        sink.writeCount(keys);
        sink.writeList(
                measures,
                measure -> {
                    TypeCodec.write(DataType.state(measure.function), sink);
                    writeAll(measure.arguments, sink);
                    writeAll(
                            measure.condition == null ? List.of() : List.of(measure.condition),
                            sink);
                });
        identity = sink.toArray();
        fileName = HexFormat.of().toHexDigits(Hashing.xxh3_64().hashBytesToLong(identity)) + SUFFIX;
        expressions.forEach(expression -> addColumn(expression.type()));
        measures.forEach(measure -> addColumn(measure.toState().type()));
        if (isGrouped()) {
            addColumn(DataType.UINT64);
        }
    }

    private void addColumn(DataType type) {
        columns.add(new Column(columns.size(), "column" + columns.size(), type));
    }

    private static void writeAll(List<Expression> all, ByteSink sink) {
        sink.writeList(
                all,
                each ->
                        ExpressionCodec.write(
                                each.substitute(
                                        column -> new Column(column.id(), "", column.type())),
                                sink));
    }

    private static List<Expression> readAll(ByteSource source) {
        return source.readList(() -> ExpressionCodec.read(source));
    }

    public static Projection read(ByteSource source) {
        return new Projection(
                Form.valueOf(source.readString()),
                readAll(source),
                source.readSize(),
                source.readList(() ->
                        new Measure(
                                requireNonNull(TypeCodec.read(source).aggregate()),
                                readAll(source),
                                readAll(source).stream().findAny().orElse(null))));
    }

    /// The form's name (string), the expressions (list), the keys (count), and the measures (list).
    /// A measure is its state's type, its arguments (list) and a list of at most one condition.
    /// Columns have no names.
    public void write(ByteSink sink) {
        sink.writeRaw(identity, 0, identity.length);
    }

    /// Whether it would mean the same when read back, and a part can hold its columns.
    public boolean isStorable() {
        try {
            Projection again = read(new ByteSource(identity, 0, identity.length));
            return inputs().stream().allMatch(Expression::deterministic)
                    && again.expressions.equals(expressions)
                    && again.measures.equals(measures)
                    && columns.stream()
                            .noneMatch(column ->
                                    column.type().holds(part -> part.kind() == Kind.NOTHING));
        } catch (CoppiceException _) {
            return false;
        }
    }

    public static boolean isProjection(SideFile file) {
        return file.name().endsWith(SUFFIX);
    }

    public Form form() {
        return form;
    }

    public boolean isGrouped() {
        return form != Form.SORTED;
    }

    public List<Expression> expressions() {
        return expressions;
    }

    public List<Expression> keys() {
        return expressions.subList(0, keys);
    }

    public List<Measure> measures() {
        return measures;
    }

    /// The expressions, and then all that the measures read.
    public List<Expression> inputs() {
        return Stream.concat(
                        expressions.stream(),
                        measures.stream().flatMap(measure -> measure.inputs().stream()))
                .toList();
    }

    /// Those of its file. The last one of a grouped projection tells where the stretch ends that a
    /// row was made of: see [ProjectionPart].
    public List<Column> columns() {
        return columns;
    }

    public TableSchema schema(int granularity) {
        return new TableSchema(
                columns, List.of(), List.of(), List.of(), granularity, columns.size());
    }

    /// Its name among a part's side files.
    public String fileName() {
        return fileName;
    }

    /// Whether the table still has its columns, with the same types.
    public boolean fits(TableSchema table) {
        return inputs().stream()
                .flatMap(input -> input.columns().stream())
                .allMatch(used -> {
                    int place = table.columns().indexOf(used);
                    return place >= 0 && table.columns().get(place).type().equals(used.type());
                });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Projection projection
                && Arrays.equals(identity, projection.identity);
    }

    @Override
    public int hashCode() {
        return fileName.hashCode();
    }
}
