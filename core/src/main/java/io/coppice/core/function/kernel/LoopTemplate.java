package io.coppice.core.function.kernel;

import io.coppice.core.text.TextBuffer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/// The loops that [Loops] copies. A copy has no name, so this class may hold no lambda or nested
/// class.
final class LoopTemplate extends Loops {
    @Override
    void map(LongUnaryOperator operation, long[] values, long[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsLong(values[i]);
        }
    }

    @Override
    void map(DoubleUnaryOperator operation, double[] values, double[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsDouble(values[i]);
        }
    }

    @Override
    void zip(LongBinaryOperator operation, long[] left, long[] right, long[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsLong(left[i], right[i]);
        }
    }

    @Override
    void zip(LongBinaryOperator operation, long[] left, long right, long[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsLong(left[i], right);
        }
    }

    @Override
    void zip(
            DoubleBinaryOperator operation, double[] left, double[] right, double[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsDouble(left[i], right[i]);
        }
    }

    @Override
    void zip(DoubleBinaryOperator operation, double[] left, double right, double[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsDouble(left[i], right);
        }
    }

    @Override
    void fill(IntToLongFunction operation, long[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsLong(i);
        }
    }

    @Override
    void fill(IntToDoubleFunction operation, double[] out, int rows) {
        for (int i = 0; i < rows; i++) {
            out[i] = operation.applyAsDouble(i);
        }
    }

    @Override
    void pack(IntToLongFunction bit, long[] bits, int rows) {
        for (int base = 0; base < rows; base += 64) {
            long word = 0;
            for (int i = base, end = Math.min(rows, base + 64); i < end; i++) {
                word |= bit.applyAsLong(i) << i;
            }
            bits[base >>> 6] = word;
        }
    }

    @Override
    void test(IntPredicate test, long[] bits, int rows) {
        for (int base = 0; base < rows; base += 64) {
            long word = 0;
            for (int i = base, end = Math.min(rows, base + 64); i < end; i++) {
                word |= (test.test(i) ? 1L : 0L) << i;
            }
            bits[base >>> 6] = word;
        }
    }

    @Override
    void print(RowPrinter printer, TextBuffer out, int[] offsets, int rows) {
        offsets[0] = 0;
        for (int i = 0; i < rows; i++) {
            printer.print(i, out);
            offsets[i + 1] = out.size();
        }
    }
}
