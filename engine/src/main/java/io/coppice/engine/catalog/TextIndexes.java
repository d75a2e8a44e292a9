package io.coppice.engine.catalog;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.string.Tokenizer;
import io.coppice.core.type.DataType;
import io.coppice.sql.bind.TextSearch;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax.IndexDefinition;
import io.coppice.storage.index.IndexKind;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.schema.ExpressionCodec;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// `INDEX name expression TYPE text(tokenizer = ..., preprocessor = ...)`.
///
/// Every tokenizer gets the same files, which serve any search. The options only say what the
/// search functions mean for the expression.
public final class TextIndexes {
    private static final String TOKENIZER = "tokenizer";
    private static final String PREPROCESSOR = "preprocessor";

    /// These concern only how ClickHouse lays out its own files.
    private static final String OF_LAYOUT =
            "dictionary_block_\\w+|posting_list_\\w+|max_cardinality_for_embedded_postings|bloom_filter_false_positive_rate|positions|support_phrase_search";

    private TextIndexes() {}

    /// What a table's text indexes mean for searches, where that is not the default.
    public static List<TextSearch> searches(TableDefinition table) {
        List<TextSearch> searches = new ArrayList<>();
        for (IndexDefinition index :
                Declarations.isView(table)
                        ? List.<IndexDefinition>of()
                        : Indexes.built(Declarations.syntax(table))) {
            if (isText(index)
                    && !(tokenizer(index).equals(Tokenizer.DEFAULT)
                            && option(index, PREPROCESSOR) == null)) {
                Keys.bindAll(index.expression(), table.schema().columns())
                        .forEach(indexed ->
                                searches.add(
                                        new TextSearch(
                                                indexed, tokenizer(index), preprocessor(index))));
            }
        }
        return searches;
    }

    static void check(IndexDefinition index, List<Expression> expressions, List<Column> columns) {
        expressions.forEach(expression -> checkText(index, expression.type()));
        if (!isText(index)) {
            return;
        }
        for (ExpressionSyntax argument : index.arguments()) {
            if (!nameOf(argument).matches(TOKENIZER + "|" + PREPROCESSOR + "|" + OF_LAYOUT)) {
                throw argument.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "A text index takes tokenizer = ... and preprocessor = ..., and not "
                                        + SqlText.of(argument)
                                        + ".");
            }
        }
        // LIKE needs no tokens, so an index may name a tokenizer that the functions lack.
        if (!tokenizer(index).startsWith("sparseGrams")) {
            Tokenizer _ = Tokenizer.parse(tokenizer(index));
        }
        ExpressionSyntax prepared = option(index, PREPROCESSOR);
        if (prepared != null) {
            List<String> _ = preprocessor(index);
            checkText(index, Keys.bind(prepared, columns).type());
        }
    }

    private static boolean isText(IndexDefinition index) {
        return index.type().equalsIgnoreCase("text");
    }

    private static String nameOf(ExpressionSyntax argument) {
        return argument instanceof ExpressionSyntax.Call call
                        && call.name().equals("equals")
                        && call.arguments().size() == 2
                        && call.arguments().getFirst() instanceof ExpressionSyntax.Name name
                ? name.last()
                : "";
    }

    private static @Nullable ExpressionSyntax option(IndexDefinition index, String name) {
        return index.arguments().stream()
                .filter(argument -> nameOf(argument).equals(name))
                .map(argument -> argument.children().getLast())
                .findFirst()
                .orElse(null);
    }

    private static String tokenizer(IndexDefinition index) {
        return switch (option(index, TOKENIZER)) {
            case null -> Tokenizer.DEFAULT;
            case ExpressionSyntax.StringLiteral text -> text.text();
            case ExpressionSyntax.Name name -> name.last();
            case ExpressionSyntax.Call call when call.arguments().isEmpty() -> call.name();
            case ExpressionSyntax other -> SqlText.of(other);
        };
    }

    private static List<String> preprocessor(IndexDefinition index) {
        List<String> steps = new ArrayList<>();
        String indexed = SqlText.of(index.expression());
        for (ExpressionSyntax rest = option(index, PREPROCESSOR);
                rest != null && !SqlText.of(rest).equals(indexed);
                rest = rest.children().getFirst()) {
            String function =
                    rest instanceof ExpressionSyntax.Call call && call.arguments().size() == 1
                            ? FunctionRegistry.builtIn().identityOf(call.name())
                            : null;
            if (function == null) {
                throw rest.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "A preprocessor can only apply functions of one argument to the indexed text, as lower("
                                        + indexed
                                        + ") does. Index the whole expression instead.");
            }
            steps.addFirst(function);
        }
        return steps;
    }

    /// What some of a table's declared indexes keep beside its parts, by their names.
    public static List<PartIndex> besideParts(TableDefinition table, Predicate<String> names) {
        List<PartIndex> all = new ArrayList<>();
        for (IndexDefinition index : Indexes.built(Declarations.syntax(table))) {
            if (!names.test(index.name())
                    || !Indexes.named(table.schema(), index.name()).isEmpty()) {
                continue;
            }
            for (Expression expression :
                    Keys.bindAll(index.expression(), table.schema().columns())) {
                IndexKind.TEXT.stream()
                        .filter(kind ->
                                kind.takes(expression.type())
                                        && ExpressionCodec.isStorable(expression))
                        .forEach(kind -> all.add(new PartIndex(kind, expression)));
            }
        }
        return all;
    }

    private static void checkText(IndexDefinition index, DataType type) {
        if (!IndexKind.WORDS.takes(type)) {
            throw index.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The index "
                                    + index.name()
                                    + " is over "
                                    + type
                                    + ", but "
                                    + index.type()
                                    + " needs a String or an array of them.");
        }
    }
}
