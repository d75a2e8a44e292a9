package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.regex.Regex;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/// Reads the parameters of `JSON(...)` and `Dynamic(...)`.
final class DocumentTypes {
    private static final int MOST_TYPES = 254;
    private static final int MOST_PATHS = 10_000;

    private DocumentTypes() {}

    static DataType document(TypeSyntax syntax, Function<TypeSyntax, DataType> resolver) {
        int types = DynamicType.USUAL_TYPES;
        int paths = DocumentType.USUAL_PATHS;
        Map<String, DataType> typed = new HashMap<>();
        List<String> skipped = new ArrayList<>();
        List<String> patterns = new ArrayList<>();
        for (TypeSyntax.Argument argument : syntax.arguments()) {
            switch (argument) {
                case TypeSyntax.Limit limit when limit.name().equals("max_dynamic_types") ->
                        types = atMost(limit, MOST_TYPES);
                case TypeSyntax.Limit limit when limit.name().equals("max_dynamic_paths") ->
                        paths = atMost(limit, MOST_PATHS);
                case TypeSyntax.SkippedPattern(String pattern) -> {
                    Regex _ = Regex.compile(pattern, 0);
                    patterns.add(pattern);
                }
                case TypeSyntax.Named(String word, TypeSyntax path)
                        when word.equalsIgnoreCase("SKIP") ->
                        skipped.add(
                                path.name()
                                        .replaceAll("^[`\"]|[`\"]$", "")
                                        .replaceAll("\\\\(.)", "$1"));
                case TypeSyntax.Named(String path, TypeSyntax declared) -> {
                    DataType type = resolver.apply(declared);
                    if (typed.put(path, type) != null || type.holds(DataType::isState)) {
                        throw bad(
                                "The path "
                                        + path
                                        + " needs one type, which is no AggregateFunction.");
                    }
                }
                default ->
                        throw bad(
                                "The type JSON takes paths with their types, SKIP path, SKIP REGEXP 'pattern', max_dynamic_paths = n and max_dynamic_types = n.");
            }
        }
        for (String path : typed.keySet()) {
            if (skipped.stream().anyMatch(prefix -> (path + ".").startsWith(prefix + "."))) {
                throw bad("The path " + path + " has a type, and is skipped too.");
            }
        }
        return DataType.of(new DocumentType(types, paths, typed, skipped, patterns));
    }

    static DataType dynamic(TypeSyntax syntax) {
        if (syntax.arguments().isEmpty()) {
            return DataType.DYNAMIC;
        }
        if (syntax.arguments().size() == 1
                && syntax.arguments().getFirst() instanceof TypeSyntax.Limit limit
                && limit.name().equals("max_types")) {
            return DynamicType.dynamic(atMost(limit, MOST_TYPES));
        }
        throw bad("The type Dynamic takes only max_types = n.");
    }

    private static int atMost(TypeSyntax.Limit limit, int most) {
        if (limit.value() > most) {
            throw bad(limit.name() + " can be at most " + most + ".");
        }
        return limit.value();
    }

    private static CoppiceException bad(String message) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, message);
    }
}
