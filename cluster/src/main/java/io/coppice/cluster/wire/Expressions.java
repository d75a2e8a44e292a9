package io.coppice.cluster.wire;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.collection.FoldLambdas;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.type.DataType;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.Lookup;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.schema.ExpressionCodec;
import io.coppice.storage.schema.TypeCodec;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/// The expressions of one fragment. Aliases make a tree share its branches, and two uses of one
/// `rand()` must agree, so a node is written once and then by its number.
///
/// A node is 0 and then a column, a literal or a call, or else its number from 1. A call is bound
/// again when it is read.
final class Expressions {

    private Expressions() {}

    static final class Writer {
        private final ByteSink sink;
        private final IdentityHashMap<Expression, Integer> numbers = new IdentityHashMap<>();
        // Copies of one call of `rand()` are equal, though they may be other objects.
        private final Map<Expression, Integer> unrepeatable = new HashMap<>();

        Writer(ByteSink sink) {
            this.sink = sink;
        }

        void writeAll(List<? extends Expression> expressions) {
            sink.writeList(expressions, this::write);
        }

        void write(Expression expression) {
            boolean random =
                    expression instanceof Call call && !call.implementation().deterministic();
            int known =
                    random
                            ? unrepeatable.getOrDefault(expression, 0)
                            : numbers.getOrDefault(expression, 0);
            sink.writeCount(known);
            if (known > 0) {
                return;
            }
            sink.writeBoolean(expression instanceof Call);
            if (expression instanceof Call call) {
                TypeCodec.write(call.type(), sink);
                sink.writeString(call.name());
                sink.writeOptional(
                        call.implementation().sessionZone(),
                        zone -> sink.writeString(zone.getId()));
                writeAll(call.arguments());
                sink.writeOptional(call.lambda(), this::write);
            } else {
                ExpressionCodec.write(expression, sink);
            }
            numbers.put(expression, numbers.size() + 1);
            if (random) {
                unrepeatable.put(expression, numbers.size());
            }
        }
    }

    static final class Reader {
        private final ByteSource source;
        private final Literal shardNumber;
        private final FunctionContext context;
        private final Environment environment;
        private final List<Expression> nodes = new ArrayList<>();

        Reader(ByteSource source, Literal shardNumber, Environment environment) {
            this.environment = environment;
            this.source = source;
            this.shardNumber = shardNumber;
            this.context = environment.functionContext();
        }

        List<Expression> readAll() {
            return source.readList(this::read);
        }

        Column column() {
            return (Column) read();
        }

        Expression read() {
            int known = source.readSize();
            if (known > 0) {
                return nodes.get(known - 1);
            }
            Expression node =
                    source.readBoolean()
                            ? call(TypeCodec.read(source))
                            : ExpressionCodec.read(source);
            nodes.add(node.equals(Fragment.SHARD_NUMBER) ? shardNumber : node);
            return nodes.getLast();
        }

        private Expression call(DataType type) {
            String name = source.readString();
            ZoneId zone = source.readOptional(() -> ZoneId.of(source.readString()));
            FunctionContext own =
                    zone == null
                            ? context
                            : new FunctionContext(zone, context.now(), context.database());
            List<Expression> arguments = readAll();
            Expression lambda = source.readOptional(this::read);
            Expression bound =
                    lambda != null
                            ? (name.equals(FoldLambdas.NAME)
                                    ? FoldLambdas.restore(lambda, arguments)
                                    : Lambdas.restore(lambda, arguments))
                            : name.equals(Lookup.IN_DICTIONARY) || name.equals(Lookup.IN_JOIN)
                                    ? Lookup.restore(name, arguments, environment)
                                    : FunctionRegistry.builtIn().call(name, arguments, own);
            // Where a rewrite has put a constant for a column, the call may now fold to a narrower
            // type.
            return bound.type().bare().equals(type.bare())
                            && bound.type().nullable() == type.nullable()
                    ? bound
                    : Casts.cast(bound, type, own);
        }
    }
}
