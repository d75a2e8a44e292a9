package io.coppice.core.function.string;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.regex.Regex;
import io.coppice.core.regex.RegexMatcher;
import io.coppice.core.regex.Skeleton;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import org.jspecify.annotations.Nullable;

/// Runs a call's regular expression, its second argument, over vectors. One search of all their
/// bytes for the pattern's plain text first rules out most rows.
public final class RegexSearch {
    /// A shorter text in any case rules out too little to pay for lowering the letters.
    private static final int SHORTEST_LOWERED = 3;

    private final CallSite call;
    private final Regex regex;
    private final LikePattern needed;
    private final @Nullable LikePattern neededLowered;

    RegexSearch(CallSite call, int wantedGroups) {
        this(call, compiled(call, wantedGroups));
    }

    private static Regex compiled(CallSite call, int wantedGroups) {
        try {
            return Regex.compile(call.constantText(1), wantedGroups);
        } catch (CoppiceException invalid) {
            throw new CoppiceException(
                    invalid.code(),
                    "Function " + call.name() + ": " + invalid.getMessage(),
                    invalid);
        }
    }

    public RegexSearch(CallSite call, Regex regex) {
        this.call = call;
        this.regex = regex;
        Skeleton plain = regex.skeleton();
        Skeleton lowered = regex.loweredSkeleton();
        needed = LikePattern.ofRuns(plain.runs());
        neededLowered =
                lowered.longestRun() >= SHORTEST_LOWERED && plain.longestRun() < SHORTEST_LOWERED
                        ? LikePattern.ofRuns(lowered.runs())
                        : null;
    }

    Regex regex() {
        return regex;
    }

    /// Binds the call as the test whether there is a match.
    public Expression test() {
        return regex.skeleton().isExact()
                ? needed.bind(call)
                : call.returns(DataType.TRUTH)
                        .costs(60)
                        .computes((arguments, _, scratch) ->
                                matchingRows(arguments[0].asBytes(scratch), scratch))
                        .bounds(arguments -> Truths.of(mayMatch(arguments[0]), true));
    }

    /// Whether some string of a zone may match.
    public boolean mayMatch(Bounds strings) {
        Probe probe = strings.probe();
        return needed.mayMatch(strings) && (probe == null || regex.requiredText().mayBeIn(probe));
    }

    private long @Nullable [] candidates(BytesVector strings, Scratch scratch) {
        return neededLowered == null
                ? needed.candidates(strings, scratch)
                : neededLowered.candidates(LetterCase.ascii(strings, false, scratch), scratch);
    }

    private BitVector matchingRows(BytesVector strings, Scratch scratch) {
        long[] candidates = candidates(strings, scratch);
        int rows = strings.size();
        int[] tried = Vectors.sequence(0, rows, scratch);
        int count = candidates == null ? rows : Bits.positions(candidates, rows, tried);
        long[] matching = scratch.clearBits(rows);
        try (RegexMatcher matcher = regex.matcher()) {
            matcher.findMatching(strings.bytes(), strings.offsets(), tried, count, matching);
        }
        return new BitVector(matching, rows);
    }

    interface ScanKernel {
        Vector apply(Scan scan, int rows, Scratch scratch);
    }

    /// A kernel whose result holds parts of the strings. In the first edition, these had U+FFFD for
    /// bytes that are not UTF-8.
    Kernel kernel(ScanKernel kernel) {
        boolean repairs = call.isFirstEdition();
        return (arguments, rows, scratch) -> {
            BytesVector given = arguments[0].asBytes(scratch);
            BytesVector strings =
                    repairs && !Utf8.isAscii(given.bytes(), 0, given.offsets()[rows])
                            ? RowKernels.text(
                                    rows,
                                    given.offsets()[rows],
                                    scratch,
                                    (row, out) -> out.append(given.string(row)))
                            : given;
            try (RegexMatcher matcher = regex.matcher()) {
                return kernel.apply(
                        new Scan(given, strings, candidates(strings, scratch), matcher),
                        rows,
                        scratch);
            }
        };
    }

    /// The matches in the rows of one vector. Places are indexes into [#bytes].
    static final class Scan {
        private final BytesVector given;
        private final byte[] bytes;
        private final int[] offsets;
        private final long @Nullable [] candidates;
        private final RegexMatcher matcher;

        private Scan(
                BytesVector given,
                BytesVector searched,
                long @Nullable [] candidates,
                RegexMatcher matcher) {
            this.given = given;
            this.bytes = searched.bytes();
            this.offsets = searched.offsets();
            this.candidates = candidates;
            this.matcher = matcher;
        }

        byte[] bytes() {
            return bytes;
        }

        int size() {
            return offsets[given.size()];
        }

        int rowStart(int row) {
            return offsets[row];
        }

        int rowEnd(int row) {
            return offsets[row + 1];
        }

        boolean findFirst(int row) {
            if (candidates != null && !Bits.get(candidates, row)) {
                return false;
            }
            matcher.reset(bytes, offsets[row], offsets[row + 1]);
            return matcher.find();
        }

        boolean findNext() {
            return matcher.find();
        }

        int start(int group) {
            return matcher.start(group);
        }

        int end(int group) {
            return matcher.end(group);
        }

        void appendGroup(int group, TextBuffer out) {
            out.append(bytes, Math.max(0, start(group)), Math.max(0, end(group)));
        }

        void appendGroup(int group, VectorBuilder out) {
            out.appendBytes(bytes, Math.max(0, start(group)), end(group) - start(group));
        }

        void appendUnmatched(int row, TextBuffer out) {
            out.append(given.bytes(), given.offsets()[row], given.offsets()[row + 1]);
        }
    }
}
