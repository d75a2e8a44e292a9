package io.coppice.core.regex;

import io.coppice.core.text.Words;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Finds matches and their groups by trying the paths in the order of their preference, for one
/// thread.
///
/// Most texts take a few steps for each byte. Once one has taken more, the search starts again and
/// notes each choice that it meets at each place. It never follows one twice, since it would fail
/// again. So all the matches of a text together take time linear in it. The notes are a bit for
/// each choice and byte, which limits the text.
///
/// A pattern that has been searched for often runs as [CompiledSteps], which call the methods here
/// for single steps.
final class Backtracker {
    private static final int MOST_NOTE_WORDS = 1 << 14;
    private static final int FREE_STEPS_PER_BYTE = 4;

    private static final int SEARCHES_BEFORE_COMPILING = 50_000;

    private final Program program;
    private final Shortcuts shortcuts;
    private final boolean anchored;
    private final boolean alwaysNotes;
    private final int[] slots;
    private long[] met = {};

    /// Triples: a step with the first and the last place to try it at, or a slot's complement with
    /// its old value.
    private int[] stack = new int[96];

    private byte[] text = {};
    private int from;
    private int to;
    private int wordsPerChoice;
    private boolean notes;
    private @Nullable CompiledSteps compiled;
    private long searches;

    /// The choices and the bytes in loops that are left before notes are needed.
    private long freeSteps;

    Backtracker(Program program, Shortcuts shortcuts, int[] slots) {
        this.program = program;
        this.shortcuts = shortcuts;
        compiled = CompiledSteps.kept(program);
        this.slots = slots;
        anchored = program.isAnchored();
        alwaysNotes = program.hasEmptyLoop();
    }

    /// Turns to a text, unless it is too long.
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector's barrier.
    boolean reset(byte[] bytes, int start, int end) {

        if (text != bytes) {
            text = bytes;
        }
        from = start;
        to = end;
        notes = false;
        freeSteps = FREE_STEPS_PER_BYTE * (long) (end - start) + shortcuts.choices;
        wordsPerChoice = ((end - start) >>> 6) + 1;
        return (long) wordsPerChoice * shortcuts.choices <= MOST_NOTE_WORDS;
    }

    /// Fills the slots with the first match at or after a place, which is not before the last
    /// match's end.
    boolean find(int first) {
        if (notes) {
            // The last match's path ends here at the latest, so all that is noted further on has
            // failed.
            for (int choice = 0; choice < shortcuts.choices; choice++) {
                met[choice * wordsPerChoice + ((first - from) >>> 6)] &= ~(1L << (first - from));
            }
            return search(first);
        }
        if (!alwaysNotes) {
            if (++searches == SEARCHES_BEFORE_COMPILING) {
                compiled = CompiledSteps.of(program, shortcuts);
            }
            boolean found = search(first);
            if (found || freeSteps >= 0) {
                return found;
            }
        }
        int words = wordsPerChoice * shortcuts.choices;
        met = words > met.length ? new long[Math.min(2 * words, MOST_NOTE_WORDS)] : met;
        Arrays.fill(met, 0, words, 0);
        notes = true;
        freeSteps = Long.MAX_VALUE;
        return search(first);
    }

    private boolean search(int first) {
        for (int i = 2; i < slots.length; i++) {
            slots[i] = -1;
        }
        if (anchored && first > from) {
            return false;
        }
        for (int at = anchored ? first : nextStart(first); ; at = nextStart(at + 1)) {
            if ((compiled != null && !notes) ? compiled.run(this, text, to, at) : run(at)) {
                return true;
            }
            if (anchored || at == to || freeSteps < 0) {
                return false;
            }
        }
    }

    private int nextStart(int first) {
        byte[] bytes = text;
        byte[] firstKinds = shortcuts.firstKinds;
        byte[] secondKinds = shortcuts.secondKinds;
        int last = to - 1;
        int at = first;
        while (at < last
                && ((firstKinds[bytes[at] & 0xFF] & secondKinds[bytes[at + 1] & 0xFF]) == 0
                        || !isBoundary(at))) {
            at++;
        }
        return at == last && (firstKinds[bytes[at] & 0xFF] == 0 || !isBoundary(at)) ? to : at;
    }

    private boolean isBoundary(int at) {
        return text[at] >= (byte) 0xC0 || !Characters.isInside(text, from, to, at);
    }

    private boolean mayGoOn(Shortcuts.Step step, int at) {
        return at == to || step.mayStartWith(text[at]);
    }

    private boolean run(int start) {
        Shortcuts.Step step = shortcuts.start;
        int at = start;
        int top = 0;
        while (true) {
            boolean goesOn = true;
            Shortcuts.Step next = step.next;
            switch (step.action) {
                case Shortcuts.TAKE_WORD -> {
                    goesOn = hasWord(text, to, at, step.word, step.wordLength);
                    at += step.wordLength;
                }
                case Shortcuts.TAKE -> {
                    at = takeOne(step, step.takenBytes, at);
                    goesOn = at >= 0;
                }
                case Shortcuts.TAKE_ALL -> {
                    int last = notes ? takeAllNoting(step, at) : takeAll(step, at);
                    goesOn = spend(last - at) && !notes && !step.givesBack;
                    top = goesOn ? top : push(top, next.index, at, last);
                    at = last;
                }
                case Shortcuts.FORK -> {
                    goesOn = notes ? meet(step, at) : spend(0);
                    if (!mayGoOn(next, at)) {
                        next = step.other;
                    } else if (goesOn && mayGoOn(step.other, at)) {
                        top = push(top, step.argument, at, at);
                    }
                }
                case Shortcuts.SAVE -> slots[step.argument] = at;
                case Shortcuts.SAVE_FOR_NOW -> {
                    top = push(top, ~step.argument, save(step.argument, at), 0);
                }
                case Shortcuts.CHECK -> goesOn = holds(step.argument, at);
                default -> {
                    return true;
                }
            }
            while (!goesOn) {
                if (top == 0 || freeSteps < 0) {
                    return false;
                }
                int index = stack[top - 3];
                int least = stack[top - 2];
                if (index < 0) {
                    slots[~index] = least;
                    top -= 3;
                    continue;
                }
                next = shortcuts.steps[index];
                at = lastPlaceFor(next, least, stack[top - 1]);
                stack[top - 1] = at - 1;
                top -= at <= least ? 3 : 0;
                goesOn = at >= least;
            }
            step = next;
        }
    }

    static boolean hasWord(byte[] text, int to, int at, long word, int length) {
        return to - at >= length && Words.getPartial(text, at, length) == word;
    }

    /// The place after a character that a step takes, or -1.
    int takeOne(Shortcuts.Step step, boolean[] taken, int at) {
        if (at < to && text[at] >= 0) {
            return taken[text[at]] ? at + 1 : -1;
        }
        int length = takeDecoded(step, at);
        return length == 0 ? -1 : at + length;
    }

    /// Pays for a choice and some bytes, and answers whether that was possible.
    boolean spend(int bytes) {
        freeSteps -= bytes + 1L;
        return freeSteps >= 0;
    }

    /// Returns what the slot held before.
    int save(int slot, int at) {
        int before = slots[slot];
        slots[slot] = at;
        return before;
    }

    boolean holds(int place, int at) {
        return place == Places.TEXT_START
                ? at == from
                : place == Places.TEXT_END
                        ? at == to
                        : (Places.at(text, from, to, at) & place) != 0;
    }

    /// The last place from `least` to `most` at which a step may go on, or one before them.
    int lastPlaceFor(Shortcuts.Step step, int least, int most) {
        int at = most;
        while (at >= least && at < to && !(step.mayStartWith(text[at]) && isBoundary(at))) {
            at--;
        }
        return at;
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

    /// The length of the character at a place if it is beyond ASCII and a step takes it, or else 0.
    private int takeDecoded(Shortcuts.Step step, int at) {
        if (at == to || text[at] >= 0) {
            return 0;
        }
        int read = Characters.read(text, at, to);
        return step.characters.contains(Characters.codePoint(read)) ? Characters.length(read) : 0;
    }

    private int takeBytes(boolean[] taken, int start, int limit) {
        byte[] bytes = text;
        int at = start;
        while (at < limit && taken[bytes[at] & 0xFF]) {
            at++;
        }
        return at;
    }

    /// The last place that a loop reaches.
    private int takeAll(Shortcuts.Step step, int start) {
        return step.takesAnything
                ? to
                : step.onlyStop >= 0
                        ? takeUpTo(text, to, start, step.onlyStop)
                        : takeRun(step, step.takenBytes, start);
    }

    static int takeUpTo(byte[] text, int to, int start, int stop) {
        return Words.indexOf(text, start, to, (byte) stop);
    }

    int takeRun(Shortcuts.Step step, boolean[] taken, int start) {
        int at = takeBytes(taken, start, to);
        while (at < to && text[at] < 0) {
            int length = takeDecoded(step, at);
            if (length == 0) {
                break;
            }
            at = takeBytes(taken, at + length, to);
        }
        return at;
    }

    /// Notes the places that a loop newly reaches, 64 at a time, and returns the last.
    private int takeAllNoting(Shortcuts.Step step, int start) {
        int at = start;
        while (true) {
            int first = at;
            int word = step.choice * wordsPerChoice + ((at - from) >>> 6);
            int bit = (at - from) & 63;
            int fresh = Math.min(64 - bit, Long.numberOfTrailingZeros(met[word] >>> bit));
            if (fresh == 0) {
                return at - 1;
            }
            at = takeBytes(step.takenBytes, at, Math.min(to, at + fresh));
            met[word] |= -1L >>> (64 - Math.min(fresh, at - first + 1)) << bit;
            if (at < first + fresh) {
                int length = takeDecoded(step, at);
                if (length == 0) {
                    return at;
                }
                at += length;
            }
        }
    }
}
