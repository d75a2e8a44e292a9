package io.coppice.core.regex;

import io.coppice.core.text.Words;
import java.util.Arrays;

/// Finds matches and their groups by trying the paths in the order of their preference, for one
/// thread.
///
/// It notes each choice that it has met at each place, and never meets it there again, since it
/// would fail again. So all the matches of a text together take time linear in it. The notes are a
/// bit for each choice and byte, which limits the text.
final class Backtracker {
    private static final int MOST_NOTE_WORDS = 1 << 14;

    private final Program program;
    private final Shortcuts shortcuts;
    private final Shortcuts.Step[] steps;
    private final int[] slots;
    private long[] met = new long[64];

    /// Triples: an instruction with the first and the last place to try it at, or a slot's
    /// complement with its old value.
    private int[] stack = new int[96];

    private byte[] text = new byte[0];
    private int from;
    private int to;
    private int wordsPerChoice;

    Backtracker(Program program, Shortcuts shortcuts, int[] slots) {
        this.program = program;
        this.shortcuts = shortcuts;
        this.steps = shortcuts.steps;
        this.slots = slots;
    }

    /// Turns to a text, unless it is too long.
    boolean reset(byte[] bytes, int start, int end) {
        wordsPerChoice = ((end - start) >>> 6) + 1;
        long words = (long) wordsPerChoice * shortcuts.choices;
        if (words > MOST_NOTE_WORDS) {
            return false;
        }
        if (words > met.length) {
            met = new long[Math.min(2 * (int) words, MOST_NOTE_WORDS)];
        }
        for (int i = 0; i < (int) words; i++) {
            met[i] = 0;
        }
        text = bytes;
        from = start;
        to = end;
        return true;
    }

    /// Fills the slots with the first match at or after a place, which is not before the last
    /// match's end.
    boolean find(int first) {
        if (first > from) {
            // The last match's path ends here at the latest, so all that is noted further on has
            // failed.
            for (int choice = 0; choice < shortcuts.choices; choice++) {
                met[choice * wordsPerChoice + ((first - from) >>> 6)] &= ~(1L << (first - from));
            }
        }
        for (int i = 0; i < slots.length; i++) {
            slots[i] = -1;
        }
        if (program.isAnchored()) {
            return first == from && run(first);
        }
        boolean[] startBytes = shortcuts.startBytes;
        for (int at = first; at < to; at++) {
            if (startBytes[text[at] & 0xFF] && isBoundary(at) && run(at)) {
                return true;
            }
        }
        return run(to);
    }

    private boolean isBoundary(int at) {
        return text[at] >= (byte) 0xC0 || !Characters.isInside(text, from, to, at);
    }

    private boolean mayGoOn(int index, int at) {
        return at == to || steps[index].mayStartWith(text[at]);
    }

    private boolean run(int start) {
        int index = program.start();
        int at = start;
        int top = 0;
        while (true) {
            Shortcuts.Step step = steps[index];
            index = step.next;
            boolean goesOn = true;
            switch (step.operation) {
                case MATCH -> {
                    return true;
                }
                case TAKE -> {
                    int taken = take(step, at);
                    at += taken;
                    goesOn = taken > 0;
                }
                case SAVE -> {
                    top = push(top, ~step.argument, slots[step.argument], 0);
                    slots[step.argument] = at;
                }
                case CHECK -> goesOn = (Places.at(text, from, to, at) & step.argument) != 0;
                case FORK -> {
                    goesOn = meet(step, at);
                    if (!mayGoOn(index, at)) {
                        index = step.argument;
                    } else if (goesOn && mayGoOn(step.argument, at)) {
                        top = push(top, step.argument, at, at);
                    }
                }
                case TAKE_ALL -> {
                    top = push(top, index, at, takeAll(step, at));
                    goesOn = false;
                }
            }
            while (!goesOn) {
                if (top == 0) {
                    return false;
                }
                index = stack[top - 3];
                int least = stack[top - 2];
                if (index < 0) {
                    slots[~index] = least;
                    top -= 3;
                    continue;
                }
                at = stack[top - 1];
                while (at >= least
                        && at < to
                        && !(steps[index].mayStartWith(text[at]) && isBoundary(at))) {
                    at--;
                }
                stack[top - 1] = at - 1;
                top -= at <= least ? 3 : 0;
                goesOn = at >= least;
            }
        }
    }

    private int push(int top, int index, int first, int last) {
        if (top == stack.length) {
            stack = Arrays.copyOf(stack, 2 * top);
        }
        stack[top] = index;
        stack[top + 1] = first;
        stack[top + 2] = last;
        return top + 3;
    }

    /// Notes a choice at a place, and answers whether that is new.
    private boolean meet(Shortcuts.Step step, int at) {
        int word = step.choice * wordsPerChoice + ((at - from) >>> 6);
        long before = met[word];
        met[word] = before | 1L << (at - from);
        return met[word] != before;
    }

    /// The bytes that an instruction takes at a place, or 0.
    private int take(Shortcuts.Step step, int at) {
        if (step.wordLength > 0) {
            return to - at >= step.wordLength
                            && Words.getPartial(text, at, step.wordLength) == step.word
                    ? step.wordLength
                    : 0;
        }
        return at == to
                ? 0
                : text[at] < 0 ? takeDecoded(step, at) : step.takenBytes[text[at]] ? 1 : 0;
    }

    private int takeDecoded(Shortcuts.Step step, int at) {
        int read = Characters.read(text, at, to);
        return step.characters.contains(Characters.codePoint(read)) ? Characters.length(read) : 0;
    }

    /// Notes the places that a loop newly reaches, 64 at a time, and returns the last.
    private int takeAll(Shortcuts.Step step, int start) {
        boolean[] taken = step.takenBytes;
        int at = start;
        while (true) {
            int first = at;
            int word = step.choice * wordsPerChoice + ((at - from) >>> 6);
            int bit = (at - from) & 63;
            int fresh = Math.min(64 - bit, Long.numberOfTrailingZeros(met[word] >>> bit));
            if (fresh == 0) {
                return at - 1;
            }
            int limit = Math.min(to, at + fresh);
            if (step.takesAnything) {
                at = limit;
            }
            while (at < limit && taken[text[at] & 0xFF]) {
                at++;
            }
            met[word] |= -1L >>> (64 - Math.min(fresh, at - first + 1)) << bit;
            if (at < first + fresh) {
                int length = at < to && text[at] < 0 ? takeDecoded(step, at) : 0;
                if (length == 0) {
                    return at;
                }
                at += length;
            }
        }
    }
}
