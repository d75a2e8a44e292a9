package io.coppice.sql.dialect;

import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Turns the spellings of a document's paths into names that the grammar knows.
///
/// | written | read as |
/// |---|---|
/// | `doc.^a`, `doc.a.:Int64` | the parts `^a` and `:Int64` of a name |
/// | `doc.a[]` | `doc.a.:Array(JSON)` |
/// | `doc.from` | a name, whatever the word |
/// | `v:a`, `v:a.b`, `x[1].b` | a value's field |
/// | `JSON(a.b UInt8)` | one name with a dot in it |
final class PathTokens {
    private final List<Token> tokens;
    private final List<Token> result = new ArrayList<>();
    private int next;
    // The `?` that still wait for their `:`, and the open parentheses since `JSON(`.
    private int conditions;
    private int depthInType;
    private boolean inFields;

    private PathTokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    static List<Token> of(List<Token> tokens) {
        PathTokens paths = new PathTokens(tokens);
        while (paths.next < tokens.size()) {
            paths.take(tokens.get(paths.next++));
        }
        return paths.result;
    }

    private void take(Token token) {
        Token last = result.isEmpty() ? null : result.getLast();
        if (last == null || next == tokens.size()) {
            result.add(token);
        } else if (token.getType() == SqlLexer.DOT && (isName(last) || closes(last))) {
            dot(token, last);
        } else if (is(token, ":")
                && conditions == 0
                && (isName(last) || closes(last))
                && touch(last, token)
                && touch(token, tokens.get(next))
                && isName(tokens.get(next))) {
            field(token);
        } else if (token.getType() == SqlLexer.OPEN_SQUARE
                && tokens.get(next).getType() == SqlLexer.CLOSE_SQUARE
                && endsPath()) {
            result.add(made(token, inFields ? SqlParser.FIELD_DOT : SqlLexer.DOT, "."));
            result.add(named(tokens.get(next++), ":Array(JSON)"));
        } else {
            inFields = false;
            conditions = Math.max(0, conditions + (is(token, "?") ? 1 : is(token, ":") ? -1 : 0));
            if (token.getType() == SqlLexer.OPEN
                    && (depthInType > 0
                            || (last.getText().equalsIgnoreCase("JSON") && !isFormat()))) {
                depthInType++;
            } else if (token.getType() == SqlLexer.CLOSE && depthInType > 0) {
                depthInType--;
            }
            result.add(token);
        }
    }

    private boolean isFormat() {
        return result.size() > 1 && result.get(result.size() - 2).getType() == SqlLexer.FORMAT;
    }

    private void dot(Token dot, Token last) {
        Token after = tokens.get(next);
        if (depthInType > 0 && isName(last) && isName(after)) {
            result.set(result.size() - 1, named(last, name(last) + "." + name(after)));
            next++;
        } else if ((is(after, "^") || is(after, ":"))
                && next + 1 < tokens.size()
                && isName(tokens.get(next + 1))) {
            inFields |= closes(last);
            result.add(inFields ? made(dot, SqlParser.FIELD_DOT, ".") : dot);
            result.add(named(tokens.get(next + 1), after.getText() + name(tokens.get(next + 1))));
            next += 2;
        } else if (isName(after) && (inFields || closes(last))) {
            field(dot);
        } else {
            result.add(dot);
            // A matcher may follow a table's name, and `null` is a subcolumn.
            if (isWord(after)
                    && touch(dot, after)
                    && after.getType() != SqlLexer.NULL
                    && next + 1 < tokens.size()
                    && tokens.get(next + 1).getType() != SqlLexer.OPEN) {
                result.add(made(tokens.get(next++), SqlLexer.IDENTIFIER, after.getText()));
            }
        }
    }

    private void field(Token mark) {
        inFields = true;
        result.add(made(mark, SqlParser.FIELD_DOT, "."));
        result.add(named(tokens.get(next), name(tokens.get(next++))));
    }

    /// Whether the last tokens are a name with a dot, and not that of a type.
    private boolean endsPath() {
        int first = result.size() - 1;
        while (first >= 2 && is(result.get(first - 1), ".")) {
            first -= 2;
        }
        return first < result.size() - 1
                && isName(result.getLast())
                && (first == 0
                        || !(is(result.get(first - 1), "::")
                                || result.get(first - 1).getType() == SqlLexer.AS));
    }

    private static boolean is(Token token, String text) {
        return token.getText().equals(text);
    }

    private static boolean closes(Token token) {
        return token.getType() == SqlLexer.CLOSE
                || token.getType() == SqlLexer.FRACTION
                || token.getType() == SqlLexer.CLOSE_SQUARE;
    }

    private static boolean touch(Token one, Token other) {
        return one.getStopIndex() + 1 == other.getStartIndex();
    }

    private static boolean isWord(Token token) {
        char first = token.getText().charAt(0);
        return token.getType() != SqlLexer.STRING && (Character.isLetter(first) || first == '_');
    }

    private static boolean isName(Token token) {
        return token.getType() == SqlLexer.IDENTIFIER
                || token.getType() == SqlLexer.QUOTED_IDENTIFIER
                || isWord(token);
    }

    private static String name(Token token) {
        String text = token.getText();
        if (token.getType() != SqlLexer.QUOTED_IDENTIFIER) {
            return text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1)
                .replace(quote + quote, quote)
                .replaceAll("\\\\([\\\\`\"])", "$1");
    }

    private static Token named(Token place, String name) {
        return made(
                place,
                SqlLexer.QUOTED_IDENTIFIER,
                "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`");
    }

    private static Token made(Token place, int type, String text) {
        CommonToken token = new CommonToken(place);
        token.setType(type);
        token.setText(text);
        return token;
    }
}
