package io.coppice.core.function.string;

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
        return bind(
                call,
                upper,
                true,
                text -> {
                    int[] mapped =
                            text.codePoints()
                                    .map(upper ? Character::toUpperCase : Character::toLowerCase)
                                    .toArray();
                    return new String(mapped, 0, mapped.length);
                });
    }

    /// @param rare maps the texts with a character that the table lacks
    private static Expression bind(
            CallSite call, boolean upper, boolean allLetters, UnaryOperator<String> rare) {
        return call.returns(DataType.STRING)
                .costs(10)
                .computes((arguments, rows, scratch) -> {
                    BytesVector mapped = ascii(arguments[0].asBytes(scratch), upper, scratch);
                    byte[] bytes = mapped.bytes();
                    int[] offsets = mapped.offsets();
                    if (!allLetters || Utf8.isAscii(bytes, 0, offsets[rows])) {
                        return mapped;
                    }
                    return RowKernels.text(
                            rows,
                            offsets[rows],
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
                    return Prefixes.bounds(
                            prefix,
                            Prefixes.above(prefix),
                            allLetters ? length : range.minLength(),
                            allLetters ? 3L * range.maxLength() : range.maxLength());
                });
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
