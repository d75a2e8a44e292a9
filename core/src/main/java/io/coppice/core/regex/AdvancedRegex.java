package io.coppice.core.regex;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A compiled regular expression as Tcl and PostgreSQL have them. Many threads may share it.
///
/// Of the matches that start first, it takes the longest, or the shortest if its first quantifier
/// is not greedy. So `a|ab` finds all of `ab`, where Perl finds `a`. A [Dissection] then shares the
/// match out among the groups. For most patterns Perl's choice is provably the same, and the faster
/// matchers of [Regex] do the work.
public final class AdvancedRegex {
    /// A look-around, whose program runs towards the places that it tests.
    ///
    /// @param single the characters that it looks for, if it looks for just one
    record Look(Program program, @Nullable CharacterSet single, boolean ahead, boolean negated) {}

    /// What a [SetMatcher] runs.
    record Programs(
            Program forward,
            Program backward,
            boolean shortest,
            List<Look> looks,
            Dissection groups) {}

    private final int groupCount;
    private final boolean looksAround;
    private final Regex plain;
    private final @Nullable Programs programs;

    /// Compiles a pattern.
    ///
    /// @param flags letters such as `i` and `n`, of which a later one overrides an earlier
    public AdvancedRegex(String source, String flags, LetterClasses classes) {
        AdvancedParser parser = new AdvancedParser(source, flags, classes);
        Node pattern = parser.parse();
        groupCount = parser.groups;
        looksAround = !parser.looks.isEmpty();
        plain = new Regex(withoutLooks(pattern), Collections.nCopies(groupCount, ""), groupCount);
        Dissection.Planner planner = new Dissection.Planner(parser.exact);
        programs =
                !looksAround
                                && (isFlat(pattern, !planner.prefersShortest(pattern), parser.exact)
                                        || isDeterministic(pattern, CharacterSet.ranges("")))
                        ? null
                        : new Programs(
                                Dissection.forward(pattern),
                                Dissection.backward(pattern),
                                planner.prefersShortest(pattern),
                                parser.looks.stream()
                                        .map(look ->
                                                new Look(
                                                        look.ahead()
                                                                ? Dissection.backward(look.body())
                                                                : Dissection.forward(look.body()),
                                                        look.body() instanceof Node.OneOf one
                                                                ? one.characters()
                                                                : null,
                                                        look.ahead(),
                                                        look.negated()))
                                        .toList(),
                                planner.plan(pattern));
    }

    public int groupCount() {
        return groupCount;
    }

    public boolean looksAround() {
        return looksAround;
    }

    /// An expression that matches the same texts, or more if this one looks around.
    public Regex plain() {
        return plain;
    }

    public MatchFinder finder() {
        return programs == null
                ? plain.matcher()
                : new SetMatcher(programs, groupCount, plain.matcher());
    }

    private static Node withoutLooks(Node node) {
        return switch (node) {
            case Node.OneOf _ -> node;
            case Node.Anchor anchor ->
                    anchor.place() < AdvancedParser.FIRST_LOOK
                            ? node
                            : new Node.Sequence(List.of());
            case Node.Group group -> new Node.Group(group.number(), withoutLooks(group.body()));
            case Node.Repeat repeat ->
                    new Node.Repeat(
                            withoutLooks(repeat.body()),
                            repeat.min(),
                            repeat.max(),
                            repeat.greedy());
            case Node.Sequence sequence ->
                    new Node.Sequence(
                            sequence.items().stream().map(AdvancedRegex::withoutLooks).toList());
            case Node.Choice choice ->
                    new Node.Choice(
                            choice.branches().stream().map(AdvancedRegex::withoutLooks).toList());
        };
    }

    /// Whether it is a row of repetitions of single characters, all greedy or none. If one way
    /// through it is ahead of another before some item and behind after it, that item could have
    /// taken more. So Perl's way, in which each takes the most, ends every item last, and the other
    /// way round if none is greedy.
    private static boolean isFlat(Node node, boolean greedy, Set<Node> exact) {
        return switch (node) {
            case Node.OneOf _, Node.Anchor _ -> true;
            case Node.Sequence sequence ->
                    sequence.items().stream().allMatch(item -> isFlat(item, greedy, exact));
            case Node.Group group -> isFlat(group.body(), greedy, exact);
            case Node.Repeat repeat ->
                    (repeat.greedy() == greedy || exact.contains(repeat))
                            && repeat.body() instanceof Node.OneOf;
            case Node.Choice _ -> false;
        };
    }

    /// Whether the next character settles every choice, and taking it is preferred to ending. There
    /// is then one way to each end, and Perl finds the furthest.
    ///
    /// @param following the characters that may come after the node
    private static boolean isDeterministic(Node node, CharacterSet following) {
        return switch (node) {
            case Node.OneOf _, Node.Anchor _ -> true;
            case Node.Group group -> isDeterministic(group.body(), following);
            case Node.Sequence sequence -> {
                CharacterSet after = following;
                for (Node item : sequence.items().reversed()) {
                    if (!isDeterministic(item, after)) {
                        yield false;
                    }
                    after = item.mayBeEmpty() ? either(first(item), after) : first(item);
                }
                yield true;
            }
            case Node.Choice choice -> {
                CharacterSet seen = CharacterSet.ranges("");
                for (Node branch : choice.branches()) {
                    if (branch.mayBeEmpty()
                            || overlap(seen, first(branch))
                            || !isDeterministic(branch, following)) {
                        yield false;
                    }
                    seen = either(seen, first(branch));
                }
                yield true;
            }
            // Perl keeps what an inner group took in an earlier pass.
            case Node.Repeat(Node body, int min, int max, boolean greedy) ->
                    greedy
                            && !body.mayBeEmpty()
                            && (max == 1
                                    || !Dissection.captures(
                                            body instanceof Node.Group group ? group.body() : body))
                            && (min == max || !overlap(first(body), following))
                            && isDeterministic(
                                    body, max == 1 ? following : either(first(body), following));
        };
    }

    private static CharacterSet first(Node node) {
        return switch (node) {
            case Node.OneOf one -> one.characters();
            case Node.Anchor _ -> CharacterSet.ranges("");
            case Node.Group group -> first(group.body());
            case Node.Repeat repeat -> first(repeat.body());
            case Node.Choice choice ->
                    CharacterSet.union(
                            choice.branches().stream().map(AdvancedRegex::first).toList());
            case Node.Sequence(List<Node> items) ->
                    CharacterSet.union(
                            items.stream()
                                    .limit(items.stream().takeWhile(Node::mayBeEmpty).count() + 1)
                                    .map(AdvancedRegex::first)
                                    .toList());
        };
    }

    private static CharacterSet either(CharacterSet a, CharacterSet b) {
        return CharacterSet.union(List.of(a, b));
    }

    private static boolean overlap(CharacterSet a, CharacterSet b) {
        return !either(a.complement(), b.complement()).containsAllFrom(0);
    }
}
