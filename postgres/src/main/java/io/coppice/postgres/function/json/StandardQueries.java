package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.value.ValueInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/// JSON_EXISTS, JSON_VALUE and JSON_QUERY, for one batch. The arguments are those of a
/// [StandardJson] call, and then the document, the path, the results for no value and for an error,
/// and each variable's name and value.
public final class StandardQueries implements Row.Function {
    private static final int DOCUMENT = 2;
    private static final int PATH = 3;
    private static final int ON_EMPTY = 4;
    private static final int ON_ERROR = 5;
    private static final int VARIABLES = 6;

    private enum Question {
        EXISTS,
        VALUE,
        QUERY
    }

    private final Question question;
    private final Set<String> options;
    private final DataType type;
    private final FunctionContext context;
    private final ValueInput input;
    private final JsonRecords.Reader reader;
    private final Function<Row, PathWalk> walks;
    private final Map<Integer, Encoder> encoders = new HashMap<>();
    private final TextBuffer text = new TextBuffer();

    private StandardQueries(
            Question question, Set<String> options, DataType type, FunctionContext context) {
        this.question = question;
        this.options = options;
        this.type = type;
        this.context = context;
        input = ValueInput.of(type, context);
        reader = JsonRecords.reader(type, context);
        walks = PathRoutines.walks(PATH, context.sessionZone());
    }

    public static List<Routine> all() {
        return List.of(
                declared(Question.EXISTS, DataType.BOOL, "whether a path gives any value"),
                declared(Question.VALUE, DataType.STRING, "the one scalar that a path gives"),
                declared(Question.QUERY, DataType.JSONB, "the JSON that a path gives"));
    }

    private static Routine declared(Question question, DataType usual, String summary) {
        return routine(
                        "json_"
                                + question.name().toLowerCase(Locale.ROOT)
                                + "(options text, returning any, jsonb, jsonpath, any, variadic any) any")
                .is("`JSON_" + question + "(json, path ...)`: " + summary + ".")
                .seeingNulls()
                .binds(
                        FEW_VALUES,
                        call -> {
                            Set<String> options = StandardJson.options(call.arguments());
                            DataType type =
                                    JsonRecords.nullable(
                                            question == Question.EXISTS
                                                    ? usual
                                                    : StandardJson.returned(
                                                            call.arguments(), usual));
                            FunctionContext context =
                                    new FunctionContext(
                                            call.sessionZone(),
                                            call.environment().now(),
                                            call.environment().database());
                            if (call.count() % 2 != 0
                                    || call.arguments().stream()
                                            .skip(VARIABLES)
                                            .anyMatch(value ->
                                                    PostgresType.of(value.type())
                                                            .category()
                                                            .equals("D"))) {
                                throw new CoppiceException(
                                        ErrorCode.NOT_IMPLEMENTED,
                                        "PASSING takes no dates or times. Pass their text, and read it with .datetime()");
                            }
                            for (int behaviour : new int[] {ON_EMPTY, ON_ERROR}) {
                                call.arguments()
                                        .set(
                                                behaviour,
                                                Rowwise.output(call, call.argument(behaviour)));
                            }
                            return Rowwise.bind(
                                    call,
                                    type,
                                    () -> new StandardQueries(question, options, type, context));
                        });
    }

    @Override
    public void apply(Row row, VectorBuilder out) {
        if (row.isNull(DOCUMENT) || row.isNull(PATH)) {
            out.appendNull();
            return;
        }
        PathWalk walk = walks.apply(row).over(LazyMembers.of(row, DOCUMENT), variables(row));
        List<Json> found = new ArrayList<>();
        int size = out.size();
        try {
            if (question == Question.EXISTS) {
                out.appendLong(walk.exists() ? 1 : 0);
                return;
            }
            walk.collect(found);
            if (!found.isEmpty()) {
                Json result = single(found);
                Json _ = PathFailure.guarding(() -> appended(result, out));
                return;
            }
        } catch (PathFailure failure) {
            if (options.contains("fails on error")) {
                throw failure;
            }
            out.truncate(size);
            fallBack(row, ON_ERROR, out);
            return;
        }
        if (options.contains("fails on empty")) {
            throw new PathFailure("gives no value");
        }
        fallBack(row, ON_EMPTY, out);
    }

    private void fallBack(Row row, int behaviour, VectorBuilder out) {
        if (row.isNull(behaviour)) {
            out.appendNull();
        } else {
            input.read(row.bytes(behaviour), row.start(behaviour), row.end(behaviour), out);
        }
    }

    /// Of equal names, the first counts.
    private Map<String, Json> variables(Row row) {
        Map<String, Json> variables = new HashMap<>();
        for (int i = VARIABLES + 1; i < row.count(); i += 2) {
            text.clear();
            encoders.computeIfAbsent(
                            i,
                            argument -> JsonEncoders.of(row.type(argument), context.sessionZone()))
                    .write(row.vector(i), row.index(i), text);
            JsonText json = new JsonText(text.bytes()).endingAt(text.size());
            variables.putIfAbsent(row.text(i - 1), Json.of(json, json.start(0)));
        }
        return variables;
    }

    private Json single(List<Json> found) {
        if (options.contains("wrapped") || (options.contains("conditional") && found.size() > 1)) {
            return new Json.Items(found);
        }
        if (found.size() > 1 || (question == Question.VALUE && !found.getFirst().isScalar())) {
            throw new PathFailure(
                    question == Question.VALUE
                            ? "of JSON_VALUE must give one scalar"
                            : "of JSON_QUERY must give one value. For several, write WITH WRAPPER");
        }
        return found.getFirst();
    }

    private Json appended(Json value, VectorBuilder out) {
        boolean unquoted =
                question == Question.VALUE ? !type.isJson() : options.contains("unquoted");
        text.clear();
        if (value == Json.Word.NULL && question == Question.VALUE) {
            out.appendNull();
            return value;
        }
        if (question == Question.VALUE && unquoted && value instanceof Json.Word truth) {
            text.append(truth == Json.Word.TRUE ? 't' : 'f');
        } else if (question == Question.VALUE && unquoted && value instanceof Json.Moment moment) {
            text.append(
                    PathMoments.inZone(moment, context.sessionZone())
                            .unquoted()
                            .replace('T', ' ')
                            .replaceFirst("(?<=[-+]\\d\\d):00$", ""));
        } else if (unquoted) {
            text.append(value.unquoted());
        } else {
            value.print(false, 0, text);
        }
        if (type.isComposite() && !value.isScalar()) {
            reader.read(new JsonText(text.bytes()).endingAt(text.size()), 0, out);
        } else {
            input.read(text.bytes(), 0, text.size(), out);
        }
        return value;
    }
}
