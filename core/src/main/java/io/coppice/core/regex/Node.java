package io.coppice.core.regex;

import java.util.List;

/// A parsed pattern. Flags are already applied: `(?i)a` is the characters `a` and `A`.
sealed interface Node {
    int UNBOUNDED = -1;

    /// One character of a set.
    record OneOf(CharacterSet characters) implements Node {}

    record Sequence(List<Node> items) implements Node {}

    /// An earlier branch is preferred.
    record Choice(List<Node> branches) implements Node {}

    record Repeat(Node body, int min, int max, boolean greedy) implements Node {}

    record Group(int number, Node body) implements Node {}

    /// Matches no text, at a place that has this bit of [Places].
    record Anchor(int place) implements Node {}

    /// Whether this may match without taking a character.
    default boolean mayBeEmpty() {
        return switch (this) {
            case OneOf _ -> false;
            case Anchor _ -> true;
            case Sequence sequence -> sequence.items.stream().allMatch(Node::mayBeEmpty);
            case Choice choice -> choice.branches.stream().anyMatch(Node::mayBeEmpty);
            case Repeat repeat -> repeat.min == 0 || repeat.body.mayBeEmpty();
            case Group group -> group.body.mayBeEmpty();
        };
    }
}
