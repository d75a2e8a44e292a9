package io.coppice.core.regex;

import java.util.Queue;
import org.jspecify.annotations.Nullable;

/// Matches a [Regex] against one text after another, for one thread. Of several matches, it takes
/// the leftmost, and there the one that Perl would. All places are indexes into the text's array.
public final class RegexMatcher implements MatchFinder {
    private static final byte[] NO_TEXT = {};
    private static final int LONGEST_MEMORY = 16;

    private final Program program;
    private final Queue<RegexMatcher> idle;
    private final LazyDfa automaton;
    private final Backtracker backtracker;
    private final int[] slots;
    private @Nullable PikeMatcher pike;
    private byte[] text = NO_TEXT;
    private int from;
    private int to;
    private int next;
    private boolean backtracks;

    /// How many more of the recent texts had a match than had none.
    private int recentMatches;

    RegexMatcher(
            Program program, Alphabet alphabet, Shortcuts shortcuts, Queue<RegexMatcher> idle) {
        this.program = program;
        this.idle = idle;
        slots = new int[program.slots()];
        automaton = new LazyDfa(program, alphabet);
        backtracker = new Backtracker(program, shortcuts, slots);
    }

    /// Whether a text holds a match.
    public boolean matches(byte[] bytes, int start, int end) {
        return automaton.matches(bytes, start, end);
    }

    /// Sets the bits of those of some rows that hold a match. Row `i` lies from `offsets[i]` to
    /// `offsets[i + 1]`.
    public void findMatching(byte[] bytes, int[] offsets, int[] rows, int count, long[] bits) {
        automaton.findMatching(bytes, offsets, rows, count, bits);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs the collector's barrier.
    public void reset(byte[] bytes, int start, int end) {

        if (text != bytes) {
            text = bytes;
        }
        from = start;
        to = end;
        next = start;
    }

    @Override
    public void skipTo(int place) {
        backtracks = backtracker.reset(text, from, to);
        next = place;
    }

    @Override
    public boolean find() {
        boolean found = next <= to && (next == from ? findFirst() : search());
        next =
                !found
                        ? to + 1
                        : end(0) > start(0)
                                ? end(0)
                                : end(0)
                                        + (end(0) == to
                                                ? 1
                                                : Characters.length(
                                                        Characters.read(text, end(0), to)));
        return found;
    }

    /// The automaton is faster at finding that there is no match, so it goes first where that is
    /// likely.
    private boolean findFirst() {
        backtracks = backtracker.reset(text, from, to);
        boolean found =
                ((backtracks && recentMatches > 0) || automaton.matches(text, from, to))
                        && search();
        recentMatches =
                Math.clamp(recentMatches + (found ? 1L : -1L), -LONGEST_MEMORY, LONGEST_MEMORY);
        return found;
    }

    private boolean search() {
        if (backtracks) {
            return backtracker.find(next);
        }
        if (pike == null) {
            pike = new PikeMatcher(program);
        }
        return pike.find(text, from, to, next, slots);
    }

    @Override
    public int start(int group) {
        return slots[2 * group];
    }

    @Override
    public int end(int group) {
        return slots[2 * group + 1];
    }

    @Override
    public void close() {
        text = NO_TEXT;
        backtracker.reset(NO_TEXT, 0, 0);
        idle.add(this);
    }
}
