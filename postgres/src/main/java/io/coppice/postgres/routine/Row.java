package io.coppice.postgres.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import java.util.function.Supplier;

/// The arguments of a call at one row, for a routine that works a value at a time. One whose speed
/// counts loops over its vectors instead.
public final class Row {
    private static final int COST = 40;

    private final DataType[] types;
    private final Vector[] vectors;
    private final int[] masks;
    private final Numeric[] numerics;
    private final TextBuffer room = new TextBuffer();
    private int row;

    /// Appends exactly one value. It may be NULL if the result's type is nullable.
    public interface Function {
        void apply(Row row, VectorBuilder out);
    }

    private Row(DataType[] types, Vector[] arguments, Scratch scratch) {
        this.types = types;
        vectors = new Vector[arguments.length];
        masks = new int[arguments.length];
        numerics = new Numeric[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            masks[i] = arguments[i] instanceof ConstantVector ? 0 : -1;
            vectors[i] =
                    (arguments[i] instanceof ConstantVector constant
                                    ? constant.value()
                                    : arguments[i])
                            .flat(scratch);
        }
    }

    /// Starts the result of a call that may fail.
    public static CallSite.Result computes(CallSite call, DataType type, Function function) {
        return call.returns(type)
                .computes(kernel(call, type, () -> function))
                .mayThrow(true)
                .costs(COST);
    }

    /// The kernel of a call. Unless that may throw, the function is also shown what lies under
    /// NULLs.
    ///
    /// @param functions makes one for each batch, so it may keep state
    public static Kernel kernel(CallSite call, DataType type, Supplier<Function> functions) {
        DataType[] types = call.arguments().stream().map(Expression::type).toArray(DataType[]::new);
        return (arguments, rows, scratch) -> {
            Row cursor = new Row(types, arguments, scratch);
            Function function = functions.get();
            VectorBuilder out = new VectorBuilder(type, rows, scratch);
            for (; cursor.row < rows; cursor.row++) {
                function.apply(cursor, out);
            }
            return out.build();
        };
    }

    public int count() {
        return types.length;
    }

    public DataType type(int argument) {
        return types[argument];
    }

    /// An argument's flat vector, in which this row is at its [#index].
    public Vector vector(int argument) {
        return vectors[argument];
    }

    public int index(int argument) {
        return row & masks[argument];
    }

    public boolean isNull(int argument) {
        return vectors[argument].isNull(index(argument));
    }

    /// A value of the long lane.
    public long integer(int argument) {
        return ((LongVector) vectors[argument]).values()[index(argument)];
    }

    public boolean truth(int argument) {
        return integer(argument) != 0;
    }

    public double real(int argument) {
        return ((DoubleVector) vectors[argument]).values()[index(argument)];
    }

    public String text(int argument) {
        return ((BytesVector) vectors[argument]).string(index(argument));
    }

    /// The array in which a string lies from its [#start] to its [#end].
    public byte[] bytes(int argument) {
        return ((BytesVector) vectors[argument]).bytes();
    }

    public int start(int argument) {
        return offsets(argument)[index(argument)];
    }

    public int end(int argument) {
        return offsets(argument)[index(argument) + 1];
    }

    private int[] offsets(int argument) {
        return vectors[argument] instanceof ListVector list
                ? list.offsets()
                : ((BytesVector) vectors[argument]).offsets();
    }

    /// The vector in which an array's elements lie from its [#start] to its [#end].
    public Vector elements(int argument) {
        return ((ListVector) vectors[argument]).elements();
    }

    /// An integer or a `numeric`, in the argument's own register, which the caller may change.
    public Numeric numeric(int argument) {
        if (numerics[argument] == null) {
            numerics[argument] = new Numeric();
        }
        return numerics[argument].load(types[argument], vectors[argument], index(argument));
    }

    /// Appends to a vector of a Decimal or of a [NumericType].
    public void append(Numeric value, VectorBuilder out) {
        NumericType.append(value, out.type(), room, out);
    }
}
