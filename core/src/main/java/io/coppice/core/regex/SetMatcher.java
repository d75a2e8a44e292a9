package io.coppice.core.regex;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/// Matches an [AdvancedRegex] by running programs forward and backward over a text, to find all the
/// places where a part may end or start. Each run is linear in the text. Places inside it count
/// characters.
final class SetMatcher implements MatchFinder {
    private final AdvancedRegex.Programs programs;
    private final RegexMatcher screen;
    private final int[] slots;
    private int[] characters = {};
    private int[] offsets = {};

    /// For each place, its bits of [Places] and of the look-arounds that hold there.
    private int[] places = {};

    private int length;
    private int next;
    private BitSet starts = new BitSet();
    private int[] waiting = {};
    private int[] stack = {};
    private long[] lastRound = {};
    private long round;

    /// @param screen tells faster that a text has no match
    SetMatcher(AdvancedRegex.Programs programs, int groups, RegexMatcher screen) {
        this.programs = programs;
        this.screen = screen;
        slots = new int[2 * groups + 2];
    }

    @Override
    public void reset(byte[] bytes, int start, int end) {
        length = 0;
        next = 0;
        starts.clear();
        if (!screen.matches(bytes, start, end)) {
            return;
        }
        if (offsets.length <= end - start) {
            characters = new int[2 * (end - start) + 1];
            offsets = new int[characters.length];
            places = new int[characters.length];
        }
        for (int at = start; at < end; length++) {
            int read = Characters.read(bytes, at, end);
            characters[length] = Characters.codePoint(read);
            offsets[length] = at;
            at += Characters.length(read);
        }
        offsets[length] = end;
        for (int i = 0; i <= length; i++) {
            places[i] = Places.at(bytes, start, end, offsets[i]);
        }
        int bit = AdvancedParser.FIRST_LOOK;
        for (AdvancedRegex.Look look : programs.looks()) {
            CharacterSet single = look.single();
            BitSet holding =
                    single != null
                            ? null
                            : look.ahead()
                                    ? run(look.program(), length, 0, true)
                                    : run(look.program(), 0, length, true);
            for (int i = 0; i <= length; i++) {
                int distance = look.ahead() ? length - i : i;
                boolean found =
                        holding != null
                                ? holding.get(distance)
                                : distance > 0
                                        && requireNonNull(single)
                                                .contains(characters[look.ahead() ? i : i - 1]);
                places[i] |= found != look.negated() ? bit : 0;
            }
            bit <<= 1;
        }
        starts = run(programs.backward(), length, 0, true);
    }

    @Override
    public void skipTo(int place) {
        while (next < length && offsets[next] < place) {
            next++;
        }
    }

    @Override
    public boolean find() {
        int distance = next > length ? -1 : starts.previousSetBit(length - next);
        if (distance < 0) {
            return false;
        }
        int start = length - distance;
        BitSet ends = run(programs.forward(), start, length, false, programs.shortest());
        int end = start + ends.length() - 1;
        Arrays.fill(slots, -1);
        dissect(new Dissection.Capture(0, programs.groups()), start, end);
        next = end > start ? end : end + 1;
        return true;
    }

    private void dissect(Dissection plan, int from, int to) {
        switch (plan) {
            case Dissection.Whole _ -> {}
            case Dissection.Capture(int group, Dissection inner) -> {
                slots[2 * group] = offsets[from];
                slots[2 * group + 1] = offsets[to];
                dissect(inner, from, to);
            }
            case Dissection.Split split -> {
                int middle =
                        cut(
                                split.first(),
                                split.shortest(),
                                run(split.second(), to, from, false),
                                from,
                                to,
                                0);
                dissect(split.ofFirst(), from, middle);
                dissect(split.ofSecond(), middle, to);
            }
            case Dissection.Branches(List<Program> branches, List<Dissection> inner) -> {
                int taken = 0;
                while (!run(branches.get(taken), from, to, false).get(to - from)) {
                    taken++;
                }
                dissect(inner.get(taken), from, to);
            }
            case Dissection.Passes(
                            Program body,
                            boolean shortest,
                            List<Program> rests,
                            Dissection inner) -> {
                int start = from;
                BitSet rest = new BitSet();
                for (int pass = 0, end = from; end < to; pass++) {
                    rest = pass < rests.size() ? run(rests.get(pass), to, from, false) : rest;
                    start = end;
                    end = cut(body, shortest, rest, start, to, 1);
                }
                if (from < to || (!shortest && run(body, from, to, false).get(0))) {
                    dissect(inner, start, to);
                }
            }
        }
    }

    /// The first or the last place where a part can end and the rest can start.
    ///
    /// @param rest by the distance from `to`
    private int cut(
            Program part, boolean shortest, BitSet rest, int from, int to, int leastLength) {
        BitSet ends = run(part, from, to, false);
        int taken = shortest ? ends.nextSetBit(leastLength) : ends.length() - 1;
        while (!rest.get(to - from - taken)) {
            taken = shortest ? ends.nextSetBit(taken + 1) : ends.previousSetBit(taken - 1);
        }
        return from + taken;
    }

    private BitSet run(Program program, int from, int to, boolean startsAnywhere) {
        return run(program, from, to, startsAnywhere, false);
    }

    /// The distances from `from` at which a program matches, on its way to a later or an earlier
    /// place.
    private BitSet run(
            Program program, int from, int to, boolean startsAnywhere, boolean onlyFirst) {
        if (lastRound.length < program.size()) {
            lastRound = new long[program.size()];
            waiting = new int[program.size()];
            stack = new int[3 * program.size() + 1];
        }
        BitSet found = new BitSet();
        int step = to < from ? -1 : 1;
        int top = 0;
        for (int at = from; ; at += step) {
            if (at == from || startsAnywhere) {
                stack[top++] = program.start();
            }
            int count = 0;
            round++;
            while (top > 0) {
                int index = stack[--top];
                Program.Instruction instruction = program.get(index);
                if (lastRound[index] == round) {
                    continue;
                }
                lastRound[index] = round;
                boolean goesOn = true;
                switch (instruction.operation()) {
                    case TAKE, TAKE_ALL -> {
                        waiting[count++] = index;
                        goesOn = instruction.operation() == Program.Operation.TAKE_ALL;
                    }
                    case FORK -> stack[top++] = instruction.argument();
                    case CHECK -> goesOn = (places[at] & instruction.argument()) != 0;
                    case MATCH -> {
                        found.set(Math.abs(at - from));
                        goesOn = false;
                    }
                    case SAVE -> {}
                }
                if (goesOn) {
                    stack[top++] = instruction.next();
                }
            }
            if (at == to || (count == 0 && !startsAnywhere) || (onlyFirst && !found.isEmpty())) {
                return found;
            }
            int character = characters[step > 0 ? at : at - 1];
            for (int i = 0; i < count; i++) {
                Program.Instruction instruction = program.get(waiting[i]);
                if (instruction.characters().contains(character)) {
                    stack[top++] =
                            instruction.operation() == Program.Operation.TAKE
                                    ? instruction.next()
                                    : waiting[i];
                }
            }
        }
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
        screen.close();
    }
}
