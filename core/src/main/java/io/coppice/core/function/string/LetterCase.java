package io.coppice.core.function.string;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/// Puts letters in lower or in upper case.
public final class LetterCase {
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = ONES << 7;

    private LetterCase() {}

    static Expression bind(CallSite call, boolean upper, boolean allLetters) {
        return bind(call, upper, allLetters, text -> map(text, upper));
    }

    /// Changes each character by itself into one other, so `ß` has no upper case.
    public static Expression bindSimple(CallSite call, boolean upper) {
        return bind(call, upper, true, text -> mapEach(text, upper));
    }

    /// All that the functions for lower case make of some strings. An index that holds these too
    /// can offer [Probe#lowered()].
    public static List<BytesVector> lowerCases(BytesVector strings, Scratch scratch) {
        BytesVector ascii = ascii(strings, false, scratch);
        return Utf8.isAscii(ascii.bytes(), 0, ascii.offsets()[ascii.size()])
                ? List.of(ascii)
                : List.of(
                        ascii,
                        beyondAscii(ascii, false, text -> map(text, false), scratch),
                        beyondAscii(ascii, false, text -> mapEach(text, false), scratch));
    }

    /// @param rare maps the texts with a character that the table lacks
    private static Expression bind(
            CallSite call, boolean upper, boolean allLetters, UnaryOperator<String> rare) {
        return call.returns(DataType.STRING)
                .costs(10)
                .computes((arguments, rows, scratch) -> {
                    BytesVector mapped = ascii(arguments[0].asBytes(scratch), upper, scratch);
                    return !allLetters || Utf8.isAscii(mapped.bytes(), 0, mapped.offsets()[rows])
                            ? mapped
                            : beyondAscii(mapped, upper, rare, scratch);
                })
                .bounds(arguments -> {
                    Range.Bytes range = Rules.text(arguments[0]);
                    byte[] common = Prefixes.common(range);
                    int length = 0;
                    while (length < common.length && (!allLetters || common[length] >= 0)) {
                        length++;
                    }
                    byte[] prefix =
                            ascii(
                                            BytesVector.of(Arrays.copyOf(common, length)),
                                            upper,
                                            Scratch.HEAP)
                                    .get(0);
                    Bounds known =
                            Prefixes.bounds(
                                    prefix,
                                    Prefixes.above(prefix),
                                    allLetters ? length : range.minLength(),
                                    allLetters ? 3L * range.maxLength() : range.maxLength());
                    Probe given = arguments[0].probe();
                    Probe lowered = given == null || (upper && allLetters) ? null : given.lowered();
                    return lowered == null
                            ? known
                            : new Bounds(
                                    known.mayBeNull(),
                                    known.range(),
                                    known.values(),
                                    upper ? new Raised(lowered) : lowered);
                });
    }

    /// What `upper(s)` holds, `lower(s)` holds in lower case.
    private record Raised(Probe lower) implements Probe {
        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            return lower.mayContain(
                    ascii(BytesVector.of(text), false, Scratch.HEAP).get(0),
                    startsToken,
                    endsToken);
        }
    }

    /// Changes the other letters of strings whose ASCII letters are done.
    private static BytesVector beyondAscii(
            BytesVector mapped, boolean upper, UnaryOperator<String> rare, Scratch scratch) {
        byte[] bytes = mapped.bytes();
        int[] offsets = mapped.offsets();
        return RowKernels.text(
                mapped.size(),
                offsets[mapped.size()],
                scratch,
                (row, out) -> {
                    int start = out.size();
                    out.append(bytes, offsets[row], offsets[row + 1]);
                    if (!Utf8.isAscii(bytes, offsets[row], offsets[row + 1])
                            && !mapInPlace(out.bytes(), start, out.size(), upper)) {
                        out.resize(start);
                        out.append(rare.apply(mapped.string(row)));
                    }
                });
    }

    private static String mapEach(String text, boolean upper) {
        int[] mapped =
                text.codePoints()
                        .map(upper ? Character::toUpperCase : Character::toLowerCase)
                        .toArray();
        return new String(mapped, 0, mapped.length);
    }

    /// Changes only ASCII letters, eight bytes at a time.
    static BytesVector ascii(BytesVector strings, boolean upper, Scratch scratch) {
        int length = strings.offsets()[strings.size()];
        byte[] text = strings.bytes();
        byte[] out = scratch.bytes(length + Long.BYTES);
        long toFirst = (0x80 - (upper ? 'a' : 'A')) * ONES;
        int whole = length & -Long.BYTES;
        for (int at = 0; at < whole; at += Long.BYTES) {
            Words.putLong(out, at, flipped(Words.getLong(text, at), toFirst));
        }
        Words.putLong(out, whole, flipped(Words.getPartial(text, whole, length - whole), toFirst));
        return new BytesVector(out, strings.offsets(), strings.size());
    }

    /// A byte's sum with `toFirst` has its high bit set from the first letter on.
    private static long flipped(long word, long toFirst) {
        long low = word & ~HIGH_BITS;
        return word ^ ((low + toFirst) & ~(low + toFirst - 26 * ONES) & ~word & HIGH_BITS) >>> 2;
    }

    private static String map(String text, boolean upper) {
        return upper ? text.toUpperCase(Locale.ROOT) : text.toLowerCase(Locale.ROOT);
    }

    /// Answers false at a character that is invalid, or whose other case is not in the table.
    private static boolean mapInPlace(byte[] text, int from, int to, boolean upper) {
        for (int at = from; at < to; ) {
            int lead = text[at];
            if (lead >= 0) {
                at++;
                continue;
            }
            int length = lead >= (byte) 0xE0 ? 3 : 2;
            int last = at + length - 1;
            if (lead < (byte) 0xC2
                    || lead >= (byte) 0xF0
                    || last >= to
                    || text[at + 1] >= (byte) 0xC0
                    || text[last] >= (byte) 0xC0) {
                return false;
            }
            int leading = length == 2 ? lead & 0x1F : (lead & 0x0F) << 6 | (text[at + 1] & 0x3F);
            int mapped = Simple.of((char) (leading << 6 | (text[last] & 0x3F)), upper);
            if (mapped < (length == 2 ? 0x80 : 0x800)) {
                return false;
            }
            text[at + 1] = (byte) (0x80 | (mapped >> 6 & 0x3F));
            text[at] = (byte) (length == 2 ? 0xC0 | mapped >> 6 : 0xE0 | mapped >> 12);
            text[last] = (byte) (0x80 | (mapped & 0x3F));
            at += length;
        }
        return true;
    }

    /// Remembers the other cases of the characters that have been met. Threads that race write the
    /// same.
    private static final class Simple {
        private static final char UNKNOWN = 0;
        private static final char NONE = 1;
        private static final char[] LOWER = new char[Character.MAX_VALUE + 1];
        private static final char[] UPPER = new char[Character.MAX_VALUE + 1];

        private Simple() {}

        /// The other case, if it is one character of the same size whatever stands around it.
        static char of(char code, boolean upper) {
            char[] table = upper ? UPPER : LOWER;
            char known = table[code];
            if (known == UNKNOWN) {
                String other = map(String.valueOf(code), upper);
                known =
                        other.length() == 1
                                        && code != 'Σ'
                                        && !Character.isSurrogate(code)
                                        && (other.charAt(0) < 0x800) == (code < 0x800)
                                ? other.charAt(0)
                                : NONE;
                table[code] = known;
            }
            return known;
        }
    }
}
