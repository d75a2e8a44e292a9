package io.coppice.core.regex;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/// How the text that a part of an [AdvancedRegex] has matched is shared out among its groups.
/// Earlier parts choose first, and each takes the most or the least that lets the rest match.
sealed interface Dissection {
    /// For a part without groups.
    record Whole() implements Dissection {}

    record Capture(int group, Dissection inner) implements Dissection {}

    /// Two parts in a row. The second one's program runs backward.
    record Split(
            Program first,
            boolean shortest,
            Program second,
            Dissection ofFirst,
            Dissection ofSecond)
            implements Dissection {}

    /// The first branch that matches the whole text has it.
    record Branches(List<Program> programs, List<Dissection> inner) implements Dissection {}

    /// A repetition that may be absent, of which the last pass counts.
    ///
    /// @param rests backward, what may follow the first pass, the second and so on. The last serves
    ///   for all later ones.
    record Passes(Program body, boolean shortest, List<Program> rests, Dissection inner)
            implements Dissection {}

    static Program forward(Node node) {
        return new Program(node, 0);
    }

    static Program backward(Node node) {
        return new Program(reversed(node), 0);
    }

    private static Node reversed(Node node) {
        return switch (node) {
            case Node.OneOf _, Node.Anchor _ -> node;
            case Node.Group group -> reversed(group.body());
            case Node.Sequence sequence ->
                    new Node.Sequence(
                            sequence.items().reversed().stream()
                                    .map(Dissection::reversed)
                                    .toList());
            case Node.Choice choice ->
                    new Node.Choice(choice.branches().stream().map(Dissection::reversed).toList());
            case Node.Repeat repeat ->
                    new Node.Repeat(reversed(repeat.body()), repeat.min(), repeat.max(), true);
        };
    }

    private static List<Node> parts(Node node) {
        return switch (node) {
            case Node.OneOf _, Node.Anchor _ -> List.of();
            case Node.Group group -> List.of(group.body());
            case Node.Repeat repeat -> List.of(repeat.body());
            case Node.Sequence sequence -> sequence.items();
            case Node.Choice choice -> choice.branches();
        };
    }

    static boolean captures(Node node) {
        return node instanceof Node.Group || parts(node).stream().anyMatch(Dissection::captures);
    }

    /// Makes the dissection of one pattern.
    final class Planner {
        private static final int LONGEST = 1;
        private static final int SHORTEST = 2;
        private static final int MIXED = LONGEST | SHORTEST;

        private final Set<Node> exact;
        private long size;

        /// @param exact the repetitions that have no preference of their own
        Planner(Set<Node> exact) {
            this.exact = exact;
        }

        private int ownPreference(Node node) {
            return node instanceof Node.Repeat repeat && !exact.contains(node)
                    ? (repeat.greedy() ? LONGEST : SHORTEST)
                    : node instanceof Node.Choice ? LONGEST : 0;
        }

        /// That of the first quantifier or choice, or 0.
        private int preference(Node node) {
            int own = ownPreference(node);
            return own != 0
                    ? own
                    : parts(node).stream()
                            .mapToInt(this::preference)
                            .filter(found -> found != 0)
                            .findFirst()
                            .orElse(0);
        }

        /// All that occur in it.
        private int preferences(Node node) {
            return parts(node).stream()
                    .mapToInt(this::preferences)
                    .reduce(ownPreference(node), (a, b) -> a | b);
        }

        boolean prefersShortest(Node node) {
            return preference(node) == SHORTEST;
        }

        private Program counted(Program program) {
            size += program.size();
            if (size > Program.LARGEST) {
                throw PatternParser.tooLarge(
                        "finding its groups takes more than " + Program.LARGEST + " parts");
            }
            return program;
        }

        Dissection plan(Node node) {
            if (!captures(node)) {
                return new Whole();
            }
            return switch (node) {
                case Node.OneOf _, Node.Anchor _ -> new Whole();
                case Node.Group group -> new Capture(group.number(), plan(group.body()));
                case Node.Choice(List<Node> branches) ->
                        new Branches(
                                branches.stream().map(branch -> counted(forward(branch))).toList(),
                                branches.stream().map(this::plan).toList());
                case Node.Sequence(List<Node> items) -> {
                    // Items without groups that agree in their preference choose as one.
                    int count = 0;
                    for (int seen = 0;
                            !captures(items.get(count))
                                    && (seen |= preferences(items.get(count))) != MIXED; ) {
                        count++;
                    }
                    count = Math.max(count, 1);
                    Node first =
                            count == 1
                                    ? items.getFirst()
                                    : new Node.Sequence(items.subList(0, count));
                    yield count == items.size()
                            ? plan(first)
                            : split(
                                    first,
                                    prefersShortest(first),
                                    plan(first),
                                    new Node.Sequence(items.subList(count, items.size())));
                }
                case Node.Repeat(Node body, int min, int max, _) when min > 0 ->
                        max == 1
                                ? plan(body)
                                : split(
                                        new Node.Repeat(body, min - 1, fewer(max, 1), true),
                                        prefersShortest(node),
                                        new Whole(),
                                        body);
                case Node.Repeat(Node body, _, int max, _) ->
                        new Passes(
                                counted(forward(body)),
                                prefersShortest(body),
                                IntStream.rangeClosed(1, Math.max(max, 1))
                                        .mapToObj(done ->
                                                counted(
                                                        backward(
                                                                new Node.Repeat(
                                                                        body,
                                                                        0,
                                                                        fewer(max, done),
                                                                        true))))
                                        .toList(),
                                plan(body));
            };
        }

        private static int fewer(int max, int done) {
            return max == Node.UNBOUNDED ? max : max - done;
        }

        private Dissection split(Node first, boolean shortest, Dissection ofFirst, Node second) {
            return new Split(
                    counted(forward(first)),
                    shortest,
                    counted(backward(second)),
                    ofFirst,
                    plan(second));
        }
    }
}
