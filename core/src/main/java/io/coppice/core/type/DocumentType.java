package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;

/// ClickHouse's `JSON`: an object that is known by its paths, such as `a.b`.
///
/// A value is JSON text without blanks, with its paths in order, and without `null` or empty
/// objects. A typed path always has a value. Any other has the type that its text suggests.
///
/// @param typed the paths that have a declared type
/// @param skipped paths that are dropped on the way in, with all below them
/// @param skippedPatterns regular expressions for more of those
public record DocumentType(
        int maxTypes,
        int maxPaths,
        Map<String, DataType> typed,
        List<String> skipped,
        List<String> skippedPatterns)
        implements BaseType {
    public static final int USUAL_PATHS = 1024;
    public static final DocumentType PLAIN = limitedTo(DynamicType.USUAL_TYPES, USUAL_PATHS);

    // What a stored label is. The labels of typed paths come first, in the order of their types.
    private static final int TYPED = 0;
    private static final int SKIPPED = 1;
    private static final int PATTERN = 2;

    public DocumentType {
        typed = Collections.unmodifiableMap(new TreeMap<>(typed));
        skipped = skipped.stream().distinct().sorted().toList();
        skippedPatterns = skippedPatterns.stream().distinct().sorted().toList();
    }

    private static DocumentType limitedTo(int types, int paths) {
        return new DocumentType(types, paths, Map.of(), List.of(), List.of());
    }

    /// The type of the objects inside this one's arrays.
    public DocumentType nested() {
        return limitedTo(maxTypes / 2, maxPaths / 4);
    }

    /// The type of the object at a path.
    public DocumentType below(String path) {
        Map<String, DataType> inner = new HashMap<>();
        typed.forEach((name, type) -> {
            if (name.startsWith(path + ".")) {
                inner.put(name.substring(path.length() + 1), type);
            }
        });
        return new DocumentType(maxTypes, maxPaths, inner, List.of(), List.of());
    }

    @Override
    public Kind kind() {
        return Kind.DOCUMENT;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String parameters() {
        return spell(DataType::toString);
    }

    /// The parameters, with another spelling of the paths' types.
    public String spell(Function<DataType, String> spelling) {
        StringJoiner all = new StringJoiner(", ", "(", ")").setEmptyValue("");
        if (maxTypes != DynamicType.USUAL_TYPES) {
            all.add("max_dynamic_types=" + maxTypes);
        }
        if (maxPaths != USUAL_PATHS) {
            all.add("max_dynamic_paths=" + maxPaths);
        }
        typed.forEach((path, type) -> all.add(name(path) + " " + spelling.apply(type)));
        skipped.forEach(path -> all.add("SKIP " + name(path)));
        skippedPatterns.forEach(pattern -> all.add("SKIP REGEXP " + DataType.quote(pattern)));
        return all.toString();
    }

    private static String name(String path) {
        return path.equalsIgnoreCase("skip") ? "`" + path + "`" : TupleType.fieldName(path);
    }

    @Override
    public TypeDescriptor descriptor() {
        List<DataType.Label> labels = new ArrayList<>();
        typed.keySet().forEach(path -> labels.add(new DataType.Label(path, TYPED)));
        skipped.forEach(path -> labels.add(new DataType.Label(path, SKIPPED)));
        skippedPatterns.forEach(pattern -> labels.add(new DataType.Label(pattern, PATTERN)));
        return TypeDescriptor.EMPTY
                .withSize(maxPaths, maxTypes)
                .withMembers(List.copyOf(typed.values()), labels);
    }

    static DocumentType restore(TypeDescriptor stored) {
        Map<String, DataType> typed = new HashMap<>();
        for (int i = 0; i < stored.elements().size(); i++) {
            typed.put(stored.labels().get(i).name(), stored.elements().get(i));
        }
        return new DocumentType(
                stored.scale(),
                stored.size(),
                typed,
                named(stored, SKIPPED),
                named(stored, PATTERN));
    }

    private static List<String> named(TypeDescriptor stored, int role) {
        return stored.labels().stream()
                .filter(label -> label.value() == role)
                .map(DataType.Label::name)
                .toList();
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.INCORRECT_DATA;
    }

    @Override
    public String refusalCause(int length) {
        return "it is no JSON object, repeats a path, or has a value that its typed path cannot hold. The types json and jsonb, in lower case, take any JSON";
    }

    @Override
    public String keyFunction(Likeness question) {
        return "_documentKey";
    }

    @Override
    public byte[] zeroBytes() {
        return new byte[] {'{', '}'};
    }
}
