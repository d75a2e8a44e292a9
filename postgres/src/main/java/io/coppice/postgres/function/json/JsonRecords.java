package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.text.JsonText.ABSENT;
import static io.coppice.postgres.routine.Routine.routine;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.value.ValueInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The routines that turn JSON objects into records. A column definition list arrives as one more
/// argument, of the record's type.
public final class JsonRecords {
    /// Appends a JSON value as a value of one type, for one thread.
    interface Reader {
        void read(JsonText json, int value, VectorBuilder out);
    }

    private JsonRecords() {}

    public static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String type : Documents.TYPES) {
            for (boolean many : new boolean[] {false, true}) {
                String name = many ? "_recordset(" : "_record(";
                String result = many ? ") setof record" : ") record";
                String what =
                        many ? "A row for each object of an array, " : "The values of an object, ";
                routines.add(
                        routine(type + "_to" + name + type + ", any" + result)
                                .is(what + "as the columns that are defined after AS.")
                                .seeingNulls()
                                .binds(FEW_VALUES, call -> bind(call, 0, 1, many)));
                for (String definition : List.of("", ", any")) {
                    routines.add(
                            routine(
                                            type
                                                    + "_populate"
                                                    + name
                                                    + "any, "
                                                    + type
                                                    + definition
                                                    + result)
                                    .is(
                                            what
                                                    + "as the fields of a record, which gives those that are missing.")
                                    .seeingNulls()
                                    .binds(
                                            FEW_VALUES,
                                            call ->
                                                    bind(
                                                            call,
                                                            1,
                                                            definition.isEmpty() ? 0 : 2,
                                                            many)));
                }
            }
        }
        return routines;
    }

    /// The type with NULL allowed at every level.
    static DataType nullable(DataType type) {
        return (type.isComposite()
                        ? type.withElements(
                                type.elements().stream().map(JsonRecords::nullable).toList())
                        : type)
                .bare()
                .withNullable(true);
    }

    /// @param document the argument with the JSON. If it is the second, the first has the defaults.
    /// @param model the argument with the record's type
    private static Expression bind(CallSite call, int document, int model, boolean many) {
        DataType record = nullable(call.type(model));
        boolean defaults =
                document == 1 && !(call.argument(0) instanceof Literal base && base.isNull());
        if (record.kind() != Kind.TUPLE
                || (defaults && !nullable(call.type(0)).elements().equals(record.elements()))) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH,
                    "The function needs the type of its record: a column definition list, or a first argument of that type");
        }
        FunctionContext context = Documents.context(call, record);
        return Rowwise.bind(
                call,
                many ? DataType.array(record) : record,
                () -> {
                    List<Reader> fields =
                            record.elements().stream()
                                    .map(field -> reader(field, context))
                                    .toList();
                    return (row, out) -> {
                        TupleVector base =
                                defaults && !row.isNull(0) ? (TupleVector) row.vector(0) : null;
                        if (!row.isNull(document)) {
                            JsonText json = Documents.text(row, document);
                            int root =
                                    expected(json, Documents.root(row, document), many ? '[' : '{');
                            for (int item = many ? json.first(root) : root;
                                    item != ABSENT;
                                    item = many ? json.next(item) : ABSENT) {
                                record(
                                        json,
                                        item,
                                        fields,
                                        base,
                                        row.index(0),
                                        many ? out.child(0) : out);
                            }
                        } else if (!many && base != null) {
                            out.appendRow(base, row.index(0));
                        } else if (!many) {
                            out.appendNull();
                        }
                        if (many) {
                            out.endRow();
                        }
                    };
                });
    }

    private static int expected(JsonText json, int value, char opening) {
        if (json.at(value) != opening) {
            throw Rowwise.invalid(
                    "Expected a JSON "
                            + Documents.typeName(opening)
                            + ", but got a value of type "
                            + Documents.typeName(json.at(value)));
        }
        return value;
    }

    private static void record(
            JsonText json,
            int object,
            List<Reader> fields,
            @Nullable TupleVector base,
            int index,
            VectorBuilder out) {
        TextBuffer spare = new TextBuffer();
        expected(json, object, '{');
        for (int i = 0; i < fields.size(); i++) {
            byte[] name = JsonEncoders.fieldName(out.type(), i).getBytes(UTF_8);
            int value = json.member(object, name, 0, name.length, true, spare);
            if (value == ABSENT && base != null) {
                out.child(i).appendRow(base.fields().get(i), index);
            } else {
                fields.get(i).read(json, value, out.child(i));
            }
        }
        out.endRow();
    }

    /// A string is read as the type's text, but for JSON, which keeps it as it is.
    static Reader reader(DataType type, FunctionContext context) {
        List<Reader> inner =
                type.elements().stream().map(element -> reader(element, context)).toList();
        ValueInput input = type.kind() == Kind.TUPLE ? null : ValueInput.of(type, context);
        return (json, value, out) -> {
            if (value == ABSENT || json.at(value) == 'n') {
                out.appendNull();
            } else if (input == null) {
                record(json, value, inner, null, 0, out);
            } else if (json.at(value) == '"' && !type.isJson()) {
                byte[] text = Documents.string(json, value).getBytes(UTF_8);
                input.read(text, 0, text.length, out);
            } else if (type.kind() == Kind.ARRAY) {
                if (json.at(json.first(expected(json, value, '['))) == '[') {
                    throw new CoppiceException(
                            ErrorCode.NOT_IMPLEMENTED,
                            "Nested JSON arrays cannot be read as an array of SQL. Read them as jsonb");
                }
                for (int item = json.first(value); item != ABSENT; item = json.next(item)) {
                    inner.getFirst().read(json, item, out.child(0));
                }
                out.endRow();
            } else {
                input.read(json.bytes(), value, json.end(value), out);
            }
        };
    }
}
