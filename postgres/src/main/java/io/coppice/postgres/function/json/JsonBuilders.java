package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.function.array.Cells;
import io.coppice.postgres.function.array.Variadic;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.value.Encoder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The routines and aggregates that make JSON of other values. Each writes `json` with PostgreSQL's
/// own spacing, and `jsonb` is that in its normal form.
public final class JsonBuilders {
    /// How the items of an array or an object are put together.
    ///
    /// @param padding stands inside the braces
    /// @param strict whether NULL values are left out
    /// @param unique whether equal keys are an error
    private record Layout(boolean object, String padding, boolean strict, boolean unique) {}

    /// Writes one array or object after another, for one thread.
    private static final class Writer {
        private final Layout layout;
        private final Set<String> keys = new HashSet<>();
        private final TextBuffer text = new TextBuffer();
        private final TextBuffer key = new TextBuffer();
        private boolean any;

        Writer(Layout layout) {
            this.layout = layout;
        }

        void open() {
            text.clear();
            keys.clear();
            any = false;
            text.append(layout.object() ? '{' : '[').append(layout.padding());
        }

        /// Writes the key of the value that follows.
        void key(Encoder encoder, Vector values, int index) {
            key.clear();
            encoder.write(values, index, key);
            if (layout.unique() && !keys.add(key.toString())) {
                throw Rowwise.invalid("The JSON object has the key " + key + " twice");
            }
            key.append(" : ");
        }

        void value(Encoder encoder, Vector values, int index, String separator) {
            if (!(layout.strict() && values.isNull(index))) {
                encoder.write(
                        values,
                        index,
                        text.append(any ? separator : "").append(key.bytes(), 0, key.size()));
                any = true;
            }
        }

        void close(VectorBuilder out) {
            text.append(layout.padding()).append(layout.object() ? '}' : ']');
            out.appendBytes(text.bytes(), 0, text.size());
        }
    }

    private JsonBuilders() {}

    public static List<Routine> all() {
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                routine("to_json(any) json")
                                        .is("Any value as JSON.")
                                        .binds(FEW_VALUES, JsonBuilders::converted),
                                routine("to_jsonb(any) jsonb")
                                        .is("Any value as JSON.")
                                        .binds(
                                                FEW_VALUES,
                                                call ->
                                                        Documents.as(
                                                                call,
                                                                "jsonb",
                                                                Routine.call(
                                                                        call.environment(),
                                                                        "to_json(any)",
                                                                        call.argument(0)))),
                                routine("array_to_json(anyarray, bool = false) json")
                                        .is(
                                                "An array as JSON, perhaps with a line for each element.")
                                        .binds(FEW_VALUES, JsonBuilders::converted),
                                routine("row_to_json(record, bool = false) json")
                                        .is(
                                                "A record as an object, perhaps with a line for each field.")
                                        .binds(FEW_VALUES, JsonBuilders::converted),
                                routine("_built(bool, bool, bool, variadic any) json")
                                        .is(
                                                "An object or an array of values, perhaps without NULLs or with unique keys.")
                                        .seeingNulls()
                                        .binds(FEW_VALUES, JsonBuilders::built),
                                routine("_gathered(bool, bool, bool, any) json")
                                        .is("The same of an array of values, or of pairs.")
                                        .binds(FEW_VALUES, JsonBuilders::gathered),
                                routine("_spread(bool, any) json")
                                        .is("An object or an array of an array's elements.")
                                        .binds(FEW_VALUES, JsonBuilders::spread),
                                rowwise(
                                        "_paired(variadic any) json",
                                        "An object of an array of keys and values, or of one of each.",
                                        JsonBuilders::paired)));
        for (String type : Documents.TYPES) {
            for (String shape : List.of("array", "object")) {
                boolean object = shape.equals("object");
                for (String parameters : List.of("()", "(variadic any)")) {
                    routines.add(
                            routine(type + "_build_" + shape + parameters + " " + type)
                                    .is(
                                            "An "
                                                    + shape
                                                    + " of the "
                                                    + (object
                                                            ? "keys and values in turn."
                                                            : "values."))
                                    .seeingNulls()
                                    .binds(
                                            FEW_VALUES,
                                            call ->
                                                    Documents.as(
                                                            call, type, listed(call, object))));
                }
                for (String manner :
                        object
                                ? List.of("", "_strict", "_unique", "_unique_strict")
                                : List.of("", "_strict")) {
                    routines.add(
                            routine(
                                            type
                                                    + (object ? "_object_agg" : "_agg")
                                                    + manner
                                                    + (object ? "(any, any) " : "(any) ")
                                                    + type)
                                    .is(
                                            "All values as an "
                                                    + shape
                                                    + (manner.contains("strict")
                                                            ? ", but NULLs"
                                                            : "")
                                                    + (manner.contains("unique")
                                                            ? ". Equal keys are an error."
                                                            : "."))
                                    .gathers(call ->
                                            Documents.as(
                                                    call.environment(),
                                                    type,
                                                    Routine.call(
                                                            call.environment(),
                                                            "_gathered(bool,bool,bool,any)",
                                                            Literal.of(object),
                                                            Literal.of(manner.contains("strict")),
                                                            Literal.of(manner.contains("unique")),
                                                            call.collected(
                                                                    object
                                                                            ? call.engine(
                                                                                    "tuple",
                                                                                    call.argument(
                                                                                            0),
                                                                                    call.argument(
                                                                                            1))
                                                                            : call.argument(0))))));
                }
            }
            for (String parameters : List.of("(text[]) ", "(text[], text[]) ")) {
                routines.add(
                        routine(type + "_object" + parameters + type)
                                .is(
                                        "An object of texts: keys and values in turn, in pairs or in two arrays.")
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                Documents.as(
                                                        call,
                                                        type,
                                                        Routine.call(
                                                                call.environment(),
                                                                "_paired(any)",
                                                                call.arguments()
                                                                        .toArray(
                                                                                Expression[]
                                                                                        ::new)))));
            }
        }
        return routines;
    }

    private static Expression listed(CallSite call, boolean object) {
        Expression array = Variadic.array(call, 0);
        return array != null
                ? Routine.call(call.environment(), "_spread(bool,any)", Literal.of(object), array)
                : built(call, object, Literal.of(false), Literal.of(false), call.arguments());
    }

    static Expression built(
            CallSite call,
            boolean object,
            Expression strict,
            Expression unique,
            List<Expression> values) {
        return Routine.call(
                call.environment(),
                "_built(bool,bool,bool,any)",
                Stream.concat(Stream.of(Literal.of(object), strict, unique), values.stream())
                        .toArray(Expression[]::new));
    }

    private static ZoneId zone(CallSite call) {
        return Documents.context(
                        call,
                        DataType.tuple(call.arguments().stream().map(Expression::type).toList()))
                .sessionZone();
    }

    private static Expression converted(CallSite call) {
        ZoneId zone = zone(call);
        DataType type = call.type(0);
        return Rowwise.bind(
                call,
                DataType.JSON,
                () -> {
                    Encoder plain = JsonEncoders.of(type, zone);
                    Encoder lined = JsonEncoders.of(type, zone, ",\n ");
                    return Rowwise.appending((row, out) ->
                            (row.count() > 1 && row.truth(1) ? lined : plain)
                                    .write(row.vector(0), row.index(0), out));
                });
    }

    private static Layout layout(CallSite call, String padding) {
        boolean object = call.constantLong(0, 0) != 0;
        return new Layout(
                object,
                object ? padding : "",
                call.constantLong(1, 0) != 0,
                call.constantLong(2, 0) != 0);
    }

    private static List<Encoder> encoders(List<DataType> types, Layout layout, ZoneId zone) {
        return IntStream.range(0, types.size())
                .mapToObj(i ->
                        layout.object() && i % 2 == 0
                                ? JsonEncoders.ofKey(types.get(i), zone)
                                : JsonEncoders.of(types.get(i), zone))
                .toList();
    }

    private static Expression built(CallSite call) {
        Layout layout = layout(call, "");
        ZoneId zone = zone(call);
        List<DataType> types = call.arguments().stream().skip(3).map(Expression::type).toList();
        checkPairs(layout, types.size());
        return Rowwise.bind(
                call,
                DataType.JSON,
                () -> {
                    Writer writer = new Writer(layout);
                    List<Encoder> encoders = encoders(types, layout, zone);
                    return (row, out) -> {
                        writer.open();
                        for (int i = 0; i < types.size(); i++) {
                            if (layout.object() && i % 2 == 0) {
                                writer.key(encoders.get(i), row.vector(i + 3), row.index(i + 3));
                            } else {
                                writer.value(
                                        encoders.get(i), row.vector(i + 3), row.index(i + 3), ", ");
                            }
                        }
                        writer.close(out);
                    };
                });
    }

    /// In an array, each record or array but the first starts a line.
    private static Expression gathered(CallSite call) {
        Layout layout = layout(call, " ");
        ZoneId zone = zone(call);
        DataType element = call.type(3).element();
        return Rowwise.bind(
                call,
                DataType.JSON,
                () -> {
                    Writer writer = new Writer(layout);
                    List<Encoder> encoders =
                            encoders(
                                    layout.object() ? element.elements() : List.of(element),
                                    layout,
                                    zone);
                    return (row, out) -> {
                        Vector items = row.elements(3);
                        writer.open();
                        for (int i = row.start(3); i < row.end(3); i++) {
                            if (layout.object()) {
                                writer.key(
                                        encoders.getFirst(),
                                        ((TupleVector) items).fields().getFirst(),
                                        i);
                                writer.value(
                                        encoders.getLast(),
                                        ((TupleVector) items).fields().getLast(),
                                        i,
                                        ", ");
                            } else {
                                writer.value(
                                        encoders.getFirst(),
                                        items,
                                        i,
                                        element.isComposite() && !items.isNull(i) ? ", \n " : ", ");
                            }
                        }
                        writer.close(out);
                    };
                });
    }

    private static Expression spread(CallSite call) {
        Layout layout = new Layout(call.constantLong(0, 0) != 0, "", false, false);
        ZoneId zone = zone(call);
        List<DataType> types = Collections.nCopies(2, call.type(1).element());
        return Rowwise.bind(
                call,
                DataType.JSON,
                () -> {
                    Writer writer = new Writer(layout);
                    List<Encoder> encoders = encoders(types, layout, zone);
                    return (row, out) -> {
                        checkPairs(layout, row.end(1) - row.start(1));
                        writer.open();
                        for (int i = row.start(1); i < row.end(1); i++) {
                            if (layout.object()) {
                                writer.key(encoders.getFirst(), row.elements(1), i++);
                            }
                            writer.value(encoders.getLast(), row.elements(1), i, ", ");
                        }
                        writer.close(out);
                    };
                });
    }

    private static void checkPairs(Layout layout, int count) {
        if (layout.object() && count % 2 != 0) {
            throw Rowwise.invalid(
                    "A JSON object is built of keys and values in turn, so their number must be even");
        }
    }

    private static void paired(Row row, VectorBuilder out) {
        boolean apart = row.count() == 2;
        Cells keys = Cells.of(row, 0);
        Cells values = Cells.of(row, row.count() - 1);
        int[] lengths = Cells.dimensions(row, 0);
        if (apart
                ? lengths.length > 1 || !Arrays.equals(lengths, Cells.dimensions(row, 1))
                : keys.size() % 2 != 0
                        || lengths.length > 2
                        || (lengths.length == 2 && lengths[1] != 2)) {
            throw new CoppiceException(
                    ErrorCode.INVALID_SUBSCRIPT,
                    "The array must hold keys and values in turn or in pairs. Two arrays must be equally long");
        }
        Layout layout = new Layout(true, "", false, false);
        List<Encoder> encoders =
                encoders(List.of(DataType.STRING, DataType.STRING), layout, ZoneOffset.UTC);
        Writer writer = new Writer(layout);
        writer.open();
        for (int i = 0; i < keys.size(); i += apart ? 1 : 2) {
            writer.key(encoders.getFirst(), keys.values(), keys.from() + i);
            writer.value(
                    encoders.getLast(), values.values(), values.from() + i + (apart ? 0 : 1), ", ");
        }
        writer.close(out);
    }
}
