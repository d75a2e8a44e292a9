package io.coppice.postgres.function.format;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.function.time.TimeSteps;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Unit;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/// The kernel and the bounds rule of `to_char` for timestamps and one picture.
final class PicturedTimes implements Kernel {
    private static final int MOST_LISTED = 64;

    private final TimePicture picture;
    private final @Nullable ZoneOffsets zone;
    private final StepChain toLocal;
    private final Unit finest;

    /// @param zone null for timestamps without one
    PicturedTimes(TimePicture picture, @Nullable ZoneOffsets zone) {
        this.picture = picture;
        this.zone = zone;
        toLocal = zone == null ? StepChain.NONE : TimeSteps.toLocal(zone);
        finest = picture.finest();
    }

    boolean mayThrow() {
        return picture.nodes().stream().anyMatch(node -> node.code() == TimeCode.TZ);
    }

    /// A picture of a date is printed once for each day of a batch.
    @Override
    public Vector apply(Vector[] arguments, int rows, Scratch scratch) {
        if (!finest.isAtMost(Unit.HOUR)) {
            long[] locals = toLocal.apply(arguments, rows, scratch).longs(scratch);
            long first = Times.day(Extremes.min(locals, rows));
            long days = Times.day(Extremes.max(locals, rows)) - first + 1;
            if (days <= rows / 2) {
                int[] places = scratch.ints(rows);
                for (int row = 0; row < rows; row++) {
                    places[row] = (int) (Times.day(locals[row]) - first);
                }
                return new DictionaryVector(
                        ofDays((int) days, day -> first + day, scratch), false, places, rows, null);
            }
        }
        long[] values = arguments[0].longs(scratch);
        TimeWriter writer = new TimeWriter(picture, zone);
        return RowKernels.text(
                rows,
                4L * rows * picture.nodes().size(),
                scratch,
                (row, out) -> {
                    if (Times.isFinite(values[row])) {
                        writer.write(values[row], out);
                    }
                });
    }

    private Vector ofDays(int count, LongUnaryOperator day, Scratch scratch) {
        TimeWriter writer = new TimeWriter(picture, null);
        return RowKernels.text(
                count,
                16L * count,
                scratch,
                (row, out) -> writer.write(day.applyAsLong(row) * Times.DAY, out));
    }

    /// Few days or months are listed. Otherwise the start of the picture may order as time does.
    Bounds bounds(Bounds[] arguments) {
        Range.Longs local = Rules.longs(toLocal.image(Rules.longs(arguments[0])));
        long first = Times.day(local.min());
        long last = Times.day(local.max());
        long firstMonth = Civil.monthNumber(first);
        long count =
                finest == Unit.MONTH ? Civil.monthNumber(last) - firstMonth + 1 : last - first + 1;
        if (!finest.isAtMost(Unit.HOUR) && count <= MOST_LISTED) {
            return Ranges.exactly(
                    DataType.STRING,
                    ofDays(
                            (int) count,
                            i ->
                                    finest == Unit.MONTH
                                            ? Civil.startOfMonthNumber(firstMonth + i)
                                            : first + i,
                            Scratch.HEAP));
        }
        if (Civil.year(first) < 1 || Civil.year(last) > 9999) {
            return Rules.ANY_VALUE;
        }
        TimeWriter start = new TimeWriter(picture.risingStart(), null);
        TextBuffer least = new TextBuffer(32);
        TextBuffer most = new TextBuffer(32);
        start.write(local.min(), least);
        start.write(local.max(), most);
        return Bounds.of(
                new Range.Bytes(
                        least.toByteArray(),
                        most.append((byte) 0xFF).toByteArray(),
                        0,
                        Integer.MAX_VALUE),
                false);
    }
}
