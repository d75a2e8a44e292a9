package io.coppice.core.regex;

import java.util.Arrays;

/// Finds a match and its groups by following all paths side by side, for one thread. It is slower
/// than the [Backtracker], and its memory does not depend on the text.
final class PikeMatcher {
    /// The instructions that wait at one place, the preferred first, each with its slots.
    private static final class Paths {
        final int[] instructions;
        final int[] slots;
        int count;

        Paths(Program program) {
            instructions = new int[program.size()];
            slots = new int[program.size() * program.slots()];
        }
    }

    private final Program program;
    private final int width;
    private final int[] working;

    /// Pairs: an instruction and nothing, or a slot's complement and its old value.
    private final int[] stack;

    private final long[] lastRound;
    private long round;
    private Paths current;
    private Paths following;

    PikeMatcher(Program program) {
        this.program = program;
        width = program.slots();
        working = new int[width];
        stack = new int[4 * program.size() + 2];
        lastRound = new long[program.size()];
        current = new Paths(program);
        following = new Paths(program);
    }

    /// Fills `found` with the first match at or after `first`.
    boolean find(byte[] text, int from, int to, int first, int[] found) {
        boolean matched = false;
        current.count = 0;
        round++;
        for (int at = first; ; ) {
            if (!matched) {
                Arrays.fill(working, -1);
                spread(current, program.start(), at, Places.at(text, from, to, at));
            }
            int read = at < to ? Characters.read(text, at, to) : 0;
            int after = at + Characters.length(read);
            int place = Places.at(text, from, to, after);
            following.count = 0;
            round++;
            for (int path = 0; path < current.count; path++) {
                Program.Instruction step = program.get(current.instructions[path]);
                if (step.operation() == Program.Operation.MATCH) {
                    System.arraycopy(current.slots, path * width, found, 0, width);
                    matched = true;
                    break;
                }
                if (at < to && step.characters().contains(Characters.codePoint(read))) {
                    System.arraycopy(current.slots, path * width, working, 0, width);
                    spread(
                            following,
                            step.operation() == Program.Operation.TAKE
                                    ? step.next()
                                    : current.instructions[path],
                            after,
                            place);
                }
            }
            if (at == to || (following.count == 0 && (matched || program.isAnchored()))) {
                return matched;
            }
            Paths done = current;
            current = following;
            following = done;
            at = after;
        }
    }

    /// Adds the instructions that `start` leads to without a character.
    private void spread(Paths paths, int start, int at, int place) {
        int top = push(0, start, 0);
        while (top > 0) {
            top -= 2;
            int index = stack[top];
            if (index < 0) {
                working[~index] = stack[top + 1];
            } else if (lastRound[index] != round) {
                lastRound[index] = round;
                Program.Instruction step = program.get(index);
                switch (step.operation()) {
                    case TAKE, MATCH -> add(paths, index);
                    case TAKE_ALL -> {
                        add(paths, index);
                        top = push(top, step.next(), 0);
                    }
                    case FORK -> top = push(push(top, step.argument(), 0), step.next(), 0);
                    case CHECK ->
                            top = (place & step.argument()) == 0 ? top : push(top, step.next(), 0);
                    case SAVE -> {
                        top =
                                push(
                                        push(top, ~step.argument(), working[step.argument()]),
                                        step.next(),
                                        0);
                        working[step.argument()] = at;
                    }
                }
            }
        }
    }

    private int push(int top, int index, int value) {
        stack[top] = index;
        stack[top + 1] = value;
        return top + 2;
    }

    private void add(Paths paths, int index) {
        System.arraycopy(working, 0, paths.slots, paths.count * width, width);
        paths.instructions[paths.count++] = index;
    }
}
