package io.coppice.core.regex;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/// A pattern as a Thompson automaton, which all three matchers run.
final class Program {
    static final int LARGEST = 500_000;

    /// A [PikeMatcher] keeps every slot for every instruction.
    private static final int MOST_SLOT_COPIES = 4_000_000;

    enum Operation {
        /// Takes one character of the set.
        TAKE,
        /// Takes as many of the set as it can, none included.
        TAKE_ALL,
        /// Goes on with `next`, or else with the instruction that is its argument.
        FORK,
        /// Notes the place in the slot that is its argument.
        SAVE,
        /// Goes on where the place has the bit of [Places] that is its argument.
        CHECK,
        MATCH
    }

    /// @param characters empty for an operation that takes none
    record Instruction(Operation operation, int next, int argument, CharacterSet characters) {}

    private static final CharacterSet NO_CHARACTERS = CharacterSet.ranges("");

    private final List<Instruction> code = new ArrayList<>();
    private final int groups;
    private final int start;
    private final boolean anchored;
    private final BitSet certainGroups = new BitSet();
    private boolean hasEmptyLoop;
    private int visitedNodes;

    /// @param groups how many of the first groups have their places saved
    Program(Node pattern, int groups) {
        this.groups = groups;
        start = compile(new Node.Group(0, pattern), add(Operation.MATCH, 0, 0, NO_CHARACTERS));
        anchored = isAnchored(pattern);
        findCertainGroups(new Node.Group(0, pattern));
        if ((long) size() * slots() > MOST_SLOT_COPIES) {
            throw PatternParser.tooLarge(
                    "its steps times its groups exceed " + MOST_SLOT_COPIES / 2);
        }
    }

    int size() {
        return code.size();
    }

    Instruction get(int index) {
        return code.get(index);
    }

    List<Instruction> instructions() {
        return Collections.unmodifiableList(code);
    }

    int start() {
        return start;
    }

    /// The start and the end of the whole match, and then of each group.
    int slots() {
        return 2 * groups + 2;
    }

    /// Whether a match can only start where the text does.
    boolean isAnchored() {
        return anchored;
    }

    /// Whether every match passes through a group.
    boolean isCertain(int group) {
        return certainGroups.get(group);
    }

    /// Whether a path can come back to an instruction without taking a character.
    boolean hasEmptyLoop() {
        return hasEmptyLoop;
    }

    private void findCertainGroups(Node node) {
        if (node instanceof Node.Sequence sequence) {
            sequence.items().forEach(this::findCertainGroups);
        } else if (node instanceof Node.Group group) {
            certainGroups.set(group.number());
            findCertainGroups(group.body());
        }
    }

    private static boolean isAnchored(Node node) {
        return switch (node) {
            case Node.Anchor anchor -> anchor.place() == Places.TEXT_START;
            case Node.Sequence sequence ->
                    !sequence.items().isEmpty() && isAnchored(sequence.items().getFirst());
            case Node.Choice choice -> choice.branches().stream().allMatch(Program::isAnchored);
            case Node.Group group -> isAnchored(group.body());
            case Node.OneOf _, Node.Repeat _ -> false;
        };
    }

    private int add(Operation operation, int next, int argument, CharacterSet characters) {
        code.add(new Instruction(operation, next, argument, characters));
        return code.size() - 1;
    }

    private int fork(boolean prefersFirst, int first, int second) {
        return add(
                Operation.FORK,
                prefersFirst ? first : second,
                prefersFirst ? second : first,
                NO_CHARACTERS);
    }

    /// Adds instructions that match a node and go on with `next`, and returns the first.
    private int compile(Node node, int next) {
        if (++visitedNodes > LARGEST) {
            throw PatternParser.tooLarge(
                    "with its repetitions written out, it has more than " + LARGEST + " parts");
        }
        return switch (node) {
            case Node.OneOf one -> add(Operation.TAKE, next, 0, one.characters());
            case Node.Anchor anchor -> add(Operation.CHECK, next, anchor.place(), NO_CHARACTERS);
            case Node.Group group when group.number() > groups -> compile(group.body(), next);
            case Node.Group group -> {
                int close = add(Operation.SAVE, next, 2 * group.number() + 1, NO_CHARACTERS);
                yield add(
                        Operation.SAVE,
                        compile(group.body(), close),
                        2 * group.number(),
                        NO_CHARACTERS);
            }
            case Node.Sequence sequence -> {
                int first = next;
                for (Node item : sequence.items().reversed()) {
                    first = compile(item, first);
                }
                yield first;
            }
            case Node.Choice choice -> {
                int first = -1;
                for (Node branch : choice.branches().reversed()) {
                    first =
                            first < 0
                                    ? compile(branch, next)
                                    : fork(true, compile(branch, next), first);
                }
                yield first;
            }
            case Node.Repeat repeat -> repeat(repeat, next);
        };
    }

    private int repeat(Node.Repeat repeat, int next) {
        Node body = repeat.body();
        int first = next;
        int copies = repeat.min();
        if (repeat.max() != Node.UNBOUNDED) {
            for (int i = repeat.min(); i < repeat.max(); i++) {
                first = fork(repeat.greedy(), compile(body, first), next);
            }
        } else if (repeat.greedy() && body instanceof Node.OneOf one) {
            first = add(Operation.TAKE_ALL, next, 0, one.characters());
        } else {
            hasEmptyLoop |= body.mayBeEmpty();
            int loop = fork(true, 0, 0);
            first = compile(body, loop);
            int again = fork(repeat.greedy(), first, next);
            code.set(loop, code.remove(again));
            if (copies > 0) {
                copies--;
            } else {
                // An empty pass through the body must not end at the fork by which it came in.
                first = body.mayBeEmpty() ? fork(repeat.greedy(), first, next) : loop;
            }
        }
        for (int i = 0; i < copies; i++) {
            first = compile(body, first);
        }
        return first;
    }
}
