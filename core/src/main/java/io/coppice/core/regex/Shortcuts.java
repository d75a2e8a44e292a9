package io.coppice.core.regex;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/// A [Program] laid out for the [Backtracker], with what lets it pass over many bytes at once and
/// avoid paths that must fail.
final class Shortcuts {
    /// One instruction.
    static final class Step {
        final Program.Operation operation;
        final int argument;
        final CharacterSet characters;

        /// The bytes that are taken without decoding: ASCII members, and all others if every
        /// character beyond ASCII is a member.
        final boolean[] takenBytes;

        final boolean takesAnything;

        /// The bytes with which a match may go on from here, a bit for each.
        final long[] firstBytes = new long[4];

        /// The next instruction, or the one after the [#word].
        int next;

        /// Up to eight plain ASCII characters that this and the following instructions take.
        long word;

        int wordLength;

        /// Its number among the instructions that have a choice.
        int choice;

        private Step(Program.Instruction instruction, boolean[] takenBytes) {
            operation = instruction.operation();
            next = instruction.next();
            argument = instruction.argument();
            characters = instruction.characters();
            this.takenBytes = takenBytes;
            takesAnything = characters.containsAllFrom(0);
        }

        boolean mayStartWith(byte value) {
            return (firstBytes[value >> 6 & 3] >>> value & 1) != 0;
        }
    }

    final Step[] steps;
    final int choices;

    /// Whether a match may start with each byte.
    final boolean[] startBytes = new boolean[256];

    Shortcuts(Program program) {
        steps = new Step[program.size()];
        Map<CharacterSet, boolean[]> tables = new HashMap<>();
        int numbered = 0;
        for (int i = 0; i < steps.length; i++) {
            Step step =
                    new Step(
                            program.get(i),
                            tables.computeIfAbsent(
                                    program.get(i).characters(), Shortcuts::takenBytes));
            steps[i] = step;
            if (step.operation == Program.Operation.FORK
                    || step.operation == Program.Operation.TAKE_ALL) {
                step.choice = numbered++;
            }
            for (int value = 0; value < 0x80; value++) {
                step.firstBytes[value >> 6] |= step.takenBytes[value] ? 1L << value : 0;
            }
            Arrays.fill(
                    step.firstBytes,
                    step.operation == Program.Operation.MATCH
                            ? 0
                            : step.characters.containsAnyFrom(0x80) ? 2 : 4,
                    4,
                    -1);
            int single = step.characters.single();
            if (step.operation == Program.Operation.TAKE && single >= 0 && single < 0x80) {
                joinWord(step, single, steps[step.next]);
            }
        }
        choices = numbered;
        spreadFirstBytes();
        for (int value = 0; value < 256; value++) {
            startBytes[value] = steps[program.start()].mayStartWith((byte) value);
        }
    }

    private static boolean[] takenBytes(CharacterSet set) {
        boolean[] taken = new boolean[256];
        for (int value = 0; value < 256; value++) {
            taken[value] = value < 0x80 ? set.contains(value) : set.containsAllFrom(0x80);
        }
        return taken;
    }

    private static void joinWord(Step step, int character, Step following) {
        step.word = character;
        step.wordLength = 1;
        if (following.wordLength > 0 && following.wordLength < Long.BYTES) {
            step.word |= following.word << Byte.SIZE;
            step.wordLength += following.wordLength;
            step.next = following.next;
        }
    }

    /// Only a loop leads to a later instruction, so there is about one pass for each level of
    /// loops.
    private void spreadFirstBytes() {
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Step step : steps) {
                changed |=
                        switch (step.operation) {
                            case TAKE, MATCH -> false;
                            case TAKE_ALL, SAVE, FORK -> inherit(step, step.next);
                            case CHECK ->
                                    step.argument != Places.TEXT_END && inherit(step, step.next);
                        };
                if (step.operation == Program.Operation.FORK) {
                    changed |= inherit(step, step.argument);
                }
            }
        }
    }

    private boolean inherit(Step step, int source) {
        long added = 0;
        for (int i = 0; i < step.firstBytes.length; i++) {
            added |= steps[source].firstBytes[i] & ~step.firstBytes[i];
            step.firstBytes[i] |= steps[source].firstBytes[i];
        }
        return added != 0;
    }
}
