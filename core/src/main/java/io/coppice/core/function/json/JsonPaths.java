package io.coppice.core.function.json;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/// Follows keys and positions into the JSON documents of a batch.
final class JsonPaths {
    /// Appends one row's result, given the value that its path leads to, which may be
    /// [JsonText#ABSENT].
    interface Reader {
        void append(JsonText json, int value, TextBuffer spare, VectorBuilder out);
    }

    /// How a path is read.
    enum Dialect {
        /// Positions start at 1 and count an object's members too. The first of equal keys wins.
        CLICKHOUSE,
        /// Positions start at 0. The last of equal keys wins.
        POSTGRESQL
    }

    private JsonPaths() {}

    /// Binds a call whose first argument is the document, and whose path is the arguments from
    /// `firstStep` on.
    static Expression bind(
            CallSite call, int firstStep, Dialect dialect, DataType type, Reader reader) {
        return bind(call, firstStep, dialect, type, reader, _ -> {});
    }

    /// @param quicker adds expressions for the forms of the value that the whole path leads to
    static Expression bind(
            CallSite call,
            int firstStep,
            Dialect dialect,
            DataType type,
            Reader reader,
            Consumer<PathCall> quicker) {
        List<DataType> types = IntStream.range(0, call.count()).mapToObj(call::type).toList();
        Kernel plain = kernel(types, firstStep, dialect, type, reader);
        List<Expression> steps = call.arguments().subList(firstStep, call.count());
        List<String> keys =
                steps.stream()
                        .takeWhile(step -> !step.type().isInteger())
                        .filter(key ->
                                key instanceof Literal literal
                                        && literal.type().kind() == Kind.STRING)
                        .map(key -> DocumentPath.key(((Literal) key).bytesValue()))
                        .toList();
        if (!call.type(0).isDocument()
                || keys.isEmpty()
                || !steps.stream()
                        .allMatch(step -> step instanceof Literal literal && !literal.isNull())) {
            return call.returns(type).costs(150).computes(plain).unbounded();
        }
        List<Expression> all = List.copyOf(call.arguments());
        Kernel rest = kernel(types, firstStep + keys.size(), dialect, type, reader);
        VectorBuilder absent = new VectorBuilder(type, 1);
        reader.append(new JsonText(new byte[0]), JsonText.ABSENT, new TextBuffer(), absent);
        PathCall onPath =
                new PathCall(
                        new DocumentPath(
                                keys,
                                dialect == Dialect.POSTGRESQL
                                        ? DocumentPath.Choice.LAST
                                        : DocumentPath.Choice.FIRST),
                        new Literal(type, absent.build()),
                        PathCall.ofText(
                                type,
                                false,
                                (texts, rows, scratch) ->
                                        rest.apply(
                                                IntStream.range(0, all.size())
                                                        .mapToObj(i ->
                                                                i == 0
                                                                        ? texts[0]
                                                                        : Vectors.repeat(
                                                                                ((Literal)
                                                                                                all
                                                                                                        .get(
                                                                                                                i))
                                                                                        .value(),
                                                                                rows,
                                                                                scratch))
                                                        .toArray(Vector[]::new),
                                                rows,
                                                scratch)));
        if (keys.size() == steps.size()) {
            quicker.accept(onPath);
        }
        return onPath.bind(call.returns(type), plain);
    }

    private static Kernel kernel(
            List<DataType> types, int firstStep, Dialect dialect, DataType type, Reader reader) {
        return (arguments, rows, scratch) -> {
            Texts documents = Texts.of(arguments[0], scratch);
            TextBuffer spare = new TextBuffer();
            JsonText json = new JsonText(documents.bytes());
            int[] values = scratch.ints(rows);
            boolean startsWithKey =
                    firstStep < arguments.length && !types.get(firstStep).isInteger();
            if (startsWithKey) {
                Texts keys = Texts.of(arguments[firstStep], scratch);
                for (int row = 0; row < rows; row++) {
                    values[row] =
                            json.endingAt(documents.end(row))
                                    .startAtMember(
                                            documents.start(row),
                                            keys.bytes(),
                                            keys.start(row),
                                            keys.end(row),
                                            dialect == Dialect.POSTGRESQL,
                                            spare);
                }
            } else {
                for (int row = 0; row < rows; row++) {
                    values[row] = json.endingAt(documents.end(row)).start(documents.start(row));
                }
            }
            for (int step = startsWithKey ? firstStep + 1 : firstStep;
                    step < arguments.length;
                    step++) {
                if (types.get(step).isInteger()) {
                    long[] positions = arguments[step].longs(scratch);
                    for (int row = 0; row < rows; row++) {
                        values[row] =
                                positions[row] < 0 && types.get(step).ordersUnsigned()
                                        ? JsonText.ABSENT
                                        : element(
                                                json.endingAt(documents.end(row)),
                                                values[row],
                                                positions[row],
                                                dialect);
                    }
                } else {
                    Texts keys = Texts.of(arguments[step], scratch);
                    for (int row = 0; row < rows; row++) {
                        values[row] =
                                json.endingAt(documents.end(row))
                                        .member(
                                                values[row],
                                                keys.bytes(),
                                                keys.start(row),
                                                keys.end(row),
                                                dialect == Dialect.POSTGRESQL,
                                                spare);
                    }
                }
            }
            VectorBuilder out = new VectorBuilder(type, rows, scratch);
            for (int row = 0; row < rows; row++) {
                reader.append(json.endingAt(documents.end(row)), values[row], spare, out);
            }
            return out.build();
        };
    }

    private static int element(JsonText json, int value, long position, Dialect dialect) {
        if (dialect == Dialect.POSTGRESQL) {
            return json.at(value) == '[' ? json.element(value, position) : JsonText.ABSENT;
        }
        return position == 0
                ? JsonText.ABSENT
                : json.element(value, position > 0 ? position - 1 : position);
    }
}
