package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DocumentFields;
import io.coppice.core.value.DocumentLeaves;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.value.JsonTypes;
import io.coppice.core.value.JsonValueReader;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The paths of documents, as `doc.a.b`, `doc.^a` and `v:a.b` reach them, and the functions that
/// list them.
public final class DocumentFunctions {
    static final Parameter ANY_DOCUMENT = Parameter.of("document", DataType::isDocument);
    static final Parameter KEYS =
            Parameter.of("keys of the path", DataType.array(DataType.STRING)::equals).constant();
    private static final Parameter OBJECT =
            Parameter.of("JSON", type -> type.kind() == Kind.DOCUMENT);
    private static final String PATH = "_jsonPath";

    /// Which of a document's paths are listed.
    private enum Listed {
        ALL,
        DYNAMIC,
        SHARED
    }

    private DocumentFunctions() {}

    static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function(PATH)
                                        .is("The value under some keys.")
                                        .takes(ANY_DOCUMENT, KEYS)
                                        .seeingNulls()
                                        .binds(RuleName.PIECEWISE, DocumentFunctions::value),
                                function("_jsonObject")
                                        .is("The object under some keys.")
                                        .takes(OBJECT, KEYS)
                                        .binds(RuleName.PIECEWISE, DocumentFunctions::object),
                                function("tupleElement")
                                        .is("The value at a document's key.")
                                        .takes(ANY_DOCUMENT, Parameter.TEXT.constant())
                                        .binds(DocumentFunctions::step),
                                function("arrayElement")
                                        .is("The value at a document's key.")
                                        .takes(OBJECT, Parameter.TEXT.constant())
                                        .binds(DocumentFunctions::step),
                                function("has")
                                        .is("Whether a document has a path, or any below it.")
                                        .takes(OBJECT, Parameter.TEXT.constant())
                                        .binds(call ->
                                                call.environment()
                                                        .call(
                                                                "JSONHas",
                                                                Stream.<Expression>concat(
                                                                                Stream.of(
                                                                                        call
                                                                                                .argument(
                                                                                                        0)),
                                                                                Stream.of(
                                                                                                call.constantText(
                                                                                                                1)
                                                                                                        .split(
                                                                                                                "\\.",
                                                                                                                -1))
                                                                                        .map(
                                                                                                Literal
                                                                                                        ::of))
                                                                        .toList())),
                                function("_documentKey")
                                        .is("What a document is compared by.")
                                        .takes(OBJECT)
                                        .binds(DocumentFunctions::key),
                                function("empty")
                                        .is("Whether a document has no path.")
                                        .takes(OBJECT)
                                        .binds(call -> call.call("empty", call.as("JSONAllPaths"))),
                                function("notEmpty")
                                        .is("Whether a document has a path.")
                                        .takes(OBJECT)
                                        .binds(call ->
                                                call.call("notEmpty", call.as("JSONAllPaths")))));
        list(functions, "JSONAllPaths", "The paths of a document", Listed.ALL);
        list(
                functions,
                "JSONDynamicPaths",
                "Its first `max_dynamic_paths` paths without a declared type",
                Listed.DYNAMIC);
        list(
                functions,
                "JSONSharedDataPaths",
                "Its other paths without a declared type",
                Listed.SHARED);
        return functions;
    }

    /// The call for the value at a path.
    public static Expression at(
            Expression document, List<String> keys, FunctionEnvironment environment) {
        return environment.call(PATH, List.of(document, keys(document.type(), keys)));
    }

    /// The call for the object at a path.
    public static Expression objectAt(
            Expression document, List<String> keys, FunctionEnvironment environment) {
        return environment.call("_jsonObject", List.of(document, keys(document.type(), keys)));
    }

    /// To ClickHouse's documents, a dot in a key is a step too.
    private static Literal keys(DataType document, List<String> keys) {
        VectorBuilder list = new VectorBuilder(DataType.array(DataType.STRING), 1);
        (document.kind() == Kind.DOCUMENT ? List.of(String.join(".", keys).split("\\.", -1)) : keys)
                .forEach(list.child(0)::appendString);
        list.endRow();
        return new Literal(list.type(), list.build());
    }

    private static List<String> keysOf(Expression list) {
        BytesVector keys = (BytesVector) ((ListVector) ((Literal) list).value()).elements();
        return IntStream.range(0, keys.size()).mapToObj(keys::string).toList();
    }

    private static Expression step(CallSite call) {
        return at(call.argument(0), List.of(call.constantText(1)), call.environment());
    }

    /// Whether this is the value at a path that has no declared type.
    static boolean isPath(Expression value) {
        return value instanceof Call call
                && call.name().equals(PATH)
                && declared(call.arguments().get(0).type(), keysOf(call.arguments().get(1)))
                        == null;
    }

    /// What `value.key` or `value[key]` is, if the value is a path's or Snowflake's.
    static @Nullable Expression furtherStep(
            String function, List<Expression> arguments, FunctionEnvironment environment) {
        if (!(function.equals("tupleElement") || function.equals("arrayElement"))
                || arguments.size() != 2) {
            return null;
        }
        Expression value = arguments.getFirst();
        boolean snowflakes = value.type().kind() == Kind.SEMI_STRUCTURED;
        if (!(arguments.getLast() instanceof Literal key)
                || key.type().kind() != Kind.STRING
                || key.isNull()) {
            return snowflakes ? environment.call("jsonField", arguments) : null;
        }
        if (value instanceof Call path
                && isPath(path)
                && (snowflakes || function.equals("tupleElement"))) {
            Expression further =
                    at(
                            path.arguments().get(0),
                            Stream.concat(
                                            keysOf(path.arguments().get(1)).stream(),
                                            Stream.of(key.stringValue()))
                                    .toList(),
                            environment);
            return snowflakes
                    ? Call.fused(further, () -> at(value, List.of(key.stringValue()), environment))
                    : further;
        }
        return snowflakes ? at(value, List.of(key.stringValue()), environment) : null;
    }

    private static @Nullable DataType declared(DataType document, List<String> keys) {
        return document.base() instanceof DocumentType type
                ? type.typed().get(String.join(".", keys))
                : null;
    }

    /// The type of the paths that have none declared.
    static DataType pathType(DataType document) {
        return document.base() instanceof DocumentType type
                ? DynamicType.dynamic(type.maxTypes())
                : document.kind() == Kind.SEMI_STRUCTURED
                        ? DataType.SEMI_STRUCTURED.withNullable(true)
                        : DataType.DYNAMIC;
    }

    /// The path of a call whose arguments start with a document and its keys.
    static DocumentPath path(CallSite call) {
        return path(call, call.type(0).kind() == Kind.DOCUMENT);
    }

    private static DocumentPath path(CallSite call, boolean isLeaf) {
        return new DocumentPath(
                keysOf(call.argument(1)).stream()
                        .map(key -> DocumentPath.key(key.getBytes(UTF_8)))
                        .toList(),
                isLeaf ? DocumentPath.Choice.LEAF : DocumentPath.Choice.LAST);
    }

    private static Expression value(CallSite call) {
        DataType declared = declared(call.type(0), keysOf(call.argument(1)));
        if (declared != null) {
            return typedValue(call, declared);
        }
        DataType type = pathType(call.type(0));
        // A Dynamic takes JSON text as it is.
        Expression text =
                type.isDynamic()
                        ? PathCall.ofText(
                                type,
                                false,
                                (texts, _, scratch) ->
                                        DynamicValues.ofJson(texts[0].asBytes(scratch), scratch))
                        : PathCall.TEXT;
        return new PathCall(path(call), Literal.nullOf(type), text).bind(call.returns(type));
    }

    private static Expression typedValue(CallSite call, DataType declared) {
        DataType type =
                declared.withNullable(declared.nullable() || call.argument(0).type().nullable());
        Kernel ofText =
                (texts, rows, scratch) -> {
                    Texts values = Texts.of(texts[0], scratch);
                    JsonText json = new JsonText(values.bytes());
                    JsonValueReader reader = new JsonValueReader(declared, ZoneOffset.UTC);
                    VectorBuilder out = new VectorBuilder(declared, rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        // The values were checked on their way in, so only those under a NULL can
                        // fail.
                        if (!reader.read(json.endingAt(values.end(row)), values.start(row), out)) {
                            out.truncate(row);
                            out.appendDefault();
                        }
                    }
                    return out.build();
                };
        boolean isObject =
                declared.isDocument()
                        || declared.isDynamic()
                        || declared.kind() == Kind.MAP
                        || declared.kind() == Kind.TUPLE;
        boolean isPlainNumber =
                (declared.isInteger() && declared.kind() != Kind.BOOL)
                        || declared.kind() == Kind.FLOAT64;
        Literal absent = new Literal(type, DynamicCall.defaultOf(declared).value());
        return new PathCall(path(call, !isObject), absent, PathCall.ofText(declared, false, ofText))
                .with(ValueForm.INTEGER, value -> isPlainNumber ? call.cast(value, declared) : null)
                .with(ValueForm.FLOAT, value -> declared.kind() == Kind.FLOAT64 ? value : null)
                .withStrings(value ->
                        declared.bare().equals(DataType.STRING)
                                        || declared.isDate()
                                        || declared.isDateTime()
                                ? call.cast(value, declared)
                                : null)
                .bind(call.returns(type).form(Implementation.Form.STRICT));
    }

    private static Expression object(CallSite call) {
        DataType type =
                DataType.of(
                        ((DocumentType) call.type(0).base())
                                .below(String.join(".", keysOf(call.argument(1)))));
        Expression ofText =
                PathCall.ofText(
                        type,
                        false,
                        (texts, rows, scratch) -> {
                            Texts values = Texts.of(texts[0], scratch);
                            return RowKernels.text(
                                    rows,
                                    values.totalLength(rows),
                                    scratch,
                                    (row, out) -> {
                                        if (values.length(row) > 0
                                                && values.bytes()[values.start(row)] == '{') {
                                            values.appendTo(out, row);
                                        } else {
                                            out.append("{}");
                                        }
                                    });
                        });
        return new PathCall(path(call, false), DynamicCall.defaultOf(type), ofText)
                .bind(call.returns(type));
    }

    private static Expression key(CallSite call) {
        DocumentType type = (DocumentType) call.type(0).base();
        ZoneId zone = call.sessionZone();
        return call.byRow()
                .failing()
                .text(in -> {
                    DocumentFields fields = new DocumentFields(type, zone);
                    return (row, out) -> fields.key((BytesVector) in.flat(0), row, out);
                });
    }

    private static void list(
            List<ScalarFunction> functions, String name, String summary, Listed listed) {
        functions.add(
                function(name)
                        .is(summary + ".")
                        .takes(OBJECT)
                        .binds(call -> paths(call, listed, false)));
        functions.add(
                function(name + "WithTypes")
                        .is("The same as a map, with the name of each one's type.")
                        .takes(OBJECT)
                        .binds(call -> paths(call, listed, true)));
    }

    private static Expression paths(CallSite call, Listed listed, boolean withTypes) {
        DocumentType type = (DocumentType) call.type(0).base();
        ZoneId zone = withTypes ? call.sessionZone() : ZoneOffset.UTC;
        return call.byRow()
                .built(
                        withTypes
                                ? DataType.map(DataType.STRING, DataType.STRING)
                                : DataType.array(DataType.STRING),
                        in -> {
                            JsonText json = new JsonText(in.bytes(0));
                            JsonTypes types = new JsonTypes(zone);
                            return (row, out) -> {
                                int untyped = 0;
                                for (Map.Entry<String, Integer> leaf :
                                        DocumentLeaves.of(
                                                        json.endingAt(in.end(0, row)),
                                                        in.start(0, row),
                                                        type)
                                                .entrySet()) {
                                    DataType declared = type.typed().get(leaf.getKey());
                                    Listed place =
                                            declared != null
                                                    ? Listed.ALL
                                                    : untyped++ < type.maxPaths()
                                                            ? Listed.DYNAMIC
                                                            : Listed.SHARED;
                                    if (listed != Listed.ALL && listed != place) {
                                        continue;
                                    }
                                    (withTypes ? out.child(0).child(0) : out.child(0))
                                            .appendString(leaf.getKey());
                                    if (withTypes) {
                                        out.child(0)
                                                .child(1)
                                                .appendString(
                                                        (declared != null
                                                                        ? declared
                                                                        : types.of(
                                                                                json,
                                                                                leaf.getValue()))
                                                                .toString());
                                        out.child(0).endRow();
                                    }
                                }
                                out.endRow();
                            };
                        });
    }
}
