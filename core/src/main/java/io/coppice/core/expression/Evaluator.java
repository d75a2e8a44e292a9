package io.coppice.core.expression;

import static java.util.Objects.requireNonNull;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Evaluates expressions over batches, for one thread.
///
/// It keeps kernels simple. It computes equal subexpressions once, a function of constants once,
/// and a function of one dictionary once for each entry. It applies NULLs. And it shows a kernel
/// that can throw only the rows that reach it, so `x != 0 AND intDiv(10, x) > 1` is safe.
public final class Evaluator {
    /// Gives the input columns on demand, so that a scan decodes only those that are reached.
    public interface Inputs {
        Vector column(int index);
    }

    private final Map<Column, Integer> positions = new HashMap<>();
    private final Map<Expression, Node> nodes = new HashMap<>();
    private final List<Node> roots;

    private static final class Node {
        final Expression expression;
        final List<Node> arguments;
        final @Nullable Invoker invoker;
        int position;
        @Nullable Vector result;

        Node(Expression expression, List<Node> arguments) {
            this.expression = expression;
            this.arguments = arguments;
            this.invoker = expression instanceof Call call ? new Invoker(call) : null;
        }
    }

    private record Frame(Inputs inputs, int rows, Scratch scratch) {}

    /// @param layout the columns of the batches to come, in order
    public Evaluator(List<? extends Expression> expressions, List<Column> layout) {
        for (int i = 0; i < layout.size(); i++) {
            positions.putIfAbsent(layout.get(i), i);
        }
        roots = expressions.stream().map(this::compile).toList();
    }

    /// The value of an expression without columns.
    public static Literal constant(Expression expression) {
        Vector value =
                new Evaluator(List.of(expression), List.of())
                        .evaluate(new Batch(List.of(), 1), Scratch.HEAP)
                        .column(0);
        return Literal.ofRow(expression.type(), value, 0);
    }

    /// One column for each expression.
    public Batch evaluate(Batch input, Scratch scratch) {
        return evaluate(input::column, input.rows(), scratch);
    }

    public Batch evaluate(Inputs inputs, int rows, Scratch scratch) {
        Frame frame = new Frame(inputs, rows, scratch);
        List<Vector> results = new ArrayList<>(roots.size());
        try {
            for (Node root : roots) {
                results.add(
                        rows == 0
                                ? new VectorBuilder(root.expression.type(), 0).build()
                                : value(root, null, frame));
            }
        } finally {
            for (Node node : nodes.values()) {
                node.result = null;
            }
        }
        return new Batch(results, rows);
    }

    private Node compile(Expression expression) {
        Node node = nodes.get(expression);
        if (node == null) {
            List<Node> arguments = new ArrayList<>();
            if (expression instanceof Call call) {
                for (Expression argument : call.arguments()) {
                    arguments.add(compile(argument));
                }
            }
            node = new Node(expression, arguments);
            if (expression instanceof Column column) {
                node.position =
                        requireNonNull(
                                positions.get(column),
                                () -> "column " + column + " is not among the inputs");
            }
            nodes.put(expression, node);
        }
        return node;
    }

    /// @param needed the rows whose value matters, or `null` for all; the others may hold anything
    private Vector value(Node node, long @Nullable [] needed, Frame frame) {
        if (node.result != null) {
            return node.result;
        }
        long[] guard = node.expression.mayThrow() ? needed : null;
        Vector result =
                switch (node.expression) {
                    case Column _ -> frame.inputs.column(node.position);
                    case Literal literal ->
                            Vectors.repeat(literal.value(), frame.rows, frame.scratch);
                    case Call call ->
                            switch (call.implementation().form()) {
                                case STRICT, SEES_NULLS -> {
                                    Vector[] arguments = new Vector[node.arguments.size()];
                                    for (int i = 0; i < arguments.length; i++) {
                                        arguments[i] = value(node.arguments.get(i), guard, frame);
                                    }
                                    yield requireNonNull(node.invoker)
                                            .invoke(arguments, guard, frame.rows, frame.scratch);
                                }
                                case AND -> connect(node, false, guard, frame);
                                case OR -> connect(node, true, guard, frame);
                                case CHOICE -> choose(node, false, guard, frame);
                                case COALESCE -> choose(node, true, guard, frame);
                            };
                };
        if (guard == null) {
            node.result = result;
        }
        return result;
    }

    private static long[] open(long @Nullable [] needed, Frame frame) {
        return needed == null
                ? Bits.allSet(frame.rows, frame.scratch)
                : Bits.copy(needed, frame.rows, frame.scratch);
    }

    /// AND or OR: a row is settled by the first argument that has the `decisive` value there.
    private Vector connect(Node node, boolean decisive, long @Nullable [] needed, Frame frame) {
        int rows = frame.rows;
        Scratch scratch = frame.scratch;
        long[] open = open(needed, frame);
        long[] known = null;
        for (Node argument : node.arguments) {
            if (Bits.count(open, rows) == 0) {
                break;
            }
            Vector operand = value(argument, open, frame);
            long[] settled = Vectors.trueRows(operand, scratch);
            long[] validity = operand.validity();
            if (!decisive) {
                settled = Bits.not(settled, rows, scratch);
                if (validity != null) {
                    Bits.and(settled, validity, rows);
                }
            }
            Bits.andNot(open, settled, rows);
            known = Bits.both(known, validity, rows, scratch);
        }
        long[] closed = Bits.not(open, rows, scratch);
        if (known != null) {
            known = Bits.copy(known, rows, scratch);
            Bits.or(known, closed, rows);
        }
        return new BitVector(decisive ? closed : open, rows, known);
    }

    private Vector choose(Node node, boolean firstNotNull, long @Nullable [] needed, Frame frame) {
        int rows = frame.rows;
        Scratch scratch = frame.scratch;
        long[] open = open(needed, frame);
        Blend blend = new Blend(node.expression.type(), rows, scratch);
        int last = node.arguments.size() - 1;
        for (int i = 0; i < last && Bits.count(open, rows) > 0; i += firstNotNull ? 1 : 2) {
            Vector tested = value(node.arguments.get(i), open, frame);
            long[] taken =
                    firstNotNull
                            ? open(tested.validity(), frame)
                            : Vectors.trueRows(tested, scratch);
            Bits.and(taken, open, rows);
            if (Bits.count(taken, rows) > 0) {
                blend.add(
                        firstNotNull ? tested : value(node.arguments.get(i + 1), taken, frame),
                        taken);
                Bits.andNot(open, taken, rows);
            }
        }
        if (Bits.count(open, rows) > 0) {
            blend.add(value(node.arguments.get(last), open, frame), open);
        }
        return blend.build();
    }
}
