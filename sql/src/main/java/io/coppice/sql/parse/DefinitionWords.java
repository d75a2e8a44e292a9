package io.coppice.sql.parse;

import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Marks the words that are keywords only in a statement that defines something, and only before
/// its query. They stay names everywhere, so no name that was free needs quotes.
final class DefinitionWords {
    private static final Set<String> VERBS =
            Set.of(
                    "CREATE",
                    "REPLACE",
                    "ALTER",
                    "DROP",
                    "UNDROP",
                    "PURGE",
                    "RENAME",
                    "EXCHANGE",
                    "ATTACH",
                    "DETACH",
                    "TRUNCATE",
                    "OPTIMIZE",
                    "REFRESH",
                    "EXISTS",
                    "SHOW");
    private static final String SUFFIX = "_WORD";
    private static final Map<String, Integer> TYPES = types();

    private DefinitionWords() {}

    private static Map<String, Integer> types() {
        Map<String, Integer> types = new HashMap<>(Map.of("TEMPORARY", SqlParser.TEMPORARY));
        for (int type = SqlParser.ALIAS_WORD; type <= SqlParser.RESET_WORD; type++) {
            types.put(SqlParser.VOCABULARY.getSymbolicName(type).replace(SUFFIX, ""), type);
        }
        return types;
    }

    static void mark(List<Token> tokens) {
        if (tokens.getFirst().getType() == SqlLexer.INSERT) {
            // INSERT INTO [TABLE] FUNCTION writes to what it defines.
            tokens.stream()
                    .limit(4)
                    .filter(token -> token.getText().equalsIgnoreCase("FUNCTION"))
                    .forEach(token -> ((CommonToken) token).setType(SqlParser.FUNCTION_WORD));
        }
        if (!VERBS.contains(tokens.getFirst().getText().toUpperCase(Locale.ROOT))) {
            return;
        }
        int depth = 0;
        for (Token token : tokens) {
            depth +=
                    token.getType() == SqlLexer.OPEN
                            ? 1
                            : token.getType() == SqlLexer.CLOSE ? -1 : 0;
            if (depth == 0 && token.getType() == SqlLexer.SELECT) {
                return;
            }
            Integer type =
                    token.getType() == SqlLexer.IDENTIFIER
                            ? TYPES.get(token.getText().toUpperCase(Locale.ROOT))
                            : null;
            if (type != null) {
                ((CommonToken) token).setType(type);
            }
        }
    }
}
