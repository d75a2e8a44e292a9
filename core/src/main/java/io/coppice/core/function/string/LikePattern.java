package io.coppice.core.function.string;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A LIKE pattern: `%` is any text, `_` any character, and a backslash takes the meaning off
/// either.
final class LikePattern {
    private static final int ANY_TEXT = -1;
    private static final int ANY_CHARACTER = -2;

    private static final int SAMPLED_ROWS = 32;

    /// As it is written.
    private final byte[] pattern;

    /// The literal text before, between and after the wildcards.
    private final byte[][] runs;

    private final boolean onlyAnyText;
    private final int minLength;
    private final boolean endsOpen;

    private LikePattern(byte[] pattern) {
        this.pattern = pattern;
        List<byte[]> found = new ArrayList<>();
        TextBuffer run = new TextBuffer();
        boolean anyCharacter = false;
        int least = 0;
        int item = 0;
        for (int at = 0; at < pattern.length; at += itemLength(pattern, at, pattern.length)) {
            item = item(pattern, at, pattern.length);
            anyCharacter |= item == ANY_CHARACTER;
            least += item == ANY_TEXT ? 0 : 1;
            if (item < 0) {
                found.add(run.toByteArray());
                run.clear();
            } else {
                run.append((byte) item);
            }
        }
        found.add(run.toByteArray());
        runs = found.toArray(byte[][]::new);
        onlyAnyText = !anyCharacter;
        minLength = least;
        endsOpen = item == ANY_TEXT;
    }

    static LikePattern parse(byte[] pattern) {
        return new LikePattern(pattern);
    }

    private static boolean isSpecial(byte value) {
        return value == '%' || value == '_' || value == '\\';
    }

    private static int itemLength(byte[] pattern, int at, int end) {
        return pattern[at] == '\\' && at + 1 < end && isSpecial(pattern[at + 1]) ? 2 : 1;
    }

    /// A byte or a wildcard.
    private static int item(byte[] pattern, int at, int end) {
        return pattern[at] == '%'
                ? ANY_TEXT
                : pattern[at] == '_'
                        ? ANY_CHARACTER
                        : pattern[at + itemLength(pattern, at, end) - 1] & 0xFF;
    }

    /// The pattern for a literal text with anything on the open sides.
    static LikePattern around(boolean openBefore, byte[] text, boolean openAfter) {
        List<byte[]> runs = new ArrayList<>(List.of(text));
        if (openBefore) {
            runs.addFirst(new byte[0]);
        }
        if (openAfter) {
            runs.add(new byte[0]);
        }
        return ofRuns(runs);
    }

    /// The pattern for literal texts with anything between them.
    static LikePattern ofRuns(List<byte[]> runs) {
        TextBuffer pattern = new TextBuffer();
        for (byte[] run : runs) {
            for (byte value : run) {
                (isSpecial(value) ? pattern.append('\\') : pattern).append(value);
            }
            pattern.append('%');
        }
        return new LikePattern(Arrays.copyOf(pattern.bytes(), pattern.size() - 1));
    }

    /// For a pattern that differs from row to row.
    static boolean matches(Texts texts, Texts patterns, int row) {
        byte[] pattern = patterns.bytes();
        int end = patterns.end(row);
        boolean byCharacters = false;
        for (int at = patterns.start(row); at < end; at += itemLength(pattern, at, end)) {
            byCharacters |= pattern[at] == '_';
        }
        return matchesItems(
                texts.bytes(),
                texts.start(row),
                texts.end(row),
                pattern,
                patterns.start(row),
                end,
                byCharacters);
    }

    boolean matches(byte[] text, int from, int to) {
        if (to - from < minLength) {
            return false;
        }
        if (!onlyAnyText || runs.length == 1) {
            return matchesItems(text, from, to, pattern, 0, pattern.length, true);
        }
        byte[] first = runs[0];
        byte[] last = runs[runs.length - 1];
        int end = to - last.length;
        if (!Arrays.equals(text, from, from + first.length, first, 0, first.length)
                || !Arrays.equals(text, end, to, last, 0, last.length)) {
            return false;
        }
        int at = from + first.length;
        for (int i = 1; i < runs.length - 1; i++) {
            at = SubstringSearch.find(text, at, end, runs[i]);
            if (at < 0) {
                return false;
            }
            at += runs[i].length;
        }
        return true;
    }

    /// On a mismatch only the latest `%` takes more, so the work is at most text times pattern.
    ///
    /// @param byCharacters whether `%` takes whole characters, as it must beside a `_`
    private static boolean matchesItems(
            byte[] text,
            int from,
            int to,
            byte[] pattern,
            int start,
            int end,
            boolean byCharacters) {
        int next = start;
        int at = from;
        int retryNext = -1;
        int retryAt = 0;
        while (at < to) {
            int item = next < end ? item(pattern, next, end) : Integer.MAX_VALUE;
            if (item == ANY_TEXT) {
                retryNext = ++next;
                retryAt = at;
                if (next == end) {
                    return true;
                }
            } else if (item == ANY_CHARACTER || item == (text[at] & 0xFF)) {
                next += itemLength(pattern, next, end);
                at = item == ANY_CHARACTER ? Utf8.next(text, at, to) : at + 1;
            } else if (retryNext >= 0) {
                int wanted = item(pattern, retryNext, end);
                do {
                    retryAt = byCharacters ? Utf8.next(text, retryAt, to) : retryAt + 1;
                } while (retryAt < to && wanted >= 0 && wanted != (text[retryAt] & 0xFF));
                at = retryAt;
                next = retryNext;
            } else {
                return false;
            }
        }
        while (next < end && pattern[next] == '%') {
            next++;
        }
        return next == end;
    }

    Expression bind(CallSite call) {
        return call.returns(DataType.TRUTH)
                .computes(this::apply)
                .costs(runs[0].length > 0 ? 5 : 15)
                .bounds(arguments -> Truths.of(mayMatch(arguments[0]), !mustMatch(arguments[0])));
    }

    BitVector apply(Vector[] arguments, int rows, Scratch scratch) {
        BytesVector strings = arguments[0].asBytes(scratch);
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        boolean open = runs[0].length == 0 && runs[runs.length - 1].length == 0;
        if (open && onlyAnyText && runs.length == 3 && runs[1].length > 0) {
            return SubstringSearch.rowsHolding(strings, runs[1], (_, _) -> true, scratch);
        }
        long[] candidates = candidates(strings, scratch);
        return RowKernels.truths(
                rows,
                scratch,
                row ->
                        (candidates == null || Bits.get(candidates, row))
                                && matches(bytes, offsets[row], offsets[row + 1]));
    }

    /// The rows that hold the rarest of the inner runs, as a sample of the rows tells. `null` if no
    /// run is rare enough to be worth a search.
    long @Nullable [] candidates(BytesVector strings, Scratch scratch) {
        int[] offsets = strings.offsets();
        int sampled = Math.min(SAMPLED_ROWS, strings.size());
        byte[] rarest = null;
        int fewest = sampled / 2;
        for (int i = 1; i < Math.min(runs.length - 1, SAMPLED_ROWS); i++) {
            int holding = 0;
            for (int sample = 0; sample < sampled && holding <= fewest; sample++) {
                int row = sample * (strings.size() / sampled);
                holding +=
                        SubstringSearch.find(
                                                strings.bytes(),
                                                offsets[row],
                                                offsets[row + 1],
                                                runs[i])
                                        < 0
                                ? 0
                                : 1;
            }
            if (holding < fewest
                    || (holding == fewest
                            && runs[i].length > (rarest == null ? 0 : rarest.length))) {
                rarest = runs[i];
                fewest = holding;
            }
        }
        return rarest == null
                ? null
                : SubstringSearch.rowsHolding(strings, rarest, (_, _) -> true, scratch).bits();
    }

    boolean mayMatch(Bounds zone) {
        Range.Bytes range = Rules.text(zone);
        if (range.maxLength() < minLength || !Prefixes.someMayStartWith(range, runs[0])) {
            return false;
        }
        Probe probe = zone.probe();
        for (int i = 0; probe != null && i < runs.length; i++) {
            if (runs[i].length > 0 && !probe.mayContain(runs[i], i == 0, i == runs.length - 1)) {
                return false;
            }
        }
        return true;
    }

    /// A pattern that ends in `%` and matches the common prefix matches whatever follows it.
    boolean mustMatch(Bounds zone) {
        if (!endsOpen) {
            return false;
        }
        byte[] common = Prefixes.common(Rules.text(zone));
        return matches(common, 0, common.length);
    }
}
