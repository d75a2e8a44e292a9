package io.coppice.engine.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.IndexDefinition;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/// Turns an INDEX clause into the skip indexes of a schema: one for each expression of a tuple, all
/// of one name.
public final class Indexes {
    private static final double BLOOM_RATE = 0.025;

    /// Filters of text are sized from the data, whatever size and hashes were declared.
    private static final double TEXT_RATE = 0.01;

    private static final List<String> TYPES =
            List.of("minmax", "set", "bloom_filter", "tokenbf_v1", "ngrambf_v1", "text");

    private record Shape(SkipIndex.Method method, int size, double falsePositiveRate) {}

    private Indexes() {}

    /// A table's indexes, but for those over an ALIAS column or a lambda, which no part can hold.
    /// Such a one changes no result, and only stays in the definition.
    static List<IndexDefinition> built(TableSyntax table) {
        Set<String> aliases =
                table.declared().stream()
                        .filter(column -> column.origin() == TableSyntax.Origin.ALIAS)
                        .map(TableSyntax.ColumnDefinition::name)
                        .collect(Collectors.toSet());
        return table.indexes().stream()
                .filter(index -> isStorable(index.expression(), aliases))
                .toList();
    }

    private static boolean isStorable(ExpressionSyntax value, Set<String> aliases) {
        return !(value instanceof ExpressionSyntax.Lambda)
                && !(value instanceof ExpressionSyntax.Name name
                        && aliases.contains(String.join(".", name.parts())))
                && value.children().stream().allMatch(child -> isStorable(child, aliases));
    }

    /// The schema with just these declared indexes. One that it has stays as it is, unless a column
    /// of it has gone or has another type.
    static TableSchema withDeclared(TableSchema schema, List<IndexDefinition> declared) {
        TableSchema result = schema;
        Set<String> names = new HashSet<>(Set.of(""));
        for (IndexDefinition index : declared) {
            if (!names.add(Catalog.checkedName(index.name()))) {
                throw index.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "The table already has an index " + index.name() + ".");
            }
            List<Expression> existing =
                    named(schema, index.name()).stream().map(SkipIndex::expression).toList();
            if (existing.isEmpty()
                    || !existing.stream()
                            .allMatch(expression ->
                                    schema.columns().containsAll(expression.columns()))) {
                result = add(result.withoutIndex(index.name()), index);
            }
        }
        for (SkipIndex index : schema.indexes()) {
            result = names.contains(index.name()) ? result : result.withoutIndex(index.name());
        }
        return result;
    }

    private static TableSchema add(TableSchema schema, IndexDefinition index) {
        List<Expression> expressions = Keys.bindAll(index.expression(), schema.columns());
        if (liesBesideParts(index, expressions)) {
            TextIndexes.check(index, expressions, schema.columns());
            return schema;
        }
        Shape shape = shape(index);
        if (expressions.isEmpty()) {
            throw index.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The index " + index.name() + " needs an expression.");
        }
        TableSchema result = schema;
        for (Expression expression : expressions) {
            checkType(index, shape.method, expression.type());
            result =
                    result.withIndex(
                            index.name(),
                            expression,
                            shape.method,
                            shape.size,
                            shape.falsePositiveRate);
        }
        return result;
    }

    /// Whether it is a text index, or a filter of the words in arrays, which is kept as one. Their
    /// files lie beside the parts, so the schema does not have them.
    private static boolean liesBesideParts(IndexDefinition index, List<Expression> expressions) {
        return index.type().equalsIgnoreCase("text")
                || (index.type().matches("(?i)(token|ngram)bf_v1")
                        && expressions.stream()
                                .anyMatch(value ->
                                        value.type().kind() == Kind.ARRAY
                                                && value.type().element().kind() == Kind.STRING));
    }

    public static List<SkipIndex> named(TableSchema schema, String name) {
        return schema.indexes().stream()
                .filter(index -> !name.isEmpty() && index.name().equals(name))
                .toList();
    }

    private static Shape shape(IndexDefinition index) {
        return switch (index.type().toLowerCase(Locale.ROOT)) {
            case "minmax" -> {
                wholeNumbers(index, 0, "minmax, without arguments");
                yield new Shape(SkipIndex.Method.MIN_MAX, 0, 0);
            }
            case "set" ->
                    new Shape(
                            SkipIndex.Method.SET,
                            wholeNumbers(index, 1, "set(most_values), with a whole number")[0],
                            0);
            case "bloom_filter" -> new Shape(SkipIndex.Method.BLOOM, 0, rate(index));
            case "tokenbf_v1" -> {
                wholeNumbers(index, 3, "tokenbf_v1(bytes, hashes, seed), with whole numbers");
                yield new Shape(SkipIndex.Method.TOKENS, 0, TEXT_RATE);
            }
            case "ngrambf_v1" -> {
                String form =
                        "ngrambf_v1(n, bytes, hashes, seed), with whole numbers and n above 0";
                int length = wholeNumbers(index, 4, form)[0];
                if (length == 0) {
                    throw misspelt(index, form);
                }
                yield new Shape(SkipIndex.Method.NGRAMS, length, TEXT_RATE);
            }
            default ->
                    throw index.position()
                            .error(
                                    ErrorCode.INCORRECT_QUERY,
                                    "Unknown index type "
                                            + index.type()
                                            + ". There are "
                                            + String.join(", ", TYPES)
                                            + "."
                                            + Suggestions.hint(index.type(), TYPES));
        };
    }

    private static int[] wholeNumbers(IndexDefinition index, int count, String form) {
        if (index.arguments().size() != count) {
            throw misspelt(index, form);
        }
        return index.arguments().stream()
                .mapToInt(argument -> {
                    if (argument instanceof ExpressionSyntax.IntegerLiteral number
                            && number.value().signum() >= 0) {
                        return number.value().min(BigInteger.valueOf(Integer.MAX_VALUE)).intValue();
                    }
                    throw misspelt(index, form);
                })
                .toArray();
    }

    private static double rate(IndexDefinition index) {
        if (index.arguments().isEmpty()) {
            return BLOOM_RATE;
        }
        if (index.arguments().size() == 1
                && index.arguments().getFirst() instanceof ExpressionSyntax.FloatLiteral rate
                && rate.value() > 0
                && rate.value() < 1) {
            return rate.value();
        }
        throw misspelt(index, "bloom_filter(rate), with a rate of false positives between 0 and 1");
    }

    private static CoppiceException misspelt(IndexDefinition index, String form) {
        return index.position()
                .error(
                        ErrorCode.BAD_ARGUMENTS,
                        "The index " + index.name() + " has wrong arguments. Write " + form + ".");
    }

    private static void checkType(IndexDefinition index, SkipIndex.Method method, DataType type) {
        boolean ofText = method == SkipIndex.Method.TOKENS || method == SkipIndex.Method.NGRAMS;
        DataType indexed =
                method == SkipIndex.Method.BLOOM && type.kind() == Kind.ARRAY
                        ? type.element()
                        : type;
        if (ofText
                ? type.kind() != Kind.STRING && type.kind() != Kind.FIXED_STRING
                : !indexed.elements().isEmpty()) {
            throw index.position()
                    .error(
                            ErrorCode.ILLEGAL_COLUMN,
                            "The index "
                                    + index.name()
                                    + " is over "
                                    + type
                                    + ", but "
                                    + index.type()
                                    + (ofText ? " needs a String." : " does not take that type."));
        }
    }
}
