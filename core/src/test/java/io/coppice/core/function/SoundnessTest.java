package io.coppice.core.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Zone;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.arithmetic.BigArithmetic;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/// Every function of the registry, on random zones of awkward values. Run more rounds with
/// `-Dcoppice.rounds=20000`, and other values with `-Dcoppice.seed=2`.
class SoundnessTest {
    private static final FunctionRegistry REGISTRY = FunctionRegistry.builtIn();
    private static final int ROUNDS = Integer.getInteger("coppice.rounds", 120);
    private static final long SEED = Long.getLong("coppice.seed", 1);

    /// These stand for many conversions and comparisons each.
    private static final Set<String> MANY_SHAPES =
            Set.of("_cast", "_assign", "equals", "less", "in", "toString", "like");

    @TestFactory
    Stream<DynamicTest> everyRowLiesInsideItsZonesBounds() {
        return REGISTRY.families().values().stream()
                .flatMap(List::stream)
                .map(declared ->
                        DynamicTest.dynamicTest(
                                declared.name(), () -> exercise(declared, AwkwardValues.TYPES)));
    }

    @TestFactory
    Stream<DynamicTest> everyBigNumberLiesInsideItsZonesBounds() {
        return REGISTRY.families().values().stream()
                .flatMap(List::stream)
                .filter(declared ->
                        !BigArithmetic.insteadOf(declared).equals(declared)
                                || declared.name()
                                        .matches(
                                                "_cast|_assign|equals|less|in|toString|greatest|to(U?Int|Float|Decimal)\\d+"))
                .map(BigArithmetic::insteadOf)
                .map(declared ->
                        DynamicTest.dynamicTest(
                                declared.name(),
                                () -> exercise(declared, AwkwardValues.BIG_TYPES)));
    }

    private static void exercise(ScalarFunction declared, List<DataType> types) {
        Random random = new Random(SEED * 1_000_003 + declared.name().hashCode());
        int rounds = MANY_SHAPES.contains(declared.name()) ? 20 * ROUNDS : ROUNDS;
        int checked = 0;
        for (int round = 0; round < 10 * rounds && checked < rounds; round++) {
            RandomCall call = new RandomCall(declared, random, types);
            Expression expression;
            try {
                expression = REGISTRY.call(declared.name(), call.arguments, call.context);
            } catch (CoppiceException unfitArguments) {
                continue;
            }
            checked += check(call, expression) ? 1 : 0;
        }
        assertThat(checked)
                .as("calls of %s that gave a row", declared.name())
                .isGreaterThan(rounds / 10);
    }

    private static boolean check(RandomCall call, Expression expression) {
        DataType type = expression.type();
        Zone zone = call.zone();
        BoundsEvaluator evaluator = new BoundsEvaluator(expression, List.of());
        Bounds bounds = evaluator.bounds(zone);
        Bounds ofType = Bounds.of(Ranges.all(type), type.nullable());
        List<Vector> results = evaluate(call, expression);
        List<Vector> general = results;
        if (expression instanceof Call bound && bound.deterministic()) {
            assertThat(REGISTRY.call(bound.name(), bound.arguments(), call.context))
                    .as("bound again")
                    .isEqualTo(bound);
            general = evaluate(call, withoutConstants(bound, call.context));
        }
        for (int i = 0; i < results.size(); i++) {
            int row = i;
            Vector result = results.get(row);
            if (result == null) {
                continue;
            }
            Supplier<String> place =
                    () ->
                            expression
                                    + " "
                                    + argumentTypes(expression)
                                    + " gives "
                                    + show(type, result)
                                    + " for "
                                    + call.show(row);
            assertThat(Ranges.allows(type, ofType, result, 0))
                    .as(() -> place.get() + ", outside " + type)
                    .isTrue();
            assertThat(Ranges.allows(type, bounds, result, 0))
                    .as(() ->
                            place.get()
                                    + ", outside "
                                    + bounds
                                    + " from "
                                    + call.columns.stream()
                                            .map(column -> zone.column(column.id()))
                                            .toList())
                    .isTrue();
            Vector other = general.get(row);
            assertThat(other == null || RowOrder.compare(type, result, 0, other, 0) == 0)
                    .as(() ->
                            place.get()
                                    + ", but "
                                    + show(type, other)
                                    + " with columns for its constants")
                    .isTrue();
        }
        return results.stream().anyMatch(Objects::nonNull);
    }

    /// The same call on the paths that know nothing of constants, where the function has such.
    private static Expression withoutConstants(Call call, FunctionContext context) {
        // Text and floats beside another type are read as that type only while they are literals.
        List<Expression> hidden =
                call.arguments().stream()
                        .map(argument ->
                                argument instanceof Literal
                                                && (argument.type().lane() == Lane.LONG
                                                        || argumentTypes(call).stream()
                                                                .allMatch(type ->
                                                                        type.lane()
                                                                                        == argument.type()
                                                                                                .lane()
                                                                                || type
                                                                                        .isInteger()))
                                        ? REGISTRY.call("materialize", List.of(argument), context)
                                        : argument)
                        .toList();
        try {
            Expression general = REGISTRY.call(call.name(), hidden, context);
            return general.type().equals(call.type()) ? general : call;
        } catch (CoppiceException needsConstants) {
            return call;
        }
    }

    /// Each row's result, or `null` for a row that fails.
    private static List<Vector> evaluate(RandomCall call, Expression expression) {
        Evaluator evaluator = new Evaluator(List.of(expression), call.columns);
        Batch batch = new Batch(call.vectors, RandomCall.ROWS);
        List<Vector> results = new ArrayList<>();
        try {
            Vector all = evaluator.evaluate(batch, Scratch.HEAP).column(0);
            IntStream.range(0, batch.rows())
                    .forEach(
                            row -> results.add(Literal.ofRow(expression.type(), all, row).value()));
        } catch (CoppiceException failure) {
            assertThat(expression.mayThrow())
                    .as(
                            "%s is declared not to throw, and says: %s",
                            expression, failure.getMessage())
                    .isTrue();
            for (int row = 0; row < batch.rows(); row++) {
                try {
                    results.add(
                            Literal.ofRow(
                                            expression.type(),
                                            evaluator
                                                    .evaluate(
                                                            batch.slice(row, 1, Scratch.HEAP),
                                                            Scratch.HEAP)
                                                    .column(0),
                                            0)
                                    .value());
                } catch (CoppiceException thisRow) {
                    results.add(null);
                }
            }
        }
        return results;
    }

    private static List<DataType> argumentTypes(Expression expression) {
        return expression instanceof Call call
                ? call.arguments().stream().map(Expression::type).toList()
                : List.of();
    }

    private static String show(DataType type, Vector value) {
        return ValueWriter.of(type, ZoneId.of("UTC")).show(value, 0);
    }
}
