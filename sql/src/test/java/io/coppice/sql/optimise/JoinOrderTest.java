package io.coppice.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JoinOrderTest {
    private static BitSet only(int input) {
        return BitSet.valueOf(new long[] {1L << input});
    }

    private static JoinOrder.Edge edge(int first, int second, double values) {
        return new JoinOrder.Edge(only(first), only(second), 1 / values);
    }

    private static String shape(JoinOrder.Tree tree) {
        return tree.probe() == null
                ? "" + tree.inputs().nextSetBit(0)
                : "(" + shape(tree.probe()) + " " + shape(tree.build()) + ")";
    }

    @Test
    void joinsADimensionToItsOwnDimensionBeforeTheFacts() {
        List<Estimate> inputs =
                List.of(new Estimate(25, 0.04), new Estimate(6e6, 1), new Estimate(1e4, 1));
        assertThat(shape(JoinOrder.of(inputs, List.of(edge(0, 2, 25), edge(1, 2, 1e4)))))
                .isEqualTo("(1 (2 0))");
    }

    @Test
    void probesTheMostSelectiveDimensionFirst() {
        List<Estimate> inputs =
                List.of(new Estimate(1e7, 1), new Estimate(1e3, 0.5), new Estimate(1e5, 0.05));
        assertThat(shape(JoinOrder.of(inputs, List.of(edge(0, 1, 1e3), edge(0, 2, 1e5)))))
                .isEqualTo("((0 2) 1)");
    }

    @Test
    void leavesATieAsItWasWritten() {
        assertThat(
                        shape(
                                JoinOrder.of(
                                        Collections.nCopies(2, new Estimate(9, 1)),
                                        List.of(edge(0, 1, 9)))))
                .isEqualTo("(0 1)");
    }

    @Test
    void crossesOnlyWhatNoKeyLinksHoweverManyTheInputs() {
        List<JoinOrder.Edge> chain =
                IntStream.range(1, 40)
                        .filter(input -> input != 17)
                        .mapToObj(input -> edge(input - 1, input, 2))
                        .toList();
        JoinOrder.Tree tree = JoinOrder.of(Collections.nCopies(40, new Estimate(10, 1)), chain);
        assertThat(tree.crossings()).isEqualTo(1);
        assertThat(tree.inputs().cardinality()).isEqualTo(40);
    }
}
