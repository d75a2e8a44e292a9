package io.coppice.core.function.declaration;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.function.kernel.Loops;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Completes a call whose result is made a row at a time, most often without a bounds rule. The
/// outer lambda runs once for a batch, and the inner one in a loop of its own.
///
/// ```java
/// call.byRow().integers(UINT64, in -> row -> in.text(0).length(row))
/// ```
///
/// Unless the call is [#failing], the inner lambda also sees the arbitrary values under NULLs.
public final class ByRow {
    private static final int COST = 30;

    /// Appends one row's value.
    public interface RowBuilder {
        void append(int row, VectorBuilder out);
    }

    /// Appends what becomes of one string.
    public interface TextChange {
        void apply(byte[] text, int from, int to, TextBuffer out);
    }

    private final CallSite call;
    private boolean mayThrow;
    private @Nullable ZoneId zoneOfTimes;

    ByRow(CallSite call) {
        this.call = call;
    }

    /// Declares that a row may raise an error.
    public ByRow failing() {
        return failing(true);
    }

    public ByRow failing(boolean possible) {
        mayThrow = possible;
        return this;
    }

    /// Declares that the call reads ISO times from its first argument in their order.
    public ByRow readingTimes(@Nullable ZoneId zone) {
        zoneOfTimes = zone;
        return this;
    }

    public Expression vector(DataType type, Function<Inputs, Vector> kernel) {
        List<DataType> types = IntStream.range(0, call.count()).mapToObj(call::type).toList();
        CallSite.Result result =
                call.returns(type)
                        .costs(COST)
                        .mayThrow(mayThrow)
                        .computes((arguments, rows, scratch) ->
                                kernel.apply(new Inputs(arguments, types, rows, scratch)));
        return zoneOfTimes == null ? result.unbounded() : result.readingTime(zoneOfTimes);
    }

    public Expression text(Function<Inputs, Loops.RowPrinter> printer) {
        return text(DataType.STRING, printer);
    }

    public Expression text(DataType type, Function<Inputs, Loops.RowPrinter> printer) {
        return vector(
                type,
                in -> RowKernels.text(in.rows(), 24L * in.rows(), in.scratch(), printer.apply(in)));
    }

    /// For a function of its first argument alone.
    public Expression changing(TextChange change) {
        return text(in ->
                (row, out) -> change.apply(in.bytes(0), in.start(0, row), in.end(0, row), out));
    }

    public Expression integers(DataType type, Function<Inputs, IntToLongFunction> value) {
        return vector(type, in -> RowKernels.longs(in.rows(), in.scratch(), value.apply(in)));
    }

    public Expression floats(DataType type, Function<Inputs, IntToDoubleFunction> value) {
        return vector(
                type,
                in -> {
                    DoubleVector values =
                            RowKernels.doubles(in.rows(), in.scratch(), value.apply(in));
                    for (int row = 0; type.kind() == Kind.FLOAT32 && row < in.rows(); row++) {
                        values.values()[row] = (float) values.values()[row];
                    }
                    return values;
                });
    }

    public Expression truths(Function<Inputs, IntPredicate> test) {
        return vector(
                DataType.TRUTH, in -> RowKernels.truths(in.rows(), in.scratch(), test.apply(in)));
    }

    public Expression built(DataType type, Function<Inputs, RowBuilder> builder) {
        return vector(
                type,
                in -> {
                    RowBuilder each = builder.apply(in);
                    VectorBuilder out = new VectorBuilder(type, in.rows(), in.scratch());
                    for (int row = 0; row < in.rows(); row++) {
                        each.append(row, out);
                    }
                    return out.build();
                });
    }

    /// The builder appends the elements of a row's array.
    public Expression arrays(DataType element, Function<Inputs, RowBuilder> builder) {
        return built(
                DataType.array(element),
                in -> {
                    RowBuilder each = builder.apply(in);
                    return (row, out) -> {
                        each.append(row, out.child(0));
                        out.endRow();
                    };
                });
    }
}
