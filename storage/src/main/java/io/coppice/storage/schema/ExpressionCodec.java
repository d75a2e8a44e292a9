package io.coppice.storage.schema;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.encoding.Block;
import io.coppice.storage.encoding.BlockEncoder;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.time.ZoneId;
import java.util.Objects;

/// An expression as bytes: a tag (u8) and its type, then a column's id and name, a literal's value
/// as a block, or a call's identity, session time zone and arguments (list). A call is bound again
/// when read, in the edition that follows its identity.
public final class ExpressionCodec {
    private static final int COLUMN = 0;
    private static final int LITERAL = 1;
    private static final int CALL = 2;

    private ExpressionCodec() {}

    public static void write(Expression expression, ByteSink sink) {
        sink.writeByte(
                expression instanceof Column
                        ? COLUMN
                        : expression instanceof Literal ? LITERAL : CALL);
        TypeCodec.write(expression.type(), sink);
        switch (expression) {
            case Column column -> {
                sink.writeNumber(column.id());
                sink.writeString(column.name());
            }
            case Literal literal ->
                    BlockEncoder.writeWhole(literal.type(), literal.value(), sink, Scratch.HEAP);
            case Call call -> {
                sink.writeString(call.storedName());
                TypeCodec.writeZone(call.implementation().sessionZone(), sink);
                sink.writeList(call.arguments(), argument -> write(argument, sink));
            }
        }
    }

    public static Expression read(ByteSource source) {
        int tag = source.readByte();
        DataType type = TypeCodec.read(source);
        if (tag == COLUMN) {
            return new Column((int) source.readNumber(), source.readString(), type);
        }
        if (tag == LITERAL) {
            return new Literal(type, Block.readWhole(type, 1, source, Scratch.HEAP));
        }
        String name = source.readString();
        FunctionContext context =
                FunctionContext.inZone(
                        Objects.requireNonNullElse(TypeCodec.readZone(source), ZoneId.of("UTC")));
        return FunctionRegistry.builtIn()
                .restore(name, source.readList(() -> read(source)), context);
    }

    public static boolean isStorable(Expression expression) {
        try {
            checkStorable(expression);
            return true;
        } catch (CoppiceException _) {
            return false;
        }
    }

    /// Refuses an expression that would not mean the same when read back.
    public static void checkStorable(Expression expression) {
        ByteSink sink = new ByteSink();
        write(expression, sink);
        if (!expression.deterministic()
                || !read(new ByteSource(sink.array(), 0, sink.size())).equals(expression)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    expression
                            + " cannot be a key or an index, since it may not always give the same value");
        }
    }
}
