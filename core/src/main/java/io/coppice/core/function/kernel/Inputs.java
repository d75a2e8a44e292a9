package io.coppice.core.function.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The arguments of a kernel for one batch, read by their position and a row. Each is unpacked
/// once, when it is first read.
public final class Inputs {
    private static final int LARGEST_COUNT = 1 << 30;

    private final Vector[] arguments;
    private final List<DataType> types;
    private final int rows;
    private final Scratch scratch;
    private final @Nullable Texts[] texts;
    private final @Nullable Vector[] flats;

    public Inputs(Vector[] arguments, List<DataType> types, int rows, Scratch scratch) {
        this.arguments = arguments;
        this.types = types;
        this.rows = rows;
        this.scratch = scratch;
        texts = new Texts[arguments.length];
        flats = new Vector[arguments.length];
    }

    public int count() {
        return arguments.length;
    }

    public int rows() {
        return rows;
    }

    public Scratch scratch() {
        return scratch;
    }

    public Vector flat(int argument) {
        Vector known = flats[argument];
        if (known == null) {
            known = arguments[argument].flat(scratch);
            flats[argument] = known;
        }
        return known;
    }

    public Texts text(int argument) {
        Texts known = texts[argument];
        if (known == null) {
            known = Texts.of(arguments[argument], scratch);
            texts[argument] = known;
        }
        return known;
    }

    public byte[] bytes(int argument) {
        return text(argument).bytes();
    }

    public int start(int argument, int row) {
        return text(argument).start(row);
    }

    public int end(int argument, int row) {
        return text(argument).end(row);
    }

    /// It allocates, and is for rare functions and for messages.
    public String string(int argument, int row) {
        return new String(bytes(argument), start(argument, row), text(argument).length(row), UTF_8);
    }

    public long integer(int argument, int row) {
        return ((LongVector) flat(argument)).values()[row];
    }

    /// An integer as a count or a position: held to a size at which sums of two do not overflow.
    public int small(int argument, int row) {
        long value = integer(argument, row);
        return value < 0 && types.get(argument).ordersUnsigned()
                ? LARGEST_COUNT - 1
                : Math.clamp(value, 1 - LARGEST_COUNT, LARGEST_COUNT - 1);
    }

    public double real(int argument, int row) {
        return ((DoubleVector) flat(argument)).values()[row];
    }

    public WideVector wide(int argument) {
        return (WideVector) flat(argument);
    }

    public ListVector list(int argument) {
        return (ListVector) flat(argument);
    }

    /// Where a row's array starts among the elements. That of the next row is where it ends.
    public int offset(int argument, int row) {
        return list(argument).offsets()[row];
    }
}
