package io.coppice.postgres.routine;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import java.util.Arrays;
import java.util.function.Supplier;

/// Declares routines that work a [Row] at a time, have the result type of their signature, and may
/// fail.
public final class Rowwise {
    private static final int COST = 30;

    /// Writes the bytes of one string.
    public interface Writer {
        void write(Row row, TextBuffer out);
    }

    private Rowwise() {}

    public static Routine rowwise(String signature, String summary, Row.Function function) {
        return declared(routine(signature).is(summary), false, () -> function);
    }

    /// One that may give NULL for arguments that are not.
    public static Routine rowwiseOrNull(String signature, String summary, Row.Function function) {
        return declared(routine(signature).is(summary), true, () -> function);
    }

    /// One that gives a string or JSON.
    public static Routine writing(String signature, String summary, Writer writer) {
        return declared(routine(signature).is(summary), false, () -> appending(writer));
    }

    /// One with a new function for each batch, which may so keep state.
    public static Routine declared(
            Routine.Draft draft, boolean nullable, Supplier<Row.Function> functions) {
        return draft.binds(
                FEW_VALUES,
                call -> bind(call, resultType(draft).withNullable(nullable), functions));
    }

    public static DataType resultType(Routine.Draft draft) {
        DataType single = draft.signature().result().type().usual();
        return draft.signature().givesRows() ? DataType.array(single.withNullable(true)) : single;
    }

    public static Expression bind(CallSite call, DataType type, Supplier<Row.Function> functions) {
        return call.returns(type)
                .computes(Row.kernel(call, type, functions))
                .mayThrow(true)
                .costs(COST)
                .unbounded();
    }

    /// A function for one thread.
    public static Row.Function appending(Writer writer) {
        TextBuffer text = new TextBuffer();
        return (row, out) -> {
            text.clear();
            writer.write(row, text);
            out.appendBytes(text.bytes(), 0, text.size());
        };
    }

    /// A copy of a string argument.
    public static byte[] bytes(Row row, int argument) {
        return Arrays.copyOfRange(row.bytes(argument), row.start(argument), row.end(argument));
    }

    /// An argument of any string type as the engine's String.
    public static Expression plain(CallSite call, int argument) {
        return Relabelling.as(call.environment(), call.argument(argument), DataType.STRING);
    }

    /// PostgreSQL's text of a value.
    public static Expression output(CallSite call, Expression value) {
        return Routine.call(call.environment(), "_output(any)", value);
    }

    public static CoppiceException invalid(String message) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, message);
    }
}
