package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Rebuilds a chain of inner joins as the tree that [JoinOrder] finds. Any other join only chooses
/// which side it builds.
final class ReorderJoins {
    private static final int SMALL_ROWS = 4096;

    /// Two keys that must be equal.
    private record Link(Expression first, Expression second) {
        /// This link with `first` over the left columns, or null if it does not span the two sides.
        @Nullable Link between(Set<Column> left, Set<Column> right) {
            if (left.containsAll(first.columns()) && right.containsAll(second.columns())) {
                return this;
            }
            return left.containsAll(second.columns()) && right.containsAll(first.columns())
                    ? turned()
                    : null;
        }

        Link turned() {
            return new Link(/* first= */ second, /* second= */ first);
        }
    }

    /// A chain's inputs, and its conditions that are not placed yet. Each of the residual comes
    /// with its columns.
    private record Chain(
            List<Plan> inputs, List<Link> links, Map<Expression, Set<Column>> residual) {}

    private final FunctionContext context;
    private final Estimator estimator = new Estimator();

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
        Chain chain = new Chain(new ArrayList<>(), new ArrayList<>(), new LinkedHashMap<>());
        gather(join, chain);
        JoinOrder.Tree tree =
                JoinOrder.of(chain.inputs().stream().map(estimator::of).toList(), edges(chain));
        ReduceBuildSides reducer =
                new ReduceBuildSides(
                        chain.links().stream()
                                .map(link -> List.of(link.first(), link.second()))
                                .toList(),
                        estimator);
        return build(tree, chain, reducer, List.of(), join.outputs());
    }

    private List<JoinOrder.Edge> edges(Chain chain) {
        Map<Column, BitSet> owners = new HashMap<>();
        for (int i = 0; i < chain.inputs().size(); i++) {
            for (Column column : chain.inputs().get(i).output()) {
                owners.computeIfAbsent(column, _ -> new BitSet()).set(i);
            }
        }
        Map<List<BitSet>, List<Link>> byInputs = new LinkedHashMap<>();
        for (Link link : chain.links()) {
            BitSet first = inputsOf(link.first(), owners);
            BitSet second = inputsOf(link.second(), owners);
            boolean turned = first.nextSetBit(0) > second.nextSetBit(0);
            if (!first.isEmpty() && !second.isEmpty()) {
                byInputs.computeIfAbsent(
                                turned ? List.of(second, first) : List.of(first, second),
                                _ -> new ArrayList<>())
                        .add(turned ? link.turned() : link);
            }
        }
        List<JoinOrder.Edge> edges = new ArrayList<>();
        byInputs.forEach((sides, links) ->
                edges.add(
                        new JoinOrder.Edge(
                                sides.getFirst(),
                                sides.getLast(),
                                estimator.matchingShare(
                                        chain.inputs().get(sides.getFirst().nextSetBit(0)),
                                                links.stream().map(Link::first).toList(),
                                        chain.inputs().get(sides.getLast().nextSetBit(0)),
                                                links.stream().map(Link::second).toList()))));
        return edges;
    }

    private static BitSet inputsOf(Expression key, Map<Column, BitSet> owners) {
        BitSet inputs = new BitSet();
        key.columns().forEach(column -> inputs.or(owners.getOrDefault(column, new BitSet())));
        return inputs;
    }

    /// @param later the inputs that are read after the tree's, and so cannot filter them
    /// @param outputs those of the whole chain, if the tree is its root
    private Plan build(
            JoinOrder.Tree tree,
            Chain chain,
            ReduceBuildSides reducer,
            List<Plan> later,
            @Nullable List<Assignment> outputs) {
        JoinOrder.Tree probe = tree.probe();
        JoinOrder.Tree built = tree.build();
        if (probe == null || built == null) {
            return reducer.reduce(chain.inputs().get(tree.inputs().nextSetBit(0)), later);
        }
        Plan left = build(probe, chain, reducer, later, null);
        Plan right =
                build(
                        built,
                        chain,
                        reducer,
                        Plans.concat(
                                later,
                                probe.inputs().stream().mapToObj(chain.inputs()::get).toList()),
                        null);
        return join(left, right, chain, outputs);
    }

    private Plan withSmallerSideBuilt(Plan.Join join) {
        double right = estimator.of(join.right()).rows();
        // Turning an outer join round changes the order of its rows, which a small one is spared.
        boolean stays = join.kind() != Plan.Join.Kind.INNER && right < SMALL_ROWS;
        Plan.Join.Kind mirrored = mirrored(join);
        if (mirrored == null || stays || estimator.of(join.left()).rows() >= right) {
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
    static boolean isMovable(Plan.Join join) {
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
            Conjuncts.of(join.residual())
                    .forEach(conjunct -> chain.residual().put(conjunct, conjunct.columns()));
        } else {
            chain.inputs().add(apply(plan));
        }
    }

    private Plan join(Plan left, Plan right, Chain chain, @Nullable List<Assignment> finalOutputs) {

        Optimiser.checkAlive();
        Set<Column> leftColumns = new HashSet<>(left.output());
        Set<Column> rightColumns = new HashSet<>(right.output());
        Set<Column> columns = new LinkedHashSet<>(left.output());
        columns.addAll(right.output());
        List<Expression> leftKeys = new ArrayList<>();
        List<Expression> rightKeys = new ArrayList<>();
        List<Expression> residual = new ArrayList<>();
        List<Link> links = List.copyOf(chain.links());
        chain.links().clear();
        for (Link link : links) {
            List<Expression> sides = List.of(link.first(), link.second());
            Link key = link.between(leftColumns, rightColumns);
            if (key != null) {
                leftKeys.add(key.first());
                rightKeys.add(key.second());
            } else if (columns.containsAll(Rewrites.columns(sides))) {
                residual.add(FunctionRegistry.builtIn().call("equals", sides, context));
            } else {
                chain.links().add(link);
            }
        }
        chain.residual()
                .forEach((conjunct, read) -> {
                    if (columns.containsAll(read)) {
                        residual.add(conjunct);
                    }
                });
        residual.forEach(chain.residual()::remove);
        List<Assignment> outputs =
                finalOutputs != null
                        ? finalOutputs
                        : columns.stream().map(Assignment::identity).toList();
        return new Plan.Join(
                Plan.Join.Kind.INNER,
                left,
                right,
                leftKeys,
                rightKeys,
                Conjuncts.and(residual, context),
                outputs);
    }
}
