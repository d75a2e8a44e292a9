package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The standard's `JSON_EXISTS`, `JSON_VALUE` and `JSON_QUERY`, with ClickHouse's paths: `$`, then
/// `.name`, `."name"`, `['name']`, `[*]` and lists of positions such as `[0, 2 to 4]`.
final class JsonQueries {
    private static final Pattern STEP =
            Pattern.compile(
                    "\\s*(?:\\.\\s*(?:([\\w\\x{80}-\\x{10FFFF}]+)|\"([^\"\\\\]*)\")|\\[\\s*(?:'([^'\\\\]*)'|\"([^\"\\\\]*)\"|(\\*|[0-9][0-9toTO, ]*))\\s*])");
    private static final Pattern POSITIONS =
            Pattern.compile("(?i)\\s*(\\d{1,9})(?:\\s+to\\s+(\\d{1,9}))?\\s*");

    /// A key, or else ranges of positions, each as its first and the one after its last.
    private record Step(@Nullable Literal key, List<int[]> ranges) {}

    private interface Result {
        void append(JsonText json, List<Integer> found, TextBuffer spare, VectorBuilder out);
    }

    private JsonQueries() {}

    static List<ScalarFunction> all() {
        return List.of(
                declare(
                        "JSON_EXISTS",
                        "Whether a path such as `$.a[0]` leads to a value.",
                        DataType.TRUTH,
                        (_, found, _, out) -> out.appendLong(found.isEmpty() ? 0 : 1)),
                declare(
                        "JSON_VALUE",
                        "The text of the first value at the path that is no array or object.",
                        DataType.STRING,
                        (json, found, spare, out) -> {
                            for (int value : found) {
                                if (json.at(value) == '"') {
                                    JsonValues.text(json, value, spare, out);
                                    return;
                                }
                                if (json.at(value) != '[' && json.at(value) != '{') {
                                    JsonValues.compact(json, value, spare, out);
                                    return;
                                }
                            }
                            out.appendDefault();
                        }),
                declare(
                        "JSON_QUERY",
                        "A JSON array of the values at the path, or an empty string.",
                        DataType.STRING,
                        (json, found, spare, out) -> {
                            spare.clear();
                            for (int value : found) {
                                JsonPrinter.compact(
                                        json, value, spare.append(spare.size() == 0 ? "[" : ", "));
                            }
                            spare.append(found.isEmpty() ? "" : "]");
                            out.appendBytes(spare.bytes(), 0, spare.size());
                        }));
    }

    private static ScalarFunction declare(
            String name, String summary, DataType type, Result result) {
        return function(name)
                .is(summary)
                .takes(JsonFunctions.DOCUMENT, TEXT.named("JSON path").constant())
                .binds(call -> {
                    List<Step> steps = parse(call);
                    return JsonPaths.bind(
                            call,
                            2,
                            JsonPaths.Dialect.CLICKHOUSE,
                            type,
                            (json, root, spare, out) -> {
                                List<Integer> found =
                                        root == JsonText.ABSENT ? List.of() : List.of(root);
                                for (Step step : steps) {
                                    found = follow(json, found, step, spare);
                                }
                                result.append(json, found, spare, out);
                            });
                });
    }

    private static List<Integer> follow(
            JsonText json, List<Integer> values, Step step, TextBuffer spare) {
        List<Integer> found = new ArrayList<>();
        for (int value : values) {
            if (step.key() != null) {
                byte[] key = step.key().bytesValue();
                int member = json.member(value, key, 0, key.length, false, spare);
                if (member != JsonText.ABSENT) {
                    found.add(member);
                }
            }
            for (int[] range : step.ranges()) {
                int item = json.at(value) == '[' ? json.first(value) : JsonText.ABSENT;
                for (int place = 0;
                        item != JsonText.ABSENT && place < range[1];
                        place++, item = json.next(item)) {
                    if (place >= range[0]) {
                        found.add(item);
                    }
                }
            }
        }
        return found;
    }

    private static List<Step> parse(CallSite call) {
        String path = call.constantText(1).strip();
        CoppiceException invalid =
                call.badArgument("'" + path + "' is no path such as $.a[0] or $['a'][*]");
        if (!path.startsWith("$")) {
            throw invalid;
        }
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        for (int at = 1; at < path.length(); at = step.end()) {
            if (!step.region(at, path.length()).lookingAt()) {
                throw invalid;
            }
            String list = step.group(5);
            List<int[]> ranges = new ArrayList<>();
            for (String part :
                    list == null
                            ? new String[0]
                            : list.replace("*", "0 to 999999999").split(",", -1)) {
                Matcher range = POSITIONS.matcher(part);
                if (!range.matches()) {
                    throw invalid;
                }
                int first = Integer.parseInt(range.group(1));
                ranges.add(
                        new int[] {
                            first,
                            range.group(2) == null ? first + 1 : Integer.parseInt(range.group(2))
                        });
            }
            steps.add(
                    new Step(
                            IntStream.rangeClosed(1, 4)
                                    .mapToObj(step::group)
                                    .filter(key -> key != null)
                                    .findFirst()
                                    .map(Literal::of)
                                    .orElse(null),
                            ranges));
        }
        return steps;
    }
}
