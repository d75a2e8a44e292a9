package io.coppice.core.expression;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.simd.SimdKernels;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Mixture;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Runs one call's kernel on as few values as it can, for one thread.
final class Invoker {
    private static final int FEWEST_ROWS_FOR_RANGE = 64;
    // From these costs on, a look-up is cheaper than a kernel: for dates, and for other values.
    private static final int CALENDAR_COST = 3;
    private static final int HIGH_COST = 20;

    private final Call call;
    private final Implementation implementation;
    private final boolean strict;
    private final boolean isCheapArithmetic;

    // The shared dictionary last seen, how many rows it has coded so far, and the results for its
    // entries.
    private @Nullable Vector dictionary;
    private long codedRows;
    private @Nullable Vector entryResults;

    /// Whether the kernel has failed on values that no row needed, and so is shown no more such.
    private boolean failedAhead;

    Invoker(Call call) {
        this.call = call;
        this.implementation = call.implementation();
        this.strict = implementation.form() == Implementation.Form.STRICT;
        this.isCheapArithmetic =
                strict
                        && implementation.cost() <= CALENDAR_COST
                        && implementation.deterministic()
                        && call.arguments().stream()
                                .allMatch(argument ->
                                        argument instanceof Literal
                                                || argument.type().isInteger()
                                                || argument.type().isFloat()
                                                || argument.type().isDateTime())
                        && call.type().lane() != Lane.BYTES
                        && !call.type().isComposite();
    }

    /// @param needed the only rows that a kernel that can throw may see, or `null` for all
    Vector invoke(Vector[] arguments, long @Nullable [] needed, int rows, Scratch scratch) {
        long[] present = null;
        if (strict) {
            for (Vector argument : arguments) {
                present = Bits.both(present, argument.validity(), rows, scratch);
            }
        }
        long[] shown =
                implementation.mayThrow() ? Bits.both(present, needed, rows, scratch) : present;
        int count = shown == null ? rows : Bits.count(shown, rows);
        if (count == 0) {
            return Vectors.defaults(call.type(), rows, scratch);
        }
        Vector ahead =
                shown != null && count < rows && implementation.mayThrow() && isCheapArithmetic
                        ? tried(() -> run(arguments, rows, scratch))
                        : null;
        if (ahead == null && shown != null && count < rows && implementation.mayThrow()) {
            int[] picked = scratch.ints(count);
            Bits.positions(shown, rows, picked);
            Vector[] dense = new Vector[arguments.length];
            for (int i = 0; i < dense.length; i++) {
                dense[i] = arguments[i].gather(picked, count, scratch);
            }
            Vector spread = Vectors.scatter(run(dense, count, scratch), picked, rows, scratch);
            return call.type().nullable() ? spread : spread.withValidity(null, scratch);
        }
        Vector result = ahead != null ? ahead : run(arguments, rows, scratch);
        if (count == rows || present == null) {
            return result;
        }
        return result.withValidity(Bits.both(present, result.validity(), rows, scratch), scratch);
    }

    /// Runs a shortcut that shows the kernel values which no row needs. If it fails there, the rows
    /// themselves decide.
    private @Nullable Vector tried(Supplier<@Nullable Vector> shortcut) {
        try {
            return failedAhead ? null : shortcut.get();
        } catch (CoppiceException _) {
            failedAhead = true;
            return null;
        }
    }

    private Vector run(Vector[] arguments, int rows, Scratch scratch) {
        int varying = -1;
        int varyingCount = 0;
        for (int i = 0; i < arguments.length; i++) {
            if (!(arguments[i] instanceof ConstantVector)) {
                varying = i;
                varyingCount++;
            }
        }
        if (implementation.deterministic() && varyingCount == 0) {
            Vector one = implementation.kernel().apply(resized(arguments, 1), 1, scratch);
            return Vectors.repeat(one.flat(scratch), rows, scratch);
        }
        if (implementation.deterministic()
                && varyingCount == 1
                && arguments[varying] instanceof DictionaryVector coded
                && (strict || coded.validity() == null)
                && (!implementation.mayThrow()
                        || (isString(varying) && !call.type().isComposite()))) {
            int which = varying;
            Vector result =
                    implementation.mayThrow()
                            ? tried(() -> throughDictionary(arguments, which, coded, scratch))
                            : throughDictionary(arguments, varying, coded, scratch);
            if (result != null) {
                return result;
            }
        }
        if (implementation.deterministic()
                && varyingCount == 1
                && strict
                && !implementation.mayThrow()
                && arguments[varying] instanceof LongVector longs) {
            Vector result = throughRange(arguments, varying, longs, scratch);
            if (result != null) {
                return result;
            }
        }
        if (implementation.deterministic()
                && varyingCount > 1
                && strict
                && !implementation.mayThrow()) {
            Vector result = throughSharedCodes(arguments, rows, scratch);
            if (result != null) {
                return result;
            }
        }
        Mixture mixture = varyingCount == 1 ? Mixture.of(arguments[varying]) : null;
        if (mixture != null
                && implementation.deterministic()
                && !implementation.mayThrow()
                && implementation.cost() >= CALENDAR_COST) {
            return mixture.merged(
                    call.type(),
                    runOn(arguments, varying, mixture.coded(), scratch),
                    runOn(arguments, varying, mixture.own(), scratch),
                    scratch);
        }
        Vector[] flat = new Vector[arguments.length];
        for (int i = 0; i < flat.length; i++) {
            flat[i] =
                    arguments[i] instanceof ConstantVector
                            ? arguments[i]
                            : arguments[i].flat(scratch);
        }
        return implementation.kernel().apply(flat, rows, scratch);
    }

    /// Whether an argument is a string. An entry that is a number may ask for any amount of work.
    private boolean isString(int argument) {
        return call.arguments().get(argument).type().lane() == Lane.BYTES;
    }

    private Vector runOn(Vector[] arguments, int varying, Vector values, Scratch scratch) {
        Vector[] some = resized(arguments, values.size());
        some[varying] = values;
        return run(some, values.size(), scratch);
    }

    /// The result by way of the largest dictionary's entries, if all arguments are coded and its
    /// code tells the others', as where they are made from one column.
    private @Nullable Vector throughSharedCodes(Vector[] arguments, int rows, Scratch scratch) {
        DictionaryVector leading = null;
        long[] present = null;
        for (Vector argument : arguments) {
            if (argument instanceof DictionaryVector coded
                    && coded.dictionary().size() * 2L <= rows) {
                leading =
                        leading == null || coded.dictionary().size() > leading.dictionary().size()
                                ? coded
                                : leading;
                present = Bits.both(present, coded.validity(), rows, scratch);
            } else if (!(argument instanceof ConstantVector)) {
                return null;
            }
        }
        int entries = requireNonNull(leading).dictionary().size();
        Vector[] each = resized(arguments, entries);
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof DictionaryVector coded) {
                int[] told = toldCodes(leading, coded.codes(), present, scratch);
                if (told == null) {
                    return null;
                }
                each[i] = coded.dictionary().gather(told, entries, scratch);
            }
        }
        return DictionaryVector.of(
                implementation.kernel().apply(each, entries, scratch),
                false,
                leading.codes(),
                rows,
                null,
                scratch);
    }

    /// For each of a vector's entries, the one other code that the present rows have with it, or
    /// `null` if they have several.
    private static int @Nullable [] toldCodes(
            DictionaryVector leading, int[] others, long @Nullable [] present, Scratch scratch) {
        int entries = leading.dictionary().size();
        int[] codes = leading.codes();
        int[] told = scratch.ints(entries);
        Arrays.fill(told, 0, entries, -1);
        for (int row = 0; row < leading.size(); row++) {
            if (told[codes[row]] != others[row] && (present == null || Bits.get(present, row))) {
                if (told[codes[row]] >= 0) {
                    return null;
                }
                told[codes[row]] = others[row];
            }
        }
        for (int entry = 0; entry < entries; entry++) {
            told[entry] = Math.max(told[entry], 0);
        }
        return told;
    }

    /// The result by way of every value from the least to the greatest, if those are few, as a
    /// batch's dates are.
    private @Nullable Vector throughRange(
            Vector[] arguments, int varying, LongVector longs, Scratch scratch) {
        int rows = longs.size();
        if (rows < FEWEST_ROWS_FOR_RANGE
                || implementation.cost()
                        < (call.arguments().get(varying).type().isDate()
                                ? CALENDAR_COST
                                : HIGH_COST)) {
            return null;
        }
        long[] values = longs.values();
        if (Long.compareUnsigned(values[rows - 1] - values[0] + rows, 2L * rows) > 0) {
            return null;
        }
        long least = SimdKernels.current().min(values, rows);
        long span = SimdKernels.current().max(values, rows) - least;
        if (span < 0 || span >= rows / 2) {
            return null;
        }
        int count = (int) span + 1;
        long[] entries = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            entries[i] = least + i;
        }
        int[] codes = scratch.ints(rows);
        for (int row = 0; row < rows; row++) {
            codes[row] = (int) (values[row] - least);
        }
        Vector[] each = resized(arguments, count);
        each[varying] = new LongVector(entries, count);
        Vector results = implementation.kernel().apply(each, count, scratch);
        return results instanceof BytesVector
                ? DictionaryVector.of(results, false, codes, rows, null, scratch)
                : results.gather(codes, rows, scratch);
    }

    /// The result by way of the dictionary's entries, unless there are too many of them to pay.
    @SuppressWarnings("ReferenceEquality") // A shared dictionary is known by its identity.
    private @Nullable Vector throughDictionary(
            Vector[] arguments, int varying, DictionaryVector coded, Scratch scratch) {
        int rows = coded.size();
        int entries = coded.dictionary().size();
        if (!coded.shared() || !othersAreLiterals(varying)) {
            return entries * 2L > rows
                    ? null
                    : DictionaryVector.of(
                            onEntries(arguments, varying, coded, scratch),
                            false,
                            coded.codes(),
                            rows,
                            null,
                            scratch);
        }
        if (dictionary != coded.dictionary()) {
            dictionary = coded.dictionary();
            codedRows = 0;
            entryResults = null;
        }
        codedRows += rows;
        if (entryResults == null && codedRows >= entries) {
            Vector results = onEntries(arguments, varying, coded, Scratch.HEAP);
            entryResults =
                    results instanceof DictionaryVector ? results.flat(Scratch.HEAP) : results;
        }
        return entryResults == null
                ? null
                : DictionaryVector.of(entryResults, true, coded.codes(), rows, null, scratch);
    }

    private boolean othersAreLiterals(int varying) {
        for (int i = 0; i < call.arguments().size(); i++) {
            if (i != varying && !(call.arguments().get(i) instanceof Literal)) {
                return false;
            }
        }
        return true;
    }

    private Vector onEntries(
            Vector[] arguments, int varying, DictionaryVector coded, Scratch scratch) {
        Vector[] entries = resized(arguments, coded.dictionary().size());
        entries[varying] = coded.dictionary();
        return implementation.kernel().apply(entries, coded.dictionary().size(), scratch);
    }

    private static Vector[] resized(Vector[] arguments, int rows) {
        Vector[] resized = arguments.clone();
        for (int i = 0; i < resized.length; i++) {
            if (resized[i] instanceof ConstantVector constant) {
                resized[i] = new ConstantVector(constant.value(), rows);
            }
        }
        return resized;
    }
}
