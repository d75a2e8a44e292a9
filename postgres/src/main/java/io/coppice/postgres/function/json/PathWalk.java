package io.coppice.postgres.function.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.regex.AdvancedRegex;
import io.coppice.core.regex.LetterClasses;
import io.coppice.core.regex.MatchFinder;
import io.coppice.postgres.jsonpath.JsonPath;
import io.coppice.postgres.jsonpath.JsonPath.Term;
import io.coppice.postgres.routine.Rowwise;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Runs a [JsonPath] over one document after another, for one thread. Values are handed on as they
/// are found, so a search for the first meets no error behind it.
final class PathWalk {
    /// Takes a value, and tells whether to stop. So does each method that is given one.
    private interface Sink {
        boolean take(Json value);
    }

    private final JsonPath path;
    private final boolean lax;
    private final LetterClasses classes;
    private final @Nullable ZoneId zone;
    private final IdentityHashMap<Term, AdvancedRegex> expressions = new IdentityHashMap<>();
    private Json root = Json.Word.NULL;
    private Map<String, Json> variables = Map.of();

    /// Whether a missing key or a value of another shape just gives nothing.
    private boolean forgiving;

    /// The length of the array whose subscripts are being found.
    private int length;

    /// @param zone the session's, unless the call must not depend on it
    PathWalk(JsonPath path, LetterClasses classes, @Nullable ZoneId zone) {
        this.zone = zone;
        this.path = path;
        this.classes = classes;
        lax = !path.strict();
    }

    PathWalk over(Json document, Map<String, Json> given) {
        root = document;
        variables = given;
        forgiving = lax;
        return this;
    }

    /// Adds all the values, or those before a failure.
    void collect(List<Json> found) {
        walk(path.term(), root, value -> !found.add(value));
    }

    boolean exists() {
        return exists(path.term(), root);
    }

    /// A strict path is run to its end, since any failure counts.
    private boolean exists(Term term, Json current) {
        if (lax && term instanceof JsonPath.Unary signed && !term.isPredicate()) {
            return values(signed.operand(), current, true).stream()
                    .anyMatch(Json.Decimal.class::isInstance);
        }
        return lax ? walk(term, current, _ -> true) : !values(term, current, false).isEmpty();
    }

    /// @param unwraps whether a lax path takes an array's elements in its place
    private List<Json> values(Term term, Json current, boolean unwraps) {
        List<Json> found = new ArrayList<>();
        walk(
                term,
                current,
                value -> {
                    found.addAll(
                            unwraps && lax && value instanceof Json.Items(List<Json> items)
                                    ? items
                                    : List.of(value));
                    return false;
                });
        return found;
    }

    private static boolean each(Iterable<Json> values, Sink sink) {
        for (Json value : values) {
            if (sink.take(value)) {
                return true;
            }
        }
        return false;
    }

    private boolean walk(Term term, Json current, Sink sink) {
        if (term.isPredicate()) {
            return sink.take(test(term, current));
        }
        return switch (term) {
            case JsonPath.Word written ->
                    sink.take(
                            switch (written.word()) {
                                case "$" -> root;
                                case "@" -> current;
                                case "last" -> new Json.Decimal(BigDecimal.valueOf(length - 1L));
                                default ->
                                        Json.Word.valueOf(written.word().toUpperCase(Locale.ROOT));
                            });
            case JsonPath.Text(String value) -> sink.take(new Json.Text(value));
            case JsonPath.Decimal(BigDecimal value) -> sink.take(new Json.Decimal(value));
            case JsonPath.Variable(String name) -> {
                Json value = variables.get(name);
                if (value == null) {
                    throw Rowwise.invalid("The jsonpath's variable \"" + name + "\" is not given");
                }
                yield sink.take(value);
            }
            case JsonPath.Unary(String sign, Term operand) ->
                    each(
                            values(operand, current, true),
                            value ->
                                    sink.take(
                                            new Json.Decimal(
                                                    sign.equals("-")
                                                            ? number(List.of(value), sign).negate()
                                                            : number(List.of(value), sign))));
            case JsonPath.Binary(String operator, Term left, Term right) -> {
                List<Json> first = values(left, current, true);
                List<Json> second = values(right, current, true);
                yield sink.take(
                        new Json.Decimal(
                                PathMethods.calculate(
                                        operator,
                                        number(first, operator),
                                        number(second, operator))));
            }
            case JsonPath.Access(Term source, JsonPath.Accessor accessor) ->
                    walk(source, current, value -> access(accessor, value, current, lax, sink));
            case JsonPath.LikeRegex _ -> throw new IllegalStateException("A condition is tested");
        };
    }

    private static BigDecimal number(List<Json> values, String use) {
        if (values.size() == 1 && values.getFirst() instanceof Json.Decimal(BigDecimal number)) {
            return number;
        }
        throw new PathFailure("needs a single number for " + use);
    }

    private boolean misfit(String cause) {
        if (!forgiving) {
            throw new PathFailure(cause);
        }
        return false;
    }

    private boolean access(
            JsonPath.Accessor accessor, Json value, Json current, boolean unwraps, Sink sink) {
        boolean takesArrays =
                accessor instanceof JsonPath.Elements
                        || accessor instanceof JsonPath.Descendants
                        || (accessor instanceof JsonPath.Method method
                                && (method.name().equals("type") || method.name().equals("size")));
        if (unwraps && !takesArrays && value instanceof Json.Items(List<Json> items)) {
            return each(items, item -> access(accessor, item, current, false, sink));
        }
        return switch (accessor) {
            case JsonPath.Member member -> {
                if (!(value instanceof Json.Members(Map<String, Json> members))) {
                    yield misfit("asks for a member of a JSON " + value.typeName());
                }
                Json found = member.name() == null ? null : members.get(member.name());
                yield member.name() == null
                        ? each(members.values(), sink)
                        : found != null
                                ? sink.take(found)
                                : misfit("asks for the missing key \"" + member.name() + "\"");
            }
            case JsonPath.Elements(List<JsonPath.Span> spans) ->
                    value instanceof Json.Items(List<Json> items)
                            ? elements(spans, items, current, sink)
                            : lax
                                    ? elements(spans, List.of(value), current, sink)
                                    : misfit("asks for an element of a JSON " + value.typeName());
            case JsonPath.Descendants levels -> {
                boolean before = forgiving;
                forgiving = true;
                try {
                    yield descend(levels, value, 0, sink);
                } finally {
                    forgiving = before;
                }
            }
            case JsonPath.Filter(Term predicate) ->
                    test(predicate, value) == Json.Word.TRUE && sink.take(value);
            case JsonPath.Method method ->
                    switch (method.name()) {
                        case "type" -> sink.take(new Json.Text(value.typeName()));
                        case "size" ->
                                (value instanceof Json.Items || lax)
                                        ? sink.take(
                                                new Json.Decimal(
                                                        BigDecimal.valueOf(
                                                                value
                                                                                instanceof
                                                                                Json.Items(
                                                                                        List<Json>
                                                                                                items)
                                                                        ? items.size()
                                                                        : 1)))
                                        : misfit("asks for the size of a JSON " + value.typeName());
                        case "keyvalue" -> pairs(method, value, sink);
                        default -> sink.take(PathMethods.apply(method, value, zone));
                    };
        };
    }

    /// The `id` of any object but the root is a place in PostgreSQL's stored form, which is not
    /// ours.
    @SuppressWarnings("ReferenceEquality") // An equal object elsewhere has another id.
    private boolean pairs(JsonPath.Method method, Json value, Sink sink) {
        if (!(value instanceof Json.Members(Map<String, Json> members))) {
            throw PathMethods.unfit(method, value);
        }
        if (value != root) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The jsonpath method .keyvalue() is only for the whole document. Use jsonb_each");
        }
        return each(
                members.entrySet().stream()
                        .<Json>map(member -> {
                            Json.Members pair = new Json.Members();
                            pair.members()
                                    .putAll(
                                            Map.of(
                                                    "id",
                                                    new Json.Decimal(BigDecimal.ZERO),
                                                    "key",
                                                    new Json.Text(member.getKey()),
                                                    "value",
                                                    member.getValue()));
                            return pair;
                        })
                        .toList(),
                sink);
    }

    private boolean elements(List<JsonPath.Span> spans, List<Json> items, Json current, Sink sink) {
        for (JsonPath.Span span : spans) {
            int first = index(span.first(), items, current);
            int last = span.last() == null ? first : index(span.last(), items, current);
            if (first < 0 || first > last || last >= items.size()) {
                misfit("has a subscript that is out of bounds");
            }
            int from = Math.clamp(first, 0, items.size());
            if (each(items.subList(from, Math.clamp(last + 1L, from, items.size())), sink)) {
                return true;
            }
        }
        return spans.isEmpty() && each(items, sink);
    }

    private int index(Term subscript, List<Json> items, Json current) {
        int outer = length;
        length = items.size();
        try {
            BigDecimal index = number(values(subscript, current, false), "a subscript");
            return PathFailure.guarding(() -> index.toBigInteger().intValueExact());
        } finally {
            length = outer;
        }
    }

    /// `{last}` asks for the scalars at any level.
    private boolean descend(JsonPath.Descendants levels, Json value, int level, Sink sink) {
        boolean wanted =
                level >= levels.first()
                        || (level > 0
                                && levels.first() == JsonPath.LAST_LEVEL
                                && levels.last() == JsonPath.LAST_LEVEL
                                && value.isScalar());
        return (wanted && sink.take(value))
                || (level < levels.last()
                        && each(
                                value.children(),
                                child -> descend(levels, child, level + 1, sink)));
    }

    /// JSON's null stands for unknown.
    private Json.Word test(Term predicate, Json current) {
        try {
            return switch (predicate) {
                case JsonPath.Unary(String operator, Term operand) when operator.equals("exists") ->
                        Json.Word.of(exists(operand, current));
                case JsonPath.Unary(String operator, Term operand) -> {
                    Json.Word inner = test(operand, current);
                    yield operator.equals("unknown")
                            ? Json.Word.of(inner == Json.Word.NULL)
                            : inner == Json.Word.NULL
                                    ? inner
                                    : Json.Word.of(inner == Json.Word.FALSE);
                }
                case JsonPath.Binary(String operator, Term left, Term right)
                        when operator.equals("&&") || operator.equals("||") -> {
                    Json.Word deciding = Json.Word.of(operator.equals("||"));
                    Json.Word first = test(left, current);
                    Json.Word second = first == deciding ? first : test(right, current);
                    yield second == deciding || first != Json.Word.NULL ? second : first;
                }
                case JsonPath.Binary(String operator, Term left, Term right) -> {
                    List<Json> firsts = values(left, current, true);
                    List<Json> seconds = values(right, current, !operator.equals("starts with"));
                    yield any(
                            firsts.stream()
                                    .flatMap(a ->
                                            seconds.stream().map(b -> compare(operator, a, b))));
                }
                case JsonPath.LikeRegex like ->
                        any(
                                values(like.operand(), current, true).stream()
                                        .map(value ->
                                                value instanceof Json.Text(String text)
                                                        ? Json.Word.of(matches(like, text))
                                                        : Json.Word.NULL));
                default -> throw new IllegalStateException("No condition: " + predicate);
            };
        } catch (PathFailure _) {
            return Json.Word.NULL;
        }
    }

    /// In a lax path one true outcome wins over an unknown one, and in a strict path it loses.
    private Json.Word any(Stream<Json.Word> outcomes) {
        Set<Json.Word> seen = outcomes.collect(Collectors.toSet());
        return seen.contains(Json.Word.NULL) && !(lax && seen.contains(Json.Word.TRUE))
                ? Json.Word.NULL
                : Json.Word.of(seen.contains(Json.Word.TRUE));
    }

    private boolean matches(JsonPath.LikeRegex like, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        try (MatchFinder finder =
                expressions.computeIfAbsent(like, _ -> like.compile(classes)).finder()) {
            finder.reset(bytes, 0, bytes.length);
            return finder.find();
        }
    }

    private Json.Word compare(String operator, Json a, Json b) {
        if (operator.equals("starts with")) {
            return a instanceof Json.Text(String whole) && b instanceof Json.Text(String start)
                    ? Json.Word.of(whole.startsWith(start))
                    : Json.Word.NULL;
        }
        if ((a == Json.Word.NULL) != (b == Json.Word.NULL)) {
            return Json.Word.of(operator.equals("!="));
        }
        int order;
        if (a instanceof Json.Text(String x) && b instanceof Json.Text(String y)) {
            order = Arrays.compareUnsigned(x.getBytes(UTF_8), y.getBytes(UTF_8));
        } else if (a instanceof Json.Decimal(BigDecimal x)
                && b instanceof Json.Decimal(BigDecimal y)) {
            order = x.compareTo(y);
        } else if (a instanceof Json.Moment x
                && b instanceof Json.Moment y
                && (x.date() == null) == (y.date() == null)) {
            order = PathMoments.compare(x, y, zone);
        } else if (a instanceof Json.Word x && b instanceof Json.Word y) {
            order = x.compareTo(y);
        } else {
            return Json.Word.NULL;
        }
        return Json.Word.of(
                operator.equals("!=")
                        ? order != 0
                        : operator.contains(order < 0 ? "<" : order > 0 ? ">" : "="));
    }
}
