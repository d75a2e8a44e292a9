package io.coppice.core.function.json;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import java.util.List;
import java.util.stream.IntStream;

/// Builds JSON objects from SQL values.
final class JsonObjects {
    private JsonObjects() {}

    /// An object of keys and values in turn. Numbers, truths and JSON stay what they are, and all
    /// else becomes a string.
    static Expression bind(CallSite call) {
        List<DataType> types = IntStream.range(0, call.count()).mapToObj(call::type).toList();
        if (types.size() % 2 != 0
                || types.stream().anyMatch(type -> !type.elements().isEmpty() || type.isState())) {
            throw call.badArgument("give keys and values in turn, and no array or tuple");
        }
        List<ValueWriter> writers =
                types.stream()
                        .map(type ->
                                ValueWriter.of(
                                        type.truth() ? DataType.BOOL : type,
                                        call.sessionZoneFor(type)))
                        .toList();
        return call.returns(DataType.JSON)
                .costs(100)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    TextBuffer plain = new TextBuffer();
                    return RowKernels.text(
                            rows,
                            16L * rows * arguments.length,
                            scratch,
                            (row, out) -> {
                                out.append('{');
                                for (int i = 0; i < arguments.length; i++) {
                                    boolean key = i % 2 == 0;
                                    if (key && arguments[i].isNull(row)) {
                                        throw new CoppiceException(
                                                ErrorCode.BAD_ARGUMENTS,
                                                "A key of a JSON object cannot be NULL");
                                    }
                                    plain.clear();
                                    writers.get(i).write(arguments[i], row, plain);
                                    out.append(i == 0 ? "" : key ? ", " : " : ");
                                    if (arguments[i].isNull(row)) {
                                        out.append("null");
                                    } else if (!key
                                            && (types.get(i).isDocument()
                                                    || types.get(i).isNumber())
                                            && new JsonText(plain.bytes())
                                                            .endingAt(plain.size())
                                                            .start(0)
                                                    != JsonText.ABSENT) {
                                        out.append(plain.bytes(), 0, plain.size());
                                    } else {
                                        JsonPrinter.quote(plain.toByteArray(), out);
                                    }
                                }
                                out.append('}');
                            });
                })
                .unbounded();
    }
}
