package io.coppice.postgres.function.json;

import static io.coppice.postgres.routine.Routine.routine;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.json.PathCall;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericBytes;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.value.JsonInput;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The operators of JSON where their keys are constants. Each becomes [PathCall]s, so that over
/// stored documents it reads only its paths, and skips by them.
public final class ConstantPaths {
    private static final String AT = "_at(any,text[],any)";

    /// More keys or values than this are looked for in one pass.
    static final int MOST_SOUGHT = 16;

    /// A decimal of up to this many digits is the only one that reads as its double.
    private static final int EXACT_DIGITS = 15;

    private ConstantPaths() {}

    static List<Routine> all() {
        return List.of(
                routine("_at(any, text[], any) any")
                        .is(
                                "The value under some keys: as JSON, or as what its text spells in a type.")
                        .binds(RuleName.PIECEWISE, ConstantPaths::at),
                routine("_has_at(jsonb, text[]) bool")
                        .is("Whether there is a value under some keys.")
                        .binds(
                                RuleName.PIECEWISE,
                                call ->
                                        new PathCall(
                                                        path(call),
                                                        Literal.of(false),
                                                        Literal.of(true))
                                                .withLeaves(Literal.of(true))
                                                .bind(call.returns(DataType.TRUTH))),
                routine("_has_string(jsonb, text) bool")
                        .is("`?` for a document that is no object.")
                        .binds(
                                RuleName.PIECEWISE,
                                call ->
                                        new PathCall(
                                                        new DocumentPath(
                                                                List.of(),
                                                                DocumentPath.Choice.LEAF),
                                                        Literal.of(false),
                                                        against(
                                                                constant(call, 1),
                                                                JsonSearches::exist))
                                                .bind(call.returns(DataType.TRUTH))),
                routine("_contains_at(jsonb, text[], jsonb) bool")
                        .is("Whether the value under some keys contains another.")
                        .binds(RuleName.PIECEWISE, ConstantPaths::containsAt));
    }

    private static Literal constant(CallSite call, int argument) {
        Literal constant = call.constant(argument);
        if (constant == null) {
            throw call.illegalTypes();
        }
        return constant;
    }

    /// The strings of a constant, or of a constant array, unless one is NULL.
    static @Nullable List<String> keys(Expression steps) {
        if (!(steps instanceof Literal constant) || constant.isNull()) {
            return null;
        }
        return (constant.value() instanceof ListVector list ? list.elements() : constant.value())
                                instanceof BytesVector keys
                        && keys.nullCount() == 0
                ? IntStream.range(0, keys.size())
                        .mapToObj(i -> DocumentPath.key(keys.get(i)))
                        .toList()
                : null;
    }

    private static Literal array(List<String> keys) {
        VectorBuilder list = new VectorBuilder(DataType.array(DataType.STRING), 1);
        keys.forEach(key -> list.child(0).appendBytes(key.getBytes(ISO_8859_1), 0, key.length()));
        list.endRow();
        return new Literal(list.type(), list.build());
    }

    private static DocumentPath path(CallSite call) {
        List<String> keys = keys(call.argument(1));
        if (keys == null || !call.type(0).isJson()) {
            throw call.illegalTypes();
        }
        return new DocumentPath(
                keys,
                call.type(0).kind() == Kind.JSONB
                        ? DocumentPath.Choice.FIRST
                        : DocumentPath.Choice.LAST);
    }

    /// The call of `_at`, if an expression is one.
    private static @Nullable Call asAt(Expression value) {
        return value instanceof Call call && call.name().equals(OwnType.PREFIX + AT) ? call : null;
    }

    /// The value under some keys, as JSON or as text. `doc -> 'a' -> 'b'` is one path.
    static Expression value(CallSite call, List<String> keys, DataType type) {
        Call inner = asAt(call.argument(0));
        Supplier<Expression> apart =
                () ->
                        Routine.call(
                                call.environment(),
                                AT,
                                call.argument(0),
                                array(keys),
                                CallSite.witness(type.bare()));
        return inner != null
                        && inner.type().isJson()
                        && inner.type().kind() == inner.arguments().getFirst().type().kind()
                ? Call.fused(
                        Routine.call(
                                call.environment(),
                                AT,
                                inner.arguments().getFirst(),
                                array(
                                        Stream.concat(
                                                        requireNonNull(
                                                                keys(inner.arguments().get(1)))
                                                                .stream(),
                                                        keys.stream())
                                                .toList()),
                                CallSite.witness(type.bare())),
                        apart)
                : apart.get();
    }

    /// `(doc ->> 'a')::type` as one call, if the text is such a value.
    public static @Nullable Expression read(CallSite call, DataType type) {
        Call text = asAt(call.argument(0));
        return text != null
                        && text.type().bare().equals(DataType.STRING)
                        && !type.isJson()
                        && type.kind() != Kind.STRING
                        && !type.isComposite()
                ? Routine.call(
                        call.environment(),
                        AT,
                        text.arguments().get(0),
                        text.arguments().get(1),
                        call.argument(1))
                : null;
    }

    private static Expression at(CallSite call) {
        DocumentPath path = path(call);
        DataType type = constant(call, 2).type().element().withNullable(true);
        boolean isText = type.kind() == Kind.STRING;
        Function<Expression, Expression> fromText =
                text ->
                        isText
                                ? text
                                : Routine.call(
                                        call.environment(),
                                        "_input(text,any)",
                                        text,
                                        call.argument(2));
        Expression ofText =
                type.isJson()
                        ? PathCall.TEXT
                        : fromText.apply(
                                PathCall.ofText(
                                        DataType.STRING.withNullable(true),
                                        false,
                                        ConstantPaths::contents));
        if (ofText instanceof Call reading && reading.implementation().sessionZone() != null) {
            ZoneId _ = call.sessionZone();
        }
        PathCall onPath = new PathCall(path, Literal.nullOf(type), ofText);
        if (!type.isJson()) {
            onPath.withStrings(fromText::apply)
                    .with(ValueForm.FLOAT, value -> type.kind() == Kind.FLOAT64 ? value : null)
                    .with(
                            ValueForm.INTEGER,
                            value ->
                                    isText
                                            ? call.call("toString", value)
                                            : type.kind() == Kind.INT64
                                                    ? value
                                                    : number(call, value, type));
        }
        if (type.bare().equals(NumericType.ANY)) {
            onPath.boundedBy(ValueForm.INTEGER, ConstantPaths::numerics)
                    .boundedBy(ValueForm.FLOAT, ConstantPaths::numerics);
        }
        boolean checksEscapes = call.type(0).kind() == Kind.JSON;
        return onPath.bind(
                call.returns(type).mayThrow(checksEscapes || ofText.mayThrow()),
                (arguments, rows, scratch) -> {
                    Texts documents = Texts.of(arguments[0], scratch);
                    for (int row = 0; checksEscapes && row < rows; row++) {
                        JsonInput.checkEscapes(
                                documents.bytes(), documents.start(row), documents.end(row));
                    }
                    return onPath.overText().apply(arguments, rows, scratch);
                });
    }

    private static @Nullable Expression number(CallSite call, Column integer, DataType type) {
        String target =
                switch (PostgresType.of(type).base()) {
                    case INT2 -> "int2";
                    case INT4 -> "int4";
                    case FLOAT8 -> "float8";
                    default -> null;
                };
        return target == null
                ? null
                : Routine.call(
                        call.environment(),
                        "::(int8," + target + ")",
                        integer,
                        call.argument(2),
                        CastContext.EXPLICIT.literal());
    }

    /// The numerics, of any scale, that some numbers were written as. One that reads as a double
    /// lies between that double's neighbours.
    private static Bounds numerics(Bounds numbers) {
        List<BigDecimal> ends =
                numbers.range() instanceof Range.Doubles floats
                        ? List.of(
                                BigDecimal.valueOf(Math.nextDown(floats.min())),
                                BigDecimal.valueOf(Math.nextUp(floats.max())))
                        : List.of(
                                BigDecimal.valueOf(Rules.longs(numbers).min()),
                                BigDecimal.valueOf(Rules.longs(numbers).max()));
        byte[] least = NumericBytes.of(new Numeric().set(ends.getFirst()));
        byte[] greatest = NumericBytes.of(new Numeric().set(ends.getLast()));
        Arrays.fill(least, least.length - NumericBytes.SCALE_BYTES, least.length, (byte) 0);
        Arrays.fill(
                greatest, greatest.length - NumericBytes.SCALE_BYTES, greatest.length, (byte) 0xFF);
        return Bounds.of(new Range.Bytes(least, greatest, 0, Integer.MAX_VALUE), false);
    }

    private static Vector contents(Vector[] arguments, int rows, Scratch scratch) {
        Texts values = Texts.of(arguments[0], scratch);
        JsonText json = new JsonText(values.bytes());
        TextBuffer spare = new TextBuffer();
        VectorBuilder out = new VectorBuilder(DataType.STRING, rows, scratch);
        for (int row = 0; row < rows; row++) {
            Documents.append(json.endingAt(values.end(row)), values.start(row), true, spare, out);
        }
        return out.build();
    }

    private static Expression against(Literal other, Kernel test) {
        return PathCall.ofText(
                DataType.TRUTH,
                false,
                (texts, rows, scratch) ->
                        test.apply(
                                new Vector[] {
                                    texts[0], Vectors.repeat(other.value(), rows, scratch)
                                },
                                rows,
                                scratch));
    }

    /// `doc ? key` for some keys, joined by `and` or `or`.
    static Expression exist(CallSite call, List<String> keys, String connective) {
        return joined(
                call,
                connective,
                keys.stream()
                        .map(key ->
                                call.call(
                                        "or",
                                        Routine.call(
                                                call.environment(),
                                                "_has_at(jsonb,text[])",
                                                call.argument(0),
                                                array(List.of(key))),
                                        Routine.call(
                                                call.environment(),
                                                "_has_string(jsonb,text)",
                                                call.argument(0),
                                                new Literal(
                                                        DataType.STRING,
                                                        BytesVector.of(key.getBytes(ISO_8859_1))))))
                        .toList());
    }

    private static Expression joined(CallSite call, String connective, List<Expression> tests) {
        return tests.size() == 1 ? tests.getFirst() : call.environment().call(connective, tests);
    }

    /// `doc @> object`, as a test for each of a constant object's values, or `null` if it is not
    /// such.
    static @Nullable Expression contains(CallSite call) {
        Literal sought = call.constant(1);
        if (sought == null) {
            return null;
        }
        byte[] text = sought.bytesValue();
        Map<List<String>, Literal> leaves = new LinkedHashMap<>();
        collect(new JsonText(text).endingAt(text.length), 0, List.of(), leaves);
        return leaves.containsKey(List.of()) || leaves.size() > MOST_SOUGHT
                ? null
                : joined(
                        call,
                        "and",
                        leaves.entrySet().stream()
                                .map(leaf ->
                                        Routine.call(
                                                call.environment(),
                                                "_contains_at(jsonb,text[],jsonb)",
                                                call.argument(0),
                                                array(leaf.getKey()),
                                                leaf.getValue()))
                                .toList());
    }

    private static void collect(
            JsonText json, int value, List<String> keys, Map<List<String>, Literal> leaves) {
        if (json.at(value) != '{' || json.first(value) == JsonText.ABSENT) {
            leaves.put(
                    keys,
                    new Literal(
                            DataType.JSONB,
                            BytesVector.of(
                                    Arrays.copyOfRange(json.bytes(), value, json.end(value)))));
            return;
        }
        for (int key = json.first(value); key != JsonText.ABSENT; key = json.next(key)) {
            collect(
                    json,
                    json.valueOf(key),
                    Stream.concat(
                                    keys.stream(),
                                    Stream.of(
                                            DocumentPath.key(
                                                    Documents.string(json, key).getBytes(UTF_8))))
                            .toList(),
                    leaves);
        }
    }

    private static Expression containsAt(CallSite call) {
        Literal sought = constant(call, 2);
        byte[] text = sought.bytesValue();
        Literal no = Literal.of(false);
        PathCall onPath =
                new PathCall(
                                path(call),
                                no,
                                against(
                                        sought,
                                        (arguments, rows, scratch) ->
                                                JsonSearches.contain(
                                                        arguments, rows, scratch, false)))
                        .withStrings(value ->
                                text[0] == '"'
                                        ? call.call(
                                                "equals",
                                                value,
                                                Literal.of(
                                                        Documents.string(
                                                                new JsonText(text)
                                                                        .endingAt(text.length),
                                                                0)))
                                        : no);
        BigDecimal number =
                Documents.typeName(text[0]).equals("number")
                        ? new BigDecimal(sought.stringValue()).stripTrailingZeros()
                        : null;
        if (number == null) {
            onPath.with(ValueForm.INTEGER, _ -> no).with(ValueForm.FLOAT, _ -> no);
        } else if (number.precision() - Math.min(0, number.scale()) <= DataType.MAX_LONG_PRECISION
                && number.scale() <= EXACT_DIGITS) {
            onPath.with(
                            ValueForm.INTEGER,
                            value ->
                                    number.scale() > 0
                                            ? no
                                            : call.call(
                                                    "equals",
                                                    value,
                                                    Literal.of(DataType.INT64, number.longValue())))
                    .with(
                            ValueForm.FLOAT,
                            value ->
                                    number.precision() > EXACT_DIGITS
                                            ? null
                                            : call.call(
                                                    "equals",
                                                    value,
                                                    Literal.of(number.doubleValue())));
        }
        return onPath.bind(call.returns(DataType.TRUTH));
    }
}
