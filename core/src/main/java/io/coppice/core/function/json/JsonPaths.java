package io.coppice.core.function.json;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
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
        List<DataType> types = IntStream.range(0, call.count()).mapToObj(call::type).toList();
        return call.returns(type)
                .costs(150)
                .computes((arguments, rows, scratch) -> {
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
                            values[row] =
                                    json.endingAt(documents.end(row)).start(documents.start(row));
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
                })
                .unbounded();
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
