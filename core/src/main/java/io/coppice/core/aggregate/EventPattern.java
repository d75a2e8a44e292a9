package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// The pattern of `sequenceMatch`: `(?N)` is an event that meets condition N, `.` is any event,
/// `.*` any number of them, and `(?t<=60)` any number after which the next is so long after the
/// last.
final class EventPattern {
    private static final Pattern PART =
            Pattern.compile(
                    "\\G(?:\\(\\?(\\d{1,2})\\)|\\(\\?t(<=|>=|==|<|>)(\\d{1,18})\\)|\\.\\*|\\.)");

    /// One event of a match.
    ///
    /// @param conditions it meets one of these bits
    /// @param adjacent whether it must follow the event before at once
    /// @param least the time since that event, and `most` likewise
    private record Step(long conditions, boolean adjacent, long least, long most) {}

    private final List<Step> steps = new ArrayList<>();

    EventPattern(String text, int conditions) {
        Matcher part = PART.matcher(text);
        Step next = new Step(0, false, 0, Long.MAX_VALUE);
        for (int end = 0; end < text.length(); end = part.end()) {
            if (!part.find()) {
                throw new CoppiceException(
                        ErrorCode.SYNTAX_ERROR,
                        "Cannot read the pattern " + text + " at its character " + (end + 1));
            }
            String test = part.group(2);
            int condition = part.group(1) == null ? 1 : Integer.parseInt(part.group(1));
            if (condition < 1 || condition > conditions) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The pattern names condition "
                                + condition
                                + ", and there are "
                                + conditions);
            }
            if (test != null) {
                long span = Long.parseLong(part.group(3));
                next =
                        new Step(
                                0,
                                false,
                                test.startsWith("<")
                                        ? next.least
                                        : test.equals(">") ? span + 1 : span,
                                test.startsWith(">")
                                        ? next.most
                                        : test.equals("<") ? span - 1 : span);
            } else if (part.group().equals(".*")) {
                next = new Step(0, false, next.least, next.most);
            } else {
                steps.add(
                        new Step(
                                part.group(1) == null ? -1 : 1L << (condition - 1),
                                next.adjacent,
                                next.least,
                                next.most));
                next = new Step(0, true, 0, Long.MAX_VALUE);
            }
        }
    }

    /// The matches that do not overlap, up to a number.
    long count(GroupRows events, long most) {
        Search search = new Search(events);
        long count = steps.isEmpty() ? Math.min(most, Math.max(1, events.size())) : 0;
        for (int from = 0; count < most && !steps.isEmpty() && search.matches(0, from); count++) {
            from = search.chain[steps.size() - 1] + 1;
        }
        return count;
    }

    /// The rows of the first match, or else of the longest start of one.
    IntStream longest(GroupRows events) {
        Search search = new Search(events);
        boolean _ = search.matches(0, 0);
        return IntStream.range(0, search.best.length)
                .filter(step -> steps.get(step).conditions != -1)
                .map(step -> search.best[step]);
    }

    private final class Search {
        private final GroupRows events;
        private final int[] chain = new int[steps.size()];
        private int[] best = {};

        /// For each step, the events from which the rest is known not to match.
        private final BitSet[] failed = new BitSet[steps.size()];

        /// For each step that may be anywhere, the event from which on all have failed.
        private final int[] hopeless = new int[steps.size()];

        Search(GroupRows events) {
            this.events = events;
            Arrays.setAll(failed, _ -> new BitSet());
            Arrays.fill(hopeless, events.size());
        }

        boolean matches(int index, int from) {
            if (index > best.length) {
                best = Arrays.copyOf(chain, index);
            }
            if (index == steps.size()) {
                return true;
            }
            Step step = steps.get(index);
            boolean free = !step.adjacent && step.least == 0 && step.most == Long.MAX_VALUE;
            for (int row = from; row < hopeless[index] && (row == from || !step.adjacent); row++) {
                long span =
                        index == 0 ? step.least : events.whole(0, row) - events.whole(0, from - 1);
                if (span > step.most) {
                    break;
                }
                if (span >= step.least
                        && (events.whole(1, row) & step.conditions) != 0
                        && !failed[index].get(row)) {
                    chain[index] = row;
                    if (matches(index + 1, row + 1)) {
                        return true;
                    }
                    failed[index].set(row);
                }
            }
            hopeless[index] = free ? Math.min(hopeless[index], from) : hopeless[index];
            return false;
        }
    }
}
