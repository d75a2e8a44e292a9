package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import java.util.List;

/// The aggregates in which a value fades by a factor of e in a given time, up to the latest time.
final class Decays {
    private static final int SUM = 0;
    private static final int WEIGHT = 1;
    private static final int MAX = 2;
    private static final int TIME = 3;

    /// The weight of a state with rows is at least 1, which is the latest row's.
    private record Fading(double length) implements Running.Rule {
        @Override
        public int width() {
            return 4;
        }

        @Override
        public void ofRow(double[][] arguments, int row, double[] state) {
            state[SUM] = arguments[0][row];
            state[WEIGHT] = 1;
            state[MAX] = arguments[0][row];
            state[TIME] = arguments[arguments.length - 1][row];
        }

        @Override
        public void combine(double[] states, int at, double[] other, int from) {
            if (states[at + WEIGHT] == 0) {
                System.arraycopy(other, from, states, at, width());
            } else if (other[from + WEIGHT] != 0) {
                double time = Math.max(states[at + TIME], other[from + TIME]);
                double own = Math.exp((states[at + TIME] - time) / length);
                double others = Math.exp((other[from + TIME] - time) / length);
                states[at + SUM] = states[at + SUM] * own + other[from + SUM] * others;
                states[at + WEIGHT] = states[at + WEIGHT] * own + other[from + WEIGHT] * others;
                states[at + MAX] = Math.max(states[at + MAX] * own, other[from + MAX] * others);
                states[at + TIME] = time;
            }
        }
    }

    private Decays() {}

    static List<AggregateFunction> all() {
        return List.of(
                of(
                        "Sum",
                        2,
                        "`exponentialTimeDecayedSum(length)(x, time)`: the sum, in which a value fades by a factor of e in that time.",
                        (states, at, out) -> out.appendDouble(states[at + SUM])),
                of(
                        "Max",
                        2,
                        "The greatest such value.",
                        (states, at, out) ->
                                out.appendDouble(
                                        states[at + WEIGHT] == 0 ? Double.NaN : states[at + MAX])),
                of(
                        "Avg",
                        2,
                        "The mean with such weights.",
                        (states, at, out) ->
                                out.appendDouble(states[at + SUM] / states[at + WEIGHT])),
                of(
                        "Count",
                        1,
                        "`exponentialTimeDecayedCount(length)(time)`: the sum of the weights.",
                        (states, at, out) -> out.appendDouble(states[at + WEIGHT])));
    }

    private static AggregateFunction of(
            String name, int arguments, String summary, Running.Result result) {
        return AggregateFunction.aggregate(
                "exponentialTimeDecayed" + name,
                arguments,
                arguments,
                summary,
                call ->
                        Running.of(
                                call,
                                true,
                                new Fading(
                                        call.requiredParameter(
                                                "the length of time",
                                                -Double.MAX_VALUE,
                                                Double.MAX_VALUE)),
                                DataType.FLOAT64,
                                result));
    }
}
