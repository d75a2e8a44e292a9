package io.coppice.core.regex;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// A [Program] laid out for the [Backtracker], with what lets it pass over many bytes at once and
/// avoid paths that must fail.
final class Shortcuts {
    // What a step does. A switch on an int takes one load less than one on an enum.
    static final int TAKE_WORD = 0;
    static final int TAKE = 1;
    static final int TAKE_ALL = 2;
    static final int FORK = 3;
    static final int SAVE = 4;

    /// A save that a later path may not repeat, and so must be taken back.
    static final int SAVE_FOR_NOW = 5;

    static final int CHECK = 6;
    static final int MATCH = 7;

    /// In [#firstKinds]: the byte after this one must have the same bit in [#secondKinds].
    private static final byte BY_SECOND = 1;

    private static final byte ANY_SECOND = 2;

    /// One instruction.
    static final class Step {
        final int index;
        final int argument;
        final CharacterSet characters;

        /// The bytes that are taken without decoding: ASCII members, and all others if every
        /// character beyond ASCII is a member.
        final boolean[] takenBytes;

        final boolean takesAnything;

        /// The one ASCII character that is not taken, if all others are, or else -1.
        final int onlyStop;

        /// The bytes with which a match may go on from here, a bit for each.
        private final long[] firstBytes = new long[4];

        int action;

        /// The next step, or the one after the [#word].
        Step next = this;

        /// A fork's second way.
        Step other = this;

        /// Up to eight plain ASCII characters that this and the following instructions take.
        long word;

        int wordLength;

        /// Its number among the steps that have a choice.
        int choice;

        /// For a loop, whether what follows can start with a character that it has taken.
        boolean givesBack;

        private Step(int index, Program.Instruction instruction, boolean[] takenBytes) {
            this.index = index;
            this.takenBytes = takenBytes;
            argument = instruction.argument();
            characters = instruction.characters();
            takesAnything = characters.containsAllFrom(0);
            onlyStop = characters.containsAllFrom(0x80) ? characters.complement().single() : -1;
            for (int value = 0; value < 0x80; value++) {
                firstBytes[value >> 6] |= takenBytes[value] ? 1L << value : 0;
            }
            Arrays.fill(
                    firstBytes,
                    instruction.operation() == Program.Operation.MATCH
                            ? 0
                            : characters.containsAnyFrom(0x80) ? 2 : 4,
                    4,
                    -1);
        }

        boolean mayStartWith(byte value) {
            return (firstBytes[value >> 6 & 3] >>> value & 1) != 0;
        }

        private boolean inherit(Step source) {
            long added = 0;
            for (int i = 0; i < firstBytes.length; i++) {
                added |= source.firstBytes[i] & ~firstBytes[i];
                firstBytes[i] |= source.firstBytes[i];
            }
            return added != 0;
        }
    }

    final Step[] steps;
    final Step start;
    final int choices;

    /// A match may start at two bytes only if their entries in these share a bit.
    final byte[] firstKinds = new byte[256];

    final byte[] secondKinds = new byte[256];

    Shortcuts(Program program) {
        Map<CharacterSet, boolean[]> tables = new HashMap<>();
        steps = new Step[program.size()];
        Arrays.setAll(
                steps,
                i ->
                        new Step(
                                i,
                                program.get(i),
                                tables.computeIfAbsent(
                                        program.get(i).characters(), Shortcuts::takenBytes)));
        int numbered = 0;
        for (Step step : steps) {
            link(step, program);
            step.choice = step.action == FORK || step.action == TAKE_ALL ? numbered++ : 0;
        }
        choices = numbered;
        start = steps[program.start()];
        spreadFirstBytes();
        for (Step step : steps) {
            step.givesBack =
                    step.action == TAKE_ALL
                            && IntStream.range(0, 256)
                                    .anyMatch(value ->
                                            step.next.mayStartWith((byte) value)
                                                    && (value < 0x80
                                                            ? step.takenBytes[value]
                                                            : step.characters.containsAnyFrom(
                                                                    0x80)));
        }
        findStartingPairs();
    }

    private static boolean[] takenBytes(CharacterSet set) {
        boolean[] taken = new boolean[256];
        for (int value = 0; value < 256; value++) {
            taken[value] = value < 0x80 ? set.contains(value) : set.containsAllFrom(0x80);
        }
        return taken;
    }

    private void link(Step step, Program program) {
        Program.Instruction instruction = program.get(step.index);
        int single = step.characters.single();
        step.next = steps[instruction.next()];
        step.action =
                switch (instruction.operation()) {
                    case TAKE -> single >= 0 && single < 0x80 ? TAKE_WORD : TAKE;
                    case TAKE_ALL -> TAKE_ALL;
                    case FORK -> FORK;
                    case SAVE -> program.isCertain(step.argument / 2) ? SAVE : SAVE_FOR_NOW;
                    case CHECK -> CHECK;
                    case MATCH -> MATCH;
                };
        if (step.action == FORK) {
            step.other = steps[step.argument];
        } else if (step.action == TAKE_WORD) {
            step.word = single;
            step.wordLength = 1;
            if (step.next.wordLength > 0 && step.next.wordLength < Long.BYTES) {
                step.word |= step.next.word << Byte.SIZE;
                step.wordLength += step.next.wordLength;
                step.next = step.next.next;
            }
        }
    }

    /// Only a loop leads to a later step, so there is about one pass for each level of loops.
    private void spreadFirstBytes() {
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Step step : steps) {
                if (passesOn(step)) {
                    changed |= step.inherit(step.next);
                    changed |= step.inherit(step.other);
                }
            }
        }
    }

    /// Whether a step may lead to another without a character, before the text ends.
    private static boolean passesOn(Step step) {
        return step.action > TAKE
                && step.action != MATCH
                && (step.action != CHECK || step.argument != Places.TEXT_END);
    }

    private void findStartingPairs() {
        long[] seconds = new long[4];
        BitSet seen = new BitSet();
        Deque<Step> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            Step step = pending.pop();
            if (seen.get(step.index)) {
                continue;
            }
            seen.set(step.index);
            if (passesOn(step)) {
                pending.addAll(List.of(step.next, step.other));
            }
            if (step.wordLength > 1) {
                seconds[(int) (step.word >> 14) & 1] |= 1L << (step.word >> Byte.SIZE);
            } else if (step.action <= TAKE_ALL || step.action == MATCH) {
                Step second = step.action <= TAKE ? step.next : step;
                Arrays.setAll(seconds, i -> seconds[i] | second.firstBytes[i]);
            }
        }
        for (int value = 0; value < 256; value++) {
            firstKinds[value] =
                    !start.mayStartWith((byte) value) ? 0 : value < 0x80 ? BY_SECOND : ANY_SECOND;
            secondKinds[value] = (byte) (ANY_SECOND | (seconds[value >> 6] >>> value & BY_SECOND));
        }
    }
}
