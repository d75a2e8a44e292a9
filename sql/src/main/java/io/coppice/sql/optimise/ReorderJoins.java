package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Orders a chain of inner joins. The largest input probes, and is never built. The inputs with a
/// key to it follow, the most selective first, and then the others as they were written. Any other
/// join only chooses which side it builds.
final class ReorderJoins {
    private static final int SMALL_ROWS = 4096;

    private record Input(Plan plan, Set<Column> columns, Estimate estimate) {}

    /// Two keys that must be equal.
    private record Link(Expression first, Expression second) {
        /// This link with `first` over the left columns, or null if it does not span the two sides.
        @Nullable Link between(Set<Column> left, Set<Column> right) {
            if (left.containsAll(first.columns()) && right.containsAll(second.columns())) {
                return this;
            }
            return left.containsAll(second.columns()) && right.containsAll(first.columns())
                    ? new Link(/* first= */ second, /* second= */ first)
                    : null;
        }
    }

    /// The parts of a chain that are not placed yet.
    private record Chain(List<Input> inputs, List<Link> links, List<Expression> residual) {}

    private final FunctionContext context;

    ReorderJoins(FunctionContext context) {
        this.context = context;
    }

    Plan apply(Plan plan) {
        if (!(plan instanceof Plan.Join join)) {
            return plan.mapInputs(this::apply);
        }
        if (!isMovable(join)) {
            return withSmallerSideBuilt((Plan.Join) join.mapInputs(this::apply));
        }
        Chain chain = new Chain(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        gather(join, chain);
        Input largest =
                Collections.max(
                        chain.inputs(),
                        Comparator.comparingDouble(input -> input.estimate().rows()));
        ReduceBuildSides reducer =
                new ReduceBuildSides(
                        chain.links().stream()
                                .map(link -> List.of(link.first(), link.second()))
                                .toList());
        chain.inputs().remove(largest);
        List<Plan> placed = new ArrayList<>(List.of(largest.plan()));
        Plan result = largest.plan();
        while (!chain.inputs().isEmpty()) {
            Input next = next(chain, largest, new HashSet<>(result.output()));
            chain.inputs().remove(next);
            result =
                    join(
                            result,
                            new Input(
                                    reducer.reduce(next.plan(), placed),
                                    next.columns(),
                                    next.estimate()),
                            chain,
                            join.outputs());
            placed.add(next.plan());
        }
        return result;
    }

    private static Plan withSmallerSideBuilt(Plan.Join join) {
        double right = Estimate.of(join.right()).rows();
        // Turning an outer join round changes the order of its rows, which a small one is spared.
        boolean stays = join.kind() != Plan.Join.Kind.INNER && right < SMALL_ROWS;
        Plan.Join.Kind mirrored = mirrored(join);
        if (mirrored == null || stays || Estimate.of(join.left()).rows() >= right) {
            return join;
        }
        return new Plan.Join(
                mirrored,
                /* left= */ join.right(),
                /* right= */ join.left(),
                /* leftKeys= */ join.rightKeys(),
                /* rightKeys= */ join.leftKeys(),
                join.residual(),
                join.outputs());
    }

    /// The kind that gives the same rows with the sides swapped, if there is one.
    private static Plan.Join.@Nullable Kind mirrored(Plan.Join join) {
        return switch (join.kind()) {
            case INNER, LEFT, RIGHT, FULL ->
                    Plan.Join.Kind.keeping(join.kind().keepsRight(), join.kind().keepsLeft());
            case ANTI -> Plan.Join.Kind.RIGHT_ANTI;
            case SEMI ->
                    Collections.disjoint(join.right().output(), Assignment.values(join.outputs()))
                            ? Plan.Join.Kind.RIGHT_SEMI
                            : null;
            default -> null;
        };
    }

    /// A condition that can throw must meet the same rows as it was written to.
    private static boolean isMovable(Plan.Join join) {
        return join.kind() == Plan.Join.Kind.INNER
                && join.outputs().stream()
                        .allMatch(output -> output.target().equals(output.value()))
                && join.expressions().stream().allMatch(Expression::movable);
    }

    private void gather(Plan plan, Chain chain) {
        if (plan instanceof Plan.Join join && isMovable(join)) {
            gather(join.left(), chain);
            gather(join.right(), chain);
            for (int i = 0; i < join.leftKeys().size(); i++) {
                chain.links().add(new Link(join.leftKeys().get(i), join.rightKeys().get(i)));
            }
            chain.residual().addAll(Conjuncts.of(join.residual()));
        } else {
            Plan input = apply(plan);
            chain.inputs().add(new Input(input, new HashSet<>(input.output()), Estimate.of(input)));
        }
    }

    private static Input next(Chain chain, Input largest, Set<Column> joined) {
        return linkedTo(largest.columns(), chain)
                .min(Comparator.comparingDouble(input -> input.estimate().selectivity()))
                .or(() -> linkedTo(joined, chain).findFirst())
                .orElse(chain.inputs().getFirst());
    }

    private static Stream<Input> linkedTo(Set<Column> columns, Chain chain) {
        return chain.inputs().stream()
                .filter(input ->
                        chain.links().stream()
                                .anyMatch(link -> link.between(columns, input.columns()) != null));
    }

    private Plan join(Plan left, Input right, Chain chain, List<Assignment> finalOutputs) {
        Set<Column> leftColumns = new HashSet<>(left.output());
        Set<Column> columns = new LinkedHashSet<>(left.output());
        columns.addAll(right.plan().output());
        List<Expression> leftKeys = new ArrayList<>();
        List<Expression> rightKeys = new ArrayList<>();
        List<Expression> residual = new ArrayList<>();
        for (Link link : List.copyOf(chain.links())) {
            List<Expression> sides = List.of(link.first(), link.second());
            Link key = link.between(leftColumns, right.columns());
            if (key != null) {
                leftKeys.add(key.first());
                rightKeys.add(key.second());
                chain.links().remove(link);
            } else if (columns.containsAll(Rewrites.columns(sides))) {
                residual.add(FunctionRegistry.builtIn().call("equals", sides, context));
                chain.links().remove(link);
            }
        }
        chain.residual().stream()
                .filter(conjunct -> columns.containsAll(conjunct.columns()))
                .forEach(residual::add);
        chain.residual().removeAll(residual);
        List<Assignment> outputs =
                chain.inputs().isEmpty()
                        ? finalOutputs
                        : columns.stream().map(Assignment::identity).toList();
        return new Plan.Join(
                Plan.Join.Kind.INNER,
                left,
                right.plan(),
                leftKeys,
                rightKeys,
                Conjuncts.and(residual, context),
                outputs);
    }
}
