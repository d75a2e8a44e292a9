package io.coppice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.value.ValueInput;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Every routine's bounds must allow each value that its kernel gives, or skipping would change
/// answers. A call must also come back from its identity and arguments, as a stored one does.
class SoundnessTest {
    private static final long SEED = Long.getLong("coppice.seed", 1);
    private static final FunctionContext CONTEXT = FunctionContext.inZone(ZoneId.of("Europe/Rome"));
    private static final int ROWS = 4;

    private final Expressions expressions = new Expressions(SEED);
    private final List<String> types =
            Expressions.SAMPLES.keySet().stream().flatMap(type -> Stream.of(type, type)).toList();
    private final List<Column> columns =
            IntStream.range(0, types.size())
                    .mapToObj(i ->
                            new Column(
                                    i,
                                    Expressions.column(types.get(i), i % 2),
                                    Expressions.typeOf(types.get(i)).withNullable(true)))
                    .toList();
    private final List<String> faults = new ArrayList<>();
    private int checked;

    @Test
    void boundsAllowEveryResult() {
        for (Routine routine : Expressions.ROUTINES) {
            for (int round = 0;
                    round < Integer.getInteger("coppice.rounds", 12)
                            && routine.gatherer() == null
                            && !routine.signature().givesRows()
                            && routine.signature()
                                    .key()
                                    .contains(System.getProperty("coppice.only", ""));
                    round++) {
                check(expressions.call(routine, round % 3 / 2));
            }
        }
        assertThat(String.join("\n", faults)).as("seed %s", SEED).isEmpty();
        assertThat(checked).isGreaterThan(0);
    }

    private void check(String sql) {
        Expression bound;
        try {
            bound =
                    new Binder(new NoTables(), PostgresDialect.POSTGRESQL)
                            .expression(
                                    Parser.expression(
                                            sql, Position.START, PostgresDialect.POSTGRESQL),
                                    columns);
        } catch (CoppiceException _) {
            return;
        }
        if (bound instanceof Call call
                && call.lambda() == null
                && !FunctionRegistry.builtIn()
                        .restore(call.storedName(), call.arguments(), CONTEXT)
                        .equals(call)) {
            faults.add(sql + " is not restored from " + call);
        }
        List<Column> read = List.copyOf(bound.columns());
        for (int zone = 0; zone < 6 && !read.isEmpty(); zone++) {
            Batch rows = new Batch(read.stream().map(this::values).toList(), ROWS);
            Bounds bounds =
                    new BoundsEvaluator(bound, List.of())
                            .bounds(id ->
                                    statistics(
                                            columns.get(id).type(),
                                            rows.column(read.indexOf(columns.get(id)))));
            for (int row = 0; row < ROWS; row++) {
                Batch one = rows.slice(row, 1, Scratch.HEAP);
                try {
                    Vector result =
                            new Evaluator(List.of(bound), read)
                                    .evaluate(one, Scratch.HEAP)
                                    .column(0)
                                    .flat(Scratch.HEAP);
                    checked++;
                    if (!Ranges.allows(bound.type(), bounds, result, 0)) {
                        faults.add(
                                sql
                                        + " gives "
                                        + shown(bound.type(), result)
                                        + " outside "
                                        + bounds.range()
                                        + " for "
                                        + read.stream()
                                                .map(column ->
                                                        shown(
                                                                column.type(),
                                                                rows.column(read.indexOf(column))))
                                                .toList());
                        return;
                    }
                } catch (CoppiceException _) {
                    // A row that fails has no value to bound.
                }
            }
        }
    }

    private static List<String> shown(DataType type, Vector values) {
        return IntStream.range(0, values.size())
                .mapToObj(row -> ValueWriter.of(type, CONTEXT.sessionZone()).show(values, row))
                .toList();
    }

    private Vector values(Column column) {
        VectorBuilder out = new VectorBuilder(column.type(), ROWS);
        ValueInput input = ValueInput.of(column.type(), CONTEXT);
        while (out.size() < ROWS) {
            byte[] text =
                    expressions
                            .any(Expressions.SAMPLES.get(types.get(column.id())))
                            .getBytes(UTF_8);
            if (expressions.below(10) == 0) {
                out.appendNull();
            } else {
                input.read(text, 0, text.length, out);
            }
        }
        return out.build();
    }

    /// Only the ends are known, and those of long bytes may be cut.
    private Bounds statistics(DataType type, Vector values) {
        Bounds exact = Ranges.exactly(type, values);
        int cut = 1 + expressions.below(30);
        return Bounds.of(
                exact.range()
                                instanceof
                                Range.Bytes(byte[] min, byte[] max, int shortest, int longest, _)
                        ? new Range.Bytes(
                                Arrays.copyOf(min, Math.min(cut, min.length)),
                                max.length <= cut ? max : above(Arrays.copyOf(max, cut)),
                                shortest,
                                longest)
                        : exact.range(),
                exact.mayBeNull());
    }

    private static byte[] above(byte[] start) {
        return ++start[start.length - 1] == 0 ? null : start;
    }

    private static final class NoTables implements Environment {
        @Override
        public Stored find(String database, String name) {
            throw new AssertionError(name);
        }

        @Override
        public Table tableFunction(String name, List<Literal> arguments) {
            throw new AssertionError(name);
        }

        @Override
        public FunctionContext functionContext() {
            return CONTEXT;
        }

        @Override
        public Batch run(Plan plan) {
            throw new AssertionError(plan);
        }
    }
}
