package io.coppice.sql.optimise;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Finds the cheapest tree of joins over some inputs, with the fewest cross products.
///
/// It tries every tree over up to [#MOST_SEARCHED] inputs. Of more, it first joins the linked pairs
/// with the smallest results.
final class JoinOrder {
    private static final int MOST_SEARCHED = 9;

    // What building a row costs, where probing with one or giving one costs 1.
    private static final double BUILD = 4;

    // A result of the largest input is the least certain of all, and the scan that most needs the
    // keys of the others.
    private static final double BUILD_LARGEST = 3 * BUILD;

    // A later tree must be this much cheaper, so that rounding decides nothing.
    private static final double MARGIN = 0.999;

    /// Keys that join some inputs to some others.
    ///
    /// @param share of the pairs of rows that they keep
    record Edge(BitSet first, BitSet second, double share) {}

    /// One input, or a join of two trees.
    ///
    /// @param likelyRows of its result
    /// @param builtRows the same, with less trust in filters
    record Tree(
            BitSet inputs,
            @Nullable Tree probe,
            @Nullable Tree build,
            double likelyRows,
            double builtRows,
            int crossings,
            double cost) {
        boolean beats(@Nullable Tree other) {
            return other == null
                    || crossings < other.crossings
                    || (crossings == other.crossings && cost < MARGIN * other.cost);
        }
    }

    private final List<Edge> edges;

    private final int largest;

    private JoinOrder(List<Edge> edges, int largest) {
        this.largest = largest;
        this.edges = edges;
    }

    static Tree of(List<Estimate> inputs, List<Edge> edges) {
        List<Tree> trees = new ArrayList<>();
        for (Estimate input : inputs) {
            BitSet only = new BitSet();
            only.set(trees.size());
            trees.add(
                    new Tree(
                            only,
                            null,
                            null,
                            Math.max(1, input.likelyRows()),
                            Math.max(1, input.rows()),
                            0,
                            0));
        }
        JoinOrder order =
                new JoinOrder(
                        edges,
                        inputs.indexOf(
                                Collections.max(
                                        inputs, Comparator.comparingDouble(Estimate::unfiltered))));
        while (trees.size() > MOST_SEARCHED) {
            order.joinSmallestPair(trees);
        }
        return order.search(trees);
    }

    private void joinSmallestPair(List<Tree> trees) {
        Tree best = null;
        for (Tree probe : trees) {
            for (Tree build : trees) {
                Tree joined = probe.inputs.intersects(build.inputs) ? null : join(probe, build);
                if (joined != null && joined.beats(best)) {
                    best = joined;
                }
            }
        }
        BitSet taken = requireNonNull(best).inputs;
        trees.removeIf(tree -> tree.inputs.intersects(taken));
        trees.addFirst(best);
    }

    private Tree search(List<Tree> trees) {
        @Nullable Tree[] best = new Tree[1 << trees.size()];
        int[] neighbours = new int[best.length];
        for (Edge edge : edges) {
            int touched = 0;
            for (int i = 0; i < trees.size(); i++) {
                touched |=
                        trees.get(i).inputs.intersects(edge.first)
                                        || trees.get(i).inputs.intersects(edge.second)
                                ? 1 << i
                                : 0;
            }
            for (int rest = touched; rest != 0; rest &= rest - 1) {
                neighbours[Integer.lowestOneBit(rest)] |= touched;
            }
        }
        for (int set = 1; set < best.length; set++) {
            int lowest = Integer.lowestOneBit(set);
            neighbours[set] = neighbours[lowest] | neighbours[set - lowest];
            best[set] = set == lowest ? trees.get(Integer.numberOfTrailingZeros(set)) : null;
            // The later inputs are tried as the build side first, so that a tie leaves a join as it
            // was written.
            for (int build = (set - 1) & set; build != 0; build = (build - 1) & set) {
                Tree left = best[set - build];
                Tree right = best[build];
                // Only what no edge leads out of may be crossed with anything.
                if (left != null
                        && right != null
                        && ((neighbours[build] & (set - build)) != 0
                                || ((neighbours[build] & ~build) == 0
                                        && (neighbours[set - build] & ~(set - build)) == 0))) {
                    Tree joined = join(left, right);
                    best[set] = joined.beats(best[set]) ? joined : best[set];
                }
            }
        }
        return requireNonNull(best[best.length - 1]);
    }

    private Tree join(Tree probe, Tree build) {
        BitSet inputs = (BitSet) probe.inputs.clone();
        inputs.or(build.inputs);
        double share = 1;
        boolean linked = false;
        for (Edge edge : edges) {
            if ((holds(probe.inputs, edge.first) && holds(build.inputs, edge.second))
                    || (holds(probe.inputs, edge.second) && holds(build.inputs, edge.first))) {
                share *= edge.share;
                linked = true;
            }
        }
        double rows = Math.max(1, probe.likelyRows * build.likelyRows * share);
        return new Tree(
                inputs,
                probe,
                build,
                rows,
                Math.max(1, probe.builtRows * build.builtRows * share),
                probe.crossings + build.crossings + (linked ? 0 : 1),
                probe.cost
                        + build.cost
                        + probe.likelyRows
                        + (build.probe != null && build.inputs.get(largest) ? BUILD_LARGEST : BUILD)
                                * build.builtRows
                        + rows);
    }

    private static boolean holds(BitSet inputs, BitSet wanted) {
        for (int input = wanted.nextSetBit(0); input >= 0; input = wanted.nextSetBit(input + 1)) {
            if (!inputs.get(input)) {
                return false;
            }
        }
        return true;
    }
}
