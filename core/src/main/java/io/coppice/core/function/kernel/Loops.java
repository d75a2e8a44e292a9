package io.coppice.core.function.kernel;

import static java.util.Objects.requireNonNull;

import io.coppice.core.text.TextBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/// Loops over primitive arrays, of which every operation gets its own copy.
///
/// The JIT inlines an operation only into a loop that has seen no other. So [#of] defines the bytes
/// of [LoopTemplate] anew, as a hidden class, for each class of lambda, and a function written as
/// `(a, b) -> a + b` runs as if its loop were written out by hand. An operation must not call
/// another lambda in turn, since that inner call would be shared again.
public abstract class Loops {
    private static final int FEW_ROWS = 64;
    private static final ClassValue<Loops> COPIES =
            new ClassValue<>() {
                @Override
                protected Loops computeValue(Class<?> operation) {
                    try (InputStream template =
                            requireNonNull(Loops.class.getResourceAsStream("LoopTemplate.class"))) {
                        Class<?> copy =
                                MethodHandles.lookup()
                                        .defineHiddenClass(template.readAllBytes(), true)
                                        .lookupClass();
                        return (Loops) copy.getDeclaredConstructor().newInstance();
                    } catch (IOException | ReflectiveOperationException failure) {
                        throw new IllegalStateException("cannot copy the loop template", failure);
                    }
                }
            };

    /// Prints one row.
    public interface RowPrinter {
        void print(int row, TextBuffer out);
    }

    Loops() {}

    static Loops of(Object operation, int rows) {
        return rows < FEW_ROWS ? new LoopTemplate() : COPIES.get(operation.getClass());
    }

    abstract void map(LongUnaryOperator operation, long[] values, long[] out, int rows);

    abstract void map(DoubleUnaryOperator operation, double[] values, double[] out, int rows);

    abstract void zip(
            LongBinaryOperator operation, long[] left, long[] right, long[] out, int rows);

    abstract void zip(LongBinaryOperator operation, long[] left, long right, long[] out, int rows);

    abstract void zip(
            DoubleBinaryOperator operation, double[] left, double[] right, double[] out, int rows);

    abstract void zip(
            DoubleBinaryOperator operation, double[] left, double right, double[] out, int rows);

    abstract void fill(IntToLongFunction operation, long[] out, int rows);

    abstract void fill(IntToDoubleFunction operation, double[] out, int rows);

    abstract void pack(IntToLongFunction bit, long[] bits, int rows);

    abstract void test(IntPredicate test, long[] bits, int rows);

    abstract void print(RowPrinter printer, TextBuffer out, int[] offsets, int rows);
}
