package io.coppice.postgres.function.number;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericBytes;
import io.coppice.postgres.type.NumericType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Bounds rules for numbers that are held as [NumericBytes].
final class NumericBounds {
    private NumericBounds() {}

    /// As [Rules#monotonic]. Statistics may cut an end, so it applies only where each is a whole,
    /// finite number.
    static BoundsRule monotonic(CallSite call, Kernel kernel, DataType result) {
        BoundsRule corners = Rules.monotonic(kernel, result);
        List<DataType> types = call.arguments().stream().map(Expression::type).toList();
        return arguments -> {
            Bounds[] whole = arguments.clone();
            for (int i = 0; i < whole.length; i++) {
                if (types.get(i).base() instanceof NumericType) {
                    byte[] min = value(Rules.text(whole[i]).min());
                    byte[] max = value(Rules.text(whole[i]).max());
                    if (min == null || max == null) {
                        return Rules.ANY_VALUE;
                    }
                    whole[i] = Bounds.of(new Range.Bytes(min, max, 0, Integer.MAX_VALUE), false);
                }
            }
            Bounds hull = corners.apply(whole);
            return hull.range() instanceof Range.Bytes(byte[] min, byte[] max, _, _, _)
                            && max != null
                    ? Bounds.of(
                            new Range.Bytes(
                                    key(min), withScale(key(max), 0xFF), 0, Integer.MAX_VALUE),
                            false)
                    : hull;
        };
    }

    /// The finite number that an end starts with, at a scale that holds all its digits.
    private static byte @Nullable [] value(byte @Nullable [] end) {
        if (end == null || NumericBytes.keyLength(end) < 0) {
            return null;
        }
        Numeric number = NumericBytes.ofKey(key(end));
        return number.isFinite() ? NumericBytes.of(number) : null;
    }

    private static byte[] key(byte[] end) {
        int length = NumericBytes.keyLength(end);
        return length < 0 ? end : Arrays.copyOf(end, length);
    }

    private static byte[] withScale(byte[] key, int filler) {
        byte[] value = Arrays.copyOf(key, key.length + NumericBytes.SCALE_BYTES);
        Arrays.fill(value, key.length, value.length, (byte) filler);
        return value;
    }

    /// No key starts another, so the keys of a range's values lie between those of its ends.
    static Bounds ofKeys(Bounds[] arguments) {
        Range.Bytes range = Rules.text(arguments[0]);
        return Bounds.of(
                new Range.Bytes(
                        key(range.min()),
                        range.max() == null ? null : key(range.max()),
                        0,
                        Integer.MAX_VALUE),
                false);
    }
}
