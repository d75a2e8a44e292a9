package io.coppice.postgres.dialect;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.Lexemes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/// Marks the keywords of PostgreSQL's CREATE, ALTER, DROP and TRUNCATE. It leaves out the phrases
/// that ask for what is done anyway, and refuses by name what no table keeps.
final class DefinitionTokens {
    /// What follows DROP in an ALTER TABLE, unless that drops a column.
    private static final Set<String> DROPPED =
            Set.of(
                    "COLUMN",
                    "CONSTRAINT",
                    "INDEX",
                    "PARTITION",
                    "PART",
                    "DETACHED",
                    "CLUSTERING",
                    "PROJECTION",
                    "NOT",
                    "DEFAULT");

    private final List<Token> tokens;
    private final List<Token> kept = new ArrayList<>();
    private final String verb;

    /// The word after the verb, such as TABLE.
    private final String object;

    private int next;
    private int depth;
    private boolean inQuery;

    private DefinitionTokens(List<Token> tokens) {
        this.tokens = tokens;
        this.verb = word(0);
        this.object = word(1);
    }

    static List<Token> marked(List<Token> tokens) {
        DefinitionTokens marker = new DefinitionTokens(tokens);
        if (!Set.of("CREATE", "ALTER", "DROP", "TRUNCATE").contains(marker.verb)) {
            return tokens;
        }
        while (marker.next < tokens.size()) {
            marker.step();
        }
        return marker.kept;
    }

    private void step() {
        String word = word(0);
        depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
        inQuery |= word.equals("SELECT") || word.equals("UPDATE") || word.equals("WHERE");
        int needless = needless(word);
        if (needless > 0) {
            next += needless;
        } else if (inQuery) {
            kept.add(tokens.get(next++));
        } else if (object.equals("TYPE") && follows("ADD VALUE")) {
            keep(SqlParser.NEW_LABEL, 2);
        } else if (follows("SET DATA TYPE")) {
            keep(SqlLexer.TYPE, 3);
        } else if (omitsColumn(word)) {
            CommonToken column = new CommonToken(tokens.get(next));
            column.setType(SqlLexer.COLUMN);
            kept.add(tokens.get(next++));
            kept.add(column);
        } else {
            refuse(word);
            keep(typeOf(word), 1);
        }
    }

    /// How many words say nothing here. CASCADE drops no view with its table: the view stays, and
    /// fails.
    private int needless(String word) {
        boolean dropsLast =
                !verb.equals("CREATE")
                        && !inQuery
                        && next > 2
                        && (ends(1) || word(1).equals(","))
                        && !word(-1).matches("EXISTS|COLUMN|DROP|TO|,|\\.");
        return dropsLast
                        && (word.equals("RESTRICT")
                                || (word.equals("CASCADE") && !object.equals("SCHEMA")))
                ? 1
                : word.equals("CONCURRENTLY") && word(-1).equals("INDEX")
                        ? 1
                        : verb.equals("TRUNCATE")
                                        && word(1).equals("IDENTITY")
                                        && word.matches("RESTART|CONTINUE")
                                ? 2
                                : follows("WITH DATA") && ends(2)
                                        ? 2
                                        : follows("ON COMMIT PRESERVE ROWS")
                                                ? 4
                                                : word.equals("CONSTRAINT")
                                                                && !inQuery
                                                                && word(2).matches(
                                                                                "PRIMARY|NOT|NULL|DEFAULT")
                                                        ? 2
                                                        : 0;
    }

    /// Whether it is the verb of `ALTER TABLE t DROP c` or of `ALTER TABLE t RENAME c TO d`.
    private boolean omitsColumn(String word) {
        return verb.equals("ALTER")
                && object.equals("TABLE")
                && depth == 0
                && next > 2
                && (word.equals("DROP")
                        ? !DROPPED.contains(word(1))
                        : word.equals("RENAME")
                                && word(2).equals("TO")
                                && !word(1).equals("COLUMN"));
    }

    private int typeOf(String word) {
        int own = tokens.get(next).getType();
        return switch (word) {
            case "ONLY" -> word(-1).equals("ON") ? SqlParser.ONLY_TABLE : own;
            case "CASCADE" ->
                    object.equals("SCHEMA") && next > 2 && ends(1) && !word(-1).equals("EXISTS")
                            ? SqlParser.CASCADE
                            : own;
            case "ENUM" ->
                    object.equals("TYPE") && word(-1).equals("AS") ? SqlParser.ENUM_TYPE : own;
            case "BEFORE" -> object.equals("TYPE") && word(-1).isEmpty() ? SqlParser.BEFORE : own;
            default -> own;
        };
    }

    private void refuse(String word) {
        String refused =
                switch (word) {
                    case "UNIQUE" ->
                            "UNIQUE is not supported: a table has one unique key, its PRIMARY KEY.";
                    case "REFERENCES", "FOREIGN" ->
                            "Foreign keys are not supported. Leave them out.";
                    case "SERIAL", "BIGSERIAL", "SMALLSERIAL" ->
                            word(-1).matches("[,(]|ADD|COLUMN")
                                            || !word(1).matches("[,)]|NOT|PRIMARY")
                                    ? ""
                                    : "There are no sequences. Give the column an integer type, and each row its number.";
                    case "GENERATED" ->
                            word(1).matches("ALWAYS|BY")
                                    ? "Generated and identity columns are not supported. Use DEFAULT."
                                    : "";
                    case "RANGE", "LIST", "HASH" ->
                            word(-2).equals("PARTITION") && word(1).equals("(")
                                    ? "Partitions are not declared. Write PARTITION BY and an expression, or leave it out."
                                    : "";
                    default -> "";
                };
        if (!refused.isEmpty() && verb.matches("CREATE|ALTER")) {
            throw Lexemes.position(tokens.get(next)).error(ErrorCode.NOT_IMPLEMENTED, refused);
        }
    }

    private boolean ends(int ahead) {
        return word(ahead).equals(";") || word(ahead).equals("<EOF>");
    }

    private boolean follows(String phrase) {
        String[] words = phrase.split(" ", -1);
        return IntStream.range(0, words.length).allMatch(i -> words[i].equals(word(i)));
    }

    /// Keeps the next token for so many, with a type.
    private void keep(int type, int count) {
        CommonToken token = (CommonToken) tokens.get(next);
        token.setType(type);
        kept.add(token);
        next += count;
    }

    private String word(int ahead) {
        int index = next + ahead;
        return index < 0 || index >= tokens.size() || tokens.get(index).getType() == SqlLexer.STRING
                ? ""
                : tokens.get(index).getText().toUpperCase(Locale.ROOT);
    }
}
