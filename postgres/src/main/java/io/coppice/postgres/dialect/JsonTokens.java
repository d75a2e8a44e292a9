package io.coppice.postgres.dialect;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Marks the keywords of SQL/JSON, of NORMALIZE and of VARIADIC. None but the last is reserved, so
/// `JSON_OBJECT(key VALUE value)` takes two columns.
final class JsonTokens {
    private static final Pattern FUNCTION =
            Pattern.compile("JSON(_(OBJECT|ARRAY)(AGG)?|_SERIALIZE|_EXISTS|_VALUE|_QUERY|_TABLE)?");
    private static final Pattern TEST =
            Pattern.compile(
                    "(JSON( VALUE| SCALAR| ARRAY| OBJECT)?( WITH(OUT)? UNIQUE( KEYS)?)?|(NFK?[CD] )?NORMALIZED)(?= )");
    private static final Pattern FORMAT = Pattern.compile("FORMAT JSON( ENCODING UTF8)?(?= )");
    private static final int LONGEST_PHRASE = 5;

    /// The words after which an expression starts or goes on.
    private static final Set<String> BEFORE_OPERAND =
            Set.of(
                    "AND",
                    "AS",
                    "BETWEEN",
                    "BY",
                    "CASE",
                    "DEFAULT",
                    "DISTINCT",
                    "ELSE",
                    "FROM",
                    "ILIKE",
                    "LIKE",
                    "NOT",
                    "OR",
                    "RETURNING",
                    "SELECT",
                    "THEN",
                    "WHEN",
                    "WHERE");

    /// The words after which a name with parentheses is that of a table or of a plain function.
    private static final Set<String> BEFORE_NAME =
            Set.of(
                    ".",
                    "COPY",
                    "EXISTS",
                    "INTO",
                    "RECURSIVE",
                    "REFERENCES",
                    "TABLE",
                    "VIEW",
                    "WITH");

    private final List<Token> tokens;
    private final List<Token> kept = new ArrayList<>();

    /// For each open parenthesis, the function that it belongs to, or the word before it.
    private final Deque<String> open = new ArrayDeque<>(List.of(""));

    private int next;

    private JsonTokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    /// The tokens with each phrase as one.
    static List<Token> marked(List<Token> tokens) {
        JsonTokens marker = new JsonTokens(tokens);
        while (marker.next < tokens.size()) {
            marker.step();
        }
        return marker.kept;
    }

    private void step() {
        CommonToken token = (CommonToken) tokens.get(next);
        String word = word(0);
        boolean inJson =
                open.element().startsWith("JSON") && FUNCTION.matcher(open.element()).matches();
        if (token.getType() == SqlLexer.OPEN) {
            open.push(word(1).equals("SELECT") ? "" : word(-1));
        } else if (token.getType() == SqlLexer.CLOSE && open.size() > 1) {
            open.pop();
        } else if (word.startsWith("JSON")
                && word(1).equals("(")
                && FUNCTION.matcher(word).matches()
                && !BEFORE_NAME.contains(word(-1))) {
            if (word.equals("JSON_TABLE")) {
                throw Lexemes.position(token)
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "JSON_TABLE is not supported. Use jsonb_to_recordset, or jsonb_path_query with JSON_VALUE.");
            }
            token.setType(SqlParser.JSON_FUNCTION);
        } else if (word(-1).equals("IS") || (word(-1).equals("NOT") && word(-2).equals("IS"))) {
            phrase(TEST, SqlParser.TEXT_TEST);
        } else if (inJson && word.equals("FORMAT")) {
            phrase(FORMAT, SqlParser.JSON_FORMAT);
        } else if (inJson && (word.equals("VALUE") || word.equals("PASSING")) && followsOperand()) {
            token.setType(word.equals("VALUE") ? SqlParser.JSON_VALUE : SqlParser.JSON_PASSING);
        } else if (word.equals("VARIADIC") && (word(-1).equals("(") || word(-1).equals(","))) {
            token.setType(SqlParser.VARIADIC);
        } else if (open.element().equals("NORMALIZE")
                && word(-1).equals(",")
                && word.matches("NFK?[CD]")) {
            token.setType(SqlLexer.STRING);
            token.setText("'" + word + "'");
        }
        kept.add(token);
        next++;
    }

    private boolean followsOperand() {
        int type = kept.getLast().getType();
        String before = word(-1);
        return type != SqlParser.JSON_VALUE
                && type != SqlParser.JSON_PASSING
                && !BEFORE_OPERAND.contains(before)
                && (before.isEmpty()
                        || before.equals(")")
                        || before.equals("]")
                        || before.chars().anyMatch(Character::isLetterOrDigit));
    }

    /// Makes one token of the words that a pattern matches here, if any.
    private void phrase(Pattern pattern, int type) {
        Matcher found =
                pattern.matcher(
                        IntStream.range(0, LONGEST_PHRASE)
                                .mapToObj(ahead -> word(ahead) + " ")
                                .collect(Collectors.joining()));
        if (found.lookingAt()) {
            CommonToken token = (CommonToken) tokens.get(next);
            token.setType(type);
            token.setText(found.group());
            next += (int) found.group().chars().filter(character -> character == ' ').count();
        }
    }

    private String word(int ahead) {
        int index = next + ahead;
        return index < 0
                        || index >= tokens.size()
                        || tokens.get(index).getType() == SqlLexer.STRING
                        || tokens.get(index).getType() == SqlLexer.QUOTED_IDENTIFIER
                ? ""
                : tokens.get(index).getText().toUpperCase(Locale.ROOT);
    }
}
