package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Funnels, retention and sequences of events. A row is kept as its time and a bit for each of its
/// conditions, and one that meets no condition is not kept unless it can matter.
final class Funnels {
    private static final int MOST_CONDITIONS = 32;
    private static final List<String> MODES =
            List.of("strict_deduplication", "strict_order", "strict_increase", "strict_once");

    private Funnels() {}

    static List<AggregateFunction> all() {
        int most = MOST_CONDITIONS + 1;
        return List.of(
                aggregate(
                        "windowFunnel",
                        2,
                        most,
                        "`windowFunnel(window, mode...)(time, step...)`: the most steps that came in their order within the window.",
                        Funnels::funnel),
                aggregate(
                        "retention",
                        2,
                        MOST_CONDITIONS,
                        "Whether the first condition ever held, and for each other whether both did.",
                        Funnels::retention),
                aggregate(
                        "sequenceMatch",
                        3,
                        most,
                        "`sequenceMatch(pattern)(time, condition...)`: whether the events hold the pattern, such as `(?1).*(?t<60)(?2)`.",
                        call ->
                                sequence(
                                        call,
                                        DataType.UINT8,
                                        (pattern, events, out) ->
                                                out.appendLong(pattern.count(events, 1)))),
                aggregate(
                        "sequenceCount",
                        3,
                        most,
                        "How often they hold it, without overlaps.",
                        call ->
                                sequence(
                                        call,
                                        DataType.UINT64,
                                        (pattern, events, out) ->
                                                out.appendLong(
                                                        pattern.count(events, Long.MAX_VALUE)))),
                aggregate(
                        "sequenceMatchEvents",
                        3,
                        most,
                        "The times of the events that match as much of it as any do.",
                        call ->
                                sequence(
                                        call,
                                        DataType.array(call.first()),
                                        (pattern, events, out) ->
                                                events.copy(0, pattern.longest(events), out))));
    }

    private static long[] bits(Vector[] arguments, int first, int rows, Scratch scratch) {
        long[] met = scratch.longs(rows);
        Arrays.fill(met, 0, rows, 0);
        for (int condition = first; condition < arguments.length; condition++) {
            long[] truths = Vectors.trueRows(arguments[condition], scratch);
            for (int row = 0; row < rows; row++) {
                met[row] |= (truths[row >>> 6] >>> row & 1) << (condition - first);
            }
        }
        return met;
    }

    private static Recipe events(
            AggregateCallSite call, boolean keepsOthers, DataType type, GroupRows.Result result) {
        call.check(
                call.first().lane() == Lane.LONG
                        && call.arguments().stream().skip(1).allMatch(DataType::isInteger),
                "a time or a whole number, and then conditions");
        return GroupRows.collected(
                List.of(call.first(), DataType.UINT32),
                (arguments, rows, scratch) -> {
                    Vector met = new LongVector(bits(arguments, 1, rows, scratch), rows);
                    return List.of(
                            arguments[0],
                            keepsOthers
                                    ? met
                                    : met.withValidity(Vectors.trueRows(met, scratch), scratch));
                },
                1,
                type,
                result);
    }

    private static Recipe funnel(AggregateCallSite call) {
        long window = (long) call.requiredParameter("the window's length", 0, Double.MAX_VALUE);
        Set<String> modes = new HashSet<>();
        for (Optional<String> mode = call.textParameter();
                mode.isPresent();
                mode = call.textParameter()) {
            if (!MODES.contains(mode.get())) {
                throw call.badParameter(
                        "has no mode " + mode.get() + ". It has " + String.join(", ", MODES));
            }
            modes.add(mode.get());
        }
        Funnel funnel =
                new Funnel(
                        call.arguments().size() - 1,
                        window,
                        modes.contains(MODES.get(0)),
                        modes.contains(MODES.get(1)),
                        modes.contains(MODES.get(2)),
                        modes.contains(MODES.get(3)));
        return events(
                call,
                funnel.ordered,
                DataType.UINT8,
                (events, out) -> out.appendLong(funnel.level(events)));
    }

    /// @param deduplicated whether a repeated step ends the search
    /// @param ordered whether any other event does
    /// @param increasing whether each step must be later than the one before
    /// @param once whether a row can be only one of the steps
    private record Funnel(
            int steps,
            long window,
            boolean deduplicated,
            boolean ordered,
            boolean increasing,
            boolean once) {
        int level(GroupRows events) {
            // For each step, when the latest chain that reached it began, and when it reached it.
            long[] began = new long[steps];
            long[] reached = new long[steps];
            int[] rows = new int[steps];
            int level = 0;
            for (int from = 0, to = 0; from < events.size(); from = to) {
                long time = events.whole(0, from);
                while (to < events.size() && events.whole(0, to) == time) {
                    to++;
                }
                // Events of one time count in the order of their steps, and those of no step first.
                for (int row = from; row < to && level > 0; row++) {
                    if (events.whole(1, row) == 0) {
                        return level;
                    }
                }
                for (int step = 0; step < steps; step++) {
                    for (int row = from; row < to; row++) {
                        if ((events.whole(1, row) >>> step & 1) == 0) {
                            continue;
                        }
                        if (step > 0
                                && ((deduplicated && step < level)
                                        || (ordered && level > 0 && step > level))) {
                            return level;
                        }
                        if (step == 0
                                || (step <= level
                                        && time - began[step - 1] <= window
                                        && (!increasing || reached[step - 1] < time)
                                        && (!once || rows[step - 1] != row))) {
                            began[step] = step == 0 ? time : began[step - 1];
                            reached[step] = time;
                            rows[step] = row;
                            level = Math.max(level, step + 1);
                        }
                    }
                }
                if (level == steps) {
                    break;
                }
            }
            return level;
        }
    }

    private static Recipe retention(AggregateCallSite call) {
        call.check(call.arguments().stream().allMatch(DataType::isInteger), "conditions");
        int count = call.arguments().size();
        Recipe folded =
                AggregateRegistry.recipe(
                        AggregateRegistry.find("groupBitOr"), List.of(), List.of(DataType.UINT32));
        DataType type = DataType.array(DataType.UINT8);
        return new Recipe(
                type,
                Summary.Need.ROWS_THEMSELVES,
                false,
                () ->
                        new Forwarding(folded.accumulators().get()) {
                            @Override
                            public void add(
                                    int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                                inner.add(
                                        groups,
                                        new Vector[] {
                                            new LongVector(bits(arguments, 0, rows, scratch), rows)
                                        },
                                        rows,
                                        scratch);
                            }

                            @Override
                            public Vector finish(int from, int groups, Scratch scratch) {
                                long[] met = inner.finish(from, groups, scratch).longs(scratch);
                                VectorBuilder out = new VectorBuilder(type, groups, scratch);
                                for (int group = 0; group < groups; group++) {
                                    for (int condition = 0; condition < count; condition++) {
                                        out.child(0)
                                                .appendLong(
                                                        met[group]
                                                                & (met[group] >>> condition)
                                                                & 1);
                                    }
                                    out.endRow();
                                }
                                return out.build();
                            }
                        });
    }

    private interface Question {
        void append(EventPattern pattern, GroupRows events, VectorBuilder out);
    }

    private static Recipe sequence(AggregateCallSite call, DataType type, Question question) {
        EventPattern pattern =
                new EventPattern(
                        call.textParameter()
                                .orElseThrow(() ->
                                        call.badParameter("needs a pattern as its parameter")),
                        call.arguments().size() - 1);
        return events(call, false, type, (events, out) -> question.append(pattern, events, out));
    }
}
