package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.DictionarySyntax;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableSyntax;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Builds the definition in a CREATE DICTIONARY.
record DictionaryBuilder(ExpressionBuilder expressions) {
    DictionarySyntax build(SqlParser.CreateDictionaryContext create) {
        List<String> key = List.of();
        String comment = null;
        Map<String, SqlParser.DictionaryClauseContext> clauses = new HashMap<>();
        for (SqlParser.DictionaryClauseContext clause : create.dictionaryClause()) {
            if (clause.PRIMARY() != null) {
                key =
                        expressions.list(clause.expressions()).stream()
                                .flatMap(part -> TableSyntax.keyParts(part).stream())
                                .map(DictionaryBuilder::keyName)
                                .toList();
            } else if (clause.identifier() == null) {
                comment = Lexemes.text(clause.STRING());
            } else {
                String name = Lexemes.name(clause.identifier()).toUpperCase(Locale.ROOT);
                if (!name.matches("SOURCE|LAYOUT|LIFETIME") || clauses.put(name, clause) != null) {
                    throw Lexemes.position(clause)
                            .error(
                                    ErrorCode.NOT_IMPLEMENTED,
                                    "A dictionary takes SOURCE, LAYOUT and LIFETIME, each once, and not "
                                            + name
                                            + ".");
                }
            }
        }
        SqlParser.DictionaryClauseContext source = clauses.get("SOURCE");
        SqlParser.DictionaryClauseContext layout = clauses.get("LAYOUT");
        if (key.isEmpty()
                || source == null
                || layout == null
                || source.dictionaryOption().size() != 1
                || layout.dictionaryOption().size() != 1) {
            throw Lexemes.position(create.tableName())
                    .error(
                            ErrorCode.INCORRECT_QUERY,
                            "A dictionary needs a key, a source and a layout, as in PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(HASHED()).");
        }
        return new DictionarySyntax(
                create.dictionaryColumn().stream().map(this::attribute).toList(),
                key,
                name(source.dictionaryOption(0)),
                options(source.dictionaryOption(0).dictionaryOption()),
                name(layout.dictionaryOption(0)),
                lifetime(clauses.get("LIFETIME")),
                comment);
    }

    private static String keyName(ExpressionSyntax part) {
        if (part instanceof ExpressionSyntax.Name name) {
            return name.last();
        }
        throw part.position()
                .error(ErrorCode.INCORRECT_QUERY, "The key of a dictionary lists columns.");
    }

    private TableSyntax.ColumnDefinition attribute(SqlParser.DictionaryColumnContext attribute) {
        for (Token flag : attribute.flag) {
            if (!flag.getText().matches("(?i)INJECTIVE|IS_OBJECT_ID")) {
                throw Lexemes.position(flag)
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                flag.getText()
                                        + " is not supported in a dictionary. Give its source a QUERY that computes the column.");
            }
        }
        return new TableSyntax.ColumnDefinition(
                Lexemes.name(attribute.identifier()),
                TypeBuilder.build(attribute.type()),
                TableSyntax.Nullability.UNSTATED,
                attribute.DEFAULT().isEmpty() ? null : expressions.build(attribute.expression(0)),
                null,
                List.of(),
                Lexemes.position(attribute));
    }

    private static String name(SqlParser.DictionaryOptionContext option) {
        if (!option.key.getText().matches("[A-Za-z]\\w*")) {
            throw Lexemes.position(option)
                    .error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected the name of an option.");
        }
        return option.key.getText().toUpperCase(Locale.ROOT);
    }

    /// `currentDatabase()` as a value is empty, which means the dictionary's own.
    private static SequencedMap<String, String> options(
            List<SqlParser.DictionaryOptionContext> written) {
        SequencedMap<String, String> options = new LinkedHashMap<>();
        for (SqlParser.DictionaryOptionContext option : written) {
            boolean isCall = !option.OPEN().isEmpty();
            if (isCall
                    && (option.identifier() == null
                            || !option.identifier()
                                    .getText()
                                    .matches("currentDatabase|hostName|tcpPort"))) {
                throw Lexemes.position(option)
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "The option " + name(option) + " takes a string or a number.");
            }
            if (!isCall) {
                options.put(
                        name(option),
                        option.STRING() != null
                                ? Lexemes.text(option.STRING())
                                : option.identifier() != null
                                        ? Lexemes.word(option.identifier())
                                        : option.number().getText());
            }
        }
        return options;
    }

    private static long lifetime(SqlParser.@Nullable DictionaryClauseContext clause) {
        if (clause == null) {
            return 0;
        }
        String seconds =
                clause.INTEGER() != null
                        ? clause.INTEGER().getText()
                        : options(clause.dictionaryOption()).getOrDefault("MAX", "");
        if (!seconds.matches("[0-9]{1,12}")) {
            throw Lexemes.position(clause)
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "Write LIFETIME(seconds), or LIFETIME(MIN seconds MAX seconds).");
        }
        return Long.parseLong(seconds);
    }
}
