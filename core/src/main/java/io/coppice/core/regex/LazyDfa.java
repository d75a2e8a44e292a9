package io.coppice.core.regex;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Tells whether a text holds a match, with one look-up for each character, for one thread.
///
/// A state is the set of instructions that wait for the next character. States are made when a text
/// first leads to them, and all are dropped when they fill their room. A character thus costs at
/// most one pass over the program.
final class LazyDfa {
    /// In ints.
    private static final int ROOM = 1 << 20;

    private static final int STATE_OVERHEAD = 32;

    /// Rows that go side by side are asked so often whether all are settled.
    private static final int STRIDE = 8;

    private static final int SPARE_REPEATS = 64;

    // A transition is where its state's row starts. The first three rows lead only to themselves:
    // that of a transition that is not known yet, of a failure and of a match.
    private static final int UNKNOWN = 0;
    private static final int FIRST_STATE = 3;

    // A row starts with two columns that are no class. The first always stays unknown.
    private static final int NOT_ASCII = 0;
    private static final int END_OF_TEXT = 1;
    private static final int FIRST_CLASS = 2;

    /// @param before a character that anchors cannot tell from the last one read
    private record State(BitSet waiting, int before) {}

    private final Program program;
    private final Alphabet alphabet;
    private final int width;
    private final int failed;
    private final int matched;
    private final int start;
    private final boolean looksBehind;
    private final int[] columnOfByte = new int[256];
    private final List<State> states = new ArrayList<>();
    private final Map<State, Integer> rows = new HashMap<>();
    private final BitSet reached = new BitSet();
    private final int[] pending;
    private final int[] ends = new int[4];
    private int[] table;
    private int used;

    LazyDfa(Program program, Alphabet alphabet) {
        this.program = program;
        this.alphabet = alphabet;
        width = FIRST_CLASS + alphabet.size();
        failed = width;
        matched = 2 * width;
        start = FIRST_STATE * width;
        looksBehind =
                IntStream.range(0, program.size())
                        .mapToObj(program::get)
                        .anyMatch(step ->
                                step.operation() == Program.Operation.CHECK
                                        && step.argument() > Places.TEXT_END);
        Arrays.setAll(
                columnOfByte,
                value -> value < 0x80 ? FIRST_CLASS + alphabet.classOf(value) : NOT_ASCII);
        pending = new int[3 * program.size() + 1];
        table = new int[8 * width];
        Arrays.fill(table, failed, matched, failed);
        Arrays.fill(table, matched, start, matched);
        forget();
    }

    boolean matches(byte[] text, int from, int to) {
        int[] columns = columnOfByte;
        int row = start;
        int at = from;
        while (at < to) {
            int[] transitions = table;
            int next = transitions[row + columns[text[at] & 0xFF]];
            // While the state stays, no look-up waits for the one before it.
            while (next == row && at + 1 < to) {
                next = transitions[row + columns[text[++at] & 0xFF]];
            }
            if (next == UNKNOWN) {
                int read = Characters.read(text, at, to);
                int character = Characters.codePoint(read);
                next = follow(row, FIRST_CLASS + alphabet.classOf(character), character);
                at += Characters.length(read) - 1;
            }
            if (next < start) {
                return next == matched;
            }
            row = next;
            at++;
        }
        return follow(row, END_OF_TEXT, Places.NONE) == matched;
    }

    /// Sets the bits of those of some rows that hold a match. Four rows go side by side, since each
    /// look-up of one row must wait for the one before.
    void findMatching(byte[] text, int[] offsets, int[] rows, int count, long[] bits) {
        int done = 0;
        // Rows with new states or with characters beyond ASCII are done twice, so many of them end
        // this.
        for (int repeated = 0;
                done <= count - 4 && repeated <= SPARE_REPEATS + done / 2;
                done += 4) {
            walkFour(text, offsets, rows, done);
            for (int i = 0; i < 4; i++) {
                int row = rows[done + i];
                repeated += ends[i] == UNKNOWN ? 1 : 0;
                bits[row >>> 6] |=
                        (ends[i] == UNKNOWN
                                        ? matches(text, offsets[row], offsets[row + 1])
                                        : ends[i] == matched)
                                ? 1L << row
                                : 0;
            }
        }
        for (; done < count; done++) {
            int row = rows[done];
            bits[row >>> 6] |= matches(text, offsets[row], offsets[row + 1]) ? 1L << row : 0;
        }
    }

    /// Leaves in [#ends] where the known transitions take four rows.
    private void walkFour(byte[] text, int[] offsets, int[] rows, int first) {
        int[] transitions = table;
        int[] columns = columnOfByte;
        int shortest = Integer.MAX_VALUE;
        for (int i = first; i < first + 4; i++) {
            shortest = Math.min(shortest, offsets[rows[i] + 1] - offsets[rows[i]]);
        }
        int fromA = offsets[rows[first]];
        int fromB = offsets[rows[first + 1]];
        int fromC = offsets[rows[first + 2]];
        int fromD = offsets[rows[first + 3]];
        int a = start;
        int b = start;
        int c = start;
        int d = start;
        int walked = 0;
        for (;
                walked < shortest
                        && (walked % STRIDE != 1
                                || Math.max(Math.max(a, b), Math.max(c, d)) >= start);
                walked++) {
            a = transitions[a + columns[text[fromA + walked] & 0xFF]];
            b = transitions[b + columns[text[fromB + walked] & 0xFF]];
            c = transitions[c + columns[text[fromC + walked] & 0xFF]];
            d = transitions[d + columns[text[fromD + walked] & 0xFF]];
        }
        ends[0] = walk(a, text, fromA + walked, offsets[rows[first] + 1]);
        ends[1] = walk(b, text, fromB + walked, offsets[rows[first + 1] + 1]);
        ends[2] = walk(c, text, fromC + walked, offsets[rows[first + 2] + 1]);
        ends[3] = walk(d, text, fromD + walked, offsets[rows[first + 3] + 1]);
    }

    private int walk(int state, byte[] text, int from, int to) {
        int row = state;
        for (int at = from; at < to && row >= start; at++) {
            row = table[row + columnOfByte[text[at] & 0xFF]];
        }
        return table[row + END_OF_TEXT];
    }

    private int follow(int row, int column, int character) {
        int known = table[row + column];
        return known != UNKNOWN ? known : learn(row, column, character);
    }

    private int learn(int row, int column, int character) {
        State state = states.get(row / width - FIRST_STATE);
        if (used > ROOM) {
            forget();
            return learn(rowOf(state), column, character);
        }
        int next = step(state, character);
        table[row + column] = next;
        return next;
    }

    private int step(State state, int character) {
        int place = Places.between(state.before, character);
        int count = 0;
        pending[count++] = program.start();
        for (int i = state.waiting.nextSetBit(0); i >= 0; i = state.waiting.nextSetBit(i + 1)) {
            pending[count++] = i;
        }
        BitSet waiting = new BitSet();
        reached.clear();
        while (count > 0) {
            int index = pending[--count];
            if (reached.get(index)) {
                continue;
            }
            reached.set(index);
            Program.Instruction step = program.get(index);
            boolean takes = step.characters().contains(character);
            switch (step.operation()) {
                case MATCH -> {
                    return matched;
                }
                case TAKE -> {
                    if (takes) {
                        waiting.set(step.next());
                    }
                }
                case TAKE_ALL -> {
                    if (takes) {
                        waiting.set(index);
                    }
                    pending[count++] = step.next();
                }
                case FORK -> {
                    pending[count++] = step.next();
                    pending[count++] = step.argument();
                }
                case SAVE -> pending[count++] = step.next();
                case CHECK -> {
                    if ((place & step.argument()) != 0) {
                        pending[count++] = step.next();
                    }
                }
            }
        }
        if (character == Places.NONE || (waiting.isEmpty() && program.isAnchored())) {
            return failed;
        }
        return rowOf(
                new State(
                        waiting,
                        !looksBehind
                                ? ' '
                                : character == '\n' ? '\n' : Places.isWord(character) ? 'a' : ' '));
    }

    private int rowOf(State state) {
        Integer known = rows.get(state);
        if (known != null) {
            return known;
        }
        int row = start + states.size() * width;
        states.add(state);
        if (row + width > table.length) {
            table = Arrays.copyOf(table, 2 * table.length);
        }
        Arrays.fill(table, row, row + width, UNKNOWN);
        rows.put(state, row);
        used += width + state.waiting.size() / Integer.SIZE + STATE_OVERHEAD;
        return row;
    }

    /// Leaves only the first state.
    private void forget() {
        states.clear();
        rows.clear();
        used = 0;
        rowOf(new State(new BitSet(), Places.NONE));
    }
}
