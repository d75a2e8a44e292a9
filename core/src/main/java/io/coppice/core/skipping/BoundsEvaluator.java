package io.coppice.core.skipping;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Truths;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Bounds an expression over zones, for one thread.
///
/// It works from the leaves up. A column's bounds come from the zone's statistics. A call's come
/// from its function's rule, and where the arguments have few possible values, from running its
/// kernel on them. For `toHour(ts) = 3` over a granule from 22:10 to 01:40, `toHour` gives the
/// values 22, 23, 0 and 1, `equals` gives "only false", and the verdict is NEVER.
///
/// Each distinct subexpression is bounded once a zone.
public final class BoundsEvaluator {
    private final List<Expression> facts;
    private final Map<Expression, Node> compiled = new HashMap<>();

    /// Arguments come before their calls.
    private final List<Node> order = new ArrayList<>();

    private final Node root;

    /// @param facts expressions (bare columns too) that zones may know more about, through
    ///   [Zone#fact]
    public BoundsEvaluator(Expression expression, List<Expression> facts) {
        this.facts = facts;
        this.root = compile(expression);
    }

    /// Never fails: an error in a rule means unknown. The range is spelled out, never [Range#ANY].
    public Bounds bounds(Zone zone) {
        for (Node node : order) {
            node.update(zone);
        }
        return root.bounds;
    }

    /// Whether the expression, as a filter, keeps the zone's rows.
    public Verdict verdict(Zone zone) {
        Bounds bounds = bounds(zone);
        if (!Truths.mayBeTrue(bounds)) {
            return Verdict.NEVER;
        }
        return bounds.mayBeNull() || Truths.mayBeFalse(bounds, root.type)
                ? Verdict.MAYBE
                : Verdict.ALWAYS;
    }

    /// The expression's value, as a flat vector of one row that may be NULL, if all the zone's rows
    /// provably share it.
    public @Nullable Vector constant(Zone zone) {
        return constant(root.type, bounds(zone));
    }

    private static @Nullable Vector constant(DataType type, Bounds bounds) {
        if (bounds.mayBeNull()) {
            return bounds.range() instanceof Range.None ? Literal.nullOf(type).value() : null;
        }
        if (bounds.range() instanceof Range.Tuples tuples) {
            List<Vector> fields = new ArrayList<>();
            for (Bounds field : tuples.fields()) {
                Vector value = constant(type.elements().get(fields.size()), field);
                if (value == null) {
                    return null;
                }
                fields.add(value);
            }
            return new TupleVector(fields, 1, null);
        }
        return Ranges.enumerate(bounds, 1);
    }

    /// The names of the expression's functions that have no rule of their own.
    @SuppressWarnings("ReferenceEquality") // The absent rule is known by its identity.
    public List<String> functionsWithoutRule() {
        return order.stream()
                .flatMap(node ->
                        node.expression instanceof Call call
                                        && call.implementation().bounds() == BoundsRule.UNKNOWN
                                ? Stream.of(call.name())
                                : Stream.empty())
                .distinct()
                .toList();
    }

    private Node compile(Expression expression) {
        Node node = compiled.get(expression);
        if (node == null) {
            List<Expression> arguments =
                    expression instanceof Call call ? call.arguments() : List.of();
            Node[] children = new Node[arguments.size()];
            for (int i = 0; i < children.length; i++) {
                children[i] = compile(arguments.get(i));
            }
            node = new Node(expression, children, facts);
            WholeEvaluation whole =
                    expression instanceof Call call && !Node.runsKernel(call.implementation())
                            ? WholeEvaluation.of(call)
                            : null;
            if (whole != null) {
                node.whole = whole;
                node.wholeInput = compiled.get(whole.column());
            }
            compiled.put(expression, node);
            if (!(expression instanceof Literal)) {
                order.add(node);
            }
        }
        return node;
    }

    private static final class Node {
        final Expression expression;
        final DataType type;
        Bounds bounds;
        @Nullable WholeEvaluation whole;
        @Nullable Node wholeInput;

        private final Node[] children;
        private final Bounds[] arguments;
        private final Range all;
        private final int[] factIndexes;
        private final List<ImpliedFact> implied = new ArrayList<>(0);
        private final @Nullable FewValues fewValues;

        Node(Expression expression, Node[] children, List<Expression> facts) {
            this.expression = expression;
            this.type = expression.type();
            this.children = children;
            this.arguments = new Bounds[children.length];
            this.all = Ranges.all(type);
            this.bounds =
                    expression instanceof Literal literal
                            ? Ranges.exactly(type, literal.value())
                            : Bounds.of(all, type.nullable());
            this.factIndexes =
                    IntStream.range(0, facts.size())
                            .filter(i -> facts.get(i).equals(expression))
                            .toArray();
            this.fewValues =
                    expression instanceof Call call && runsKernel(call.implementation())
                            ? new FewValues(call)
                            : null;
            // Equal floats may differ in their zero's sign, and an array's probe speaks of its
            // elements.
            if (expression instanceof Column column
                    && !type.isFloat()
                    && type.elements().isEmpty()) {
                for (int i = 0; i < facts.size(); i++) {
                    if (facts.get(i) instanceof Call fact
                            && fact.deterministic()
                            && fact.columns().equals(Set.of(column))) {
                        implied.add(new ImpliedFact(i, fact, column));
                    }
                }
            }
        }

        private static boolean runsKernel(Implementation implementation) {
            return implementation.deterministic()
                    && (implementation.form() == Implementation.Form.STRICT
                            || implementation.form() == Implementation.Form.SEES_NULLS);
        }

        void update(Zone zone) {
            Bounds known =
                    expression instanceof Call call
                            ? apply(call.implementation())
                            : spelledOut(zone.column(((Column) expression).id()));
            for (int index : factIndexes) {
                Bounds fact = zone.fact(index);
                known = fact == null ? known : Lattice.intersection(type, known, spelledOut(fact));
            }
            for (int i = 0; i < implied.size(); i++) {
                known =
                        new Bounds(
                                known.mayBeNull(),
                                known.range(),
                                known.values(),
                                Lattice.both(known.probe(), implied.get(i).in(zone)));
            }
            bounds = known;
        }

        private Bounds spelledOut(Bounds given) {
            if (!(given.range() instanceof Range.Any)) {
                return given;
            }
            Vector values = given.values();
            return new Bounds(
                    given.mayBeNull(),
                    values == null ? all : Ranges.hull(type, values),
                    values,
                    given.probe());
        }

        private Bounds apply(Implementation implementation) {
            boolean strict = implementation.form() == Implementation.Form.STRICT;
            boolean inheritsNull = false;
            for (int i = 0; i < children.length; i++) {
                arguments[i] = children[i].bounds;
                if (strict && arguments[i].range() instanceof Range.None) {
                    return Bounds.ONLY_NULL;
                }
                inheritsNull |= strict && arguments[i].mayBeNull();
            }
            Bounds result = Bounds.of(all, true);
            try {
                result = spelledOut(implementation.bounds().apply(arguments));
                Bounds exact =
                        fewValues == null
                                        || (Ranges.isSingle(result.range()) && !result.mayBeNull())
                                ? null
                                : fewValues.apply(arguments);
                if (whole != null && wholeInput != null && !Ranges.isSingle(result.range())) {
                    exact = whole.apply(wholeInput.bounds);
                }
                result = exact == null ? result : exact;
            } catch (RuntimeException unknown) {
                // A corner or a listed value that fails need not be any row's. Any other failure is
                // a bug, which tests must see.
                assert unknown instanceof CoppiceException : unknown;
            }
            boolean mayBeNull = type.nullable() && (inheritsNull || result.mayBeNull());
            return mayBeNull == result.mayBeNull()
                    ? result
                    : new Bounds(mayBeNull, result.range(), result.values(), result.probe());
        }
    }
}
