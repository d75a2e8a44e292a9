package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Statement;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/// Reads the statements of a text one at a time, so that each can run before the next is parsed.
///
/// The data of an `INSERT ... VALUES` or `INSERT ... FORMAT` is not parsed here: the statement
/// comes with the range of bytes that holds it. VALUES end at a `;` outside quotes and comments.
/// Data in another format may hold any byte, so in a script it ends at an empty line or at a line
/// that holds only `;`, and in a single statement it runs to the end of the text.
public final class Script {
    /// A statement, its SQL, and where its data lies: an empty range if it has none.
    public record Entry(Command command, String sql, Dialect dialect, int dataStart, int dataEnd) {
        public boolean hasData() {
            return dataEnd > dataStart;
        }
    }

    private static final String AFTER_A_COLUMN =
            "FORMAT|FROM|AS|AND|OR|NOT|IN|IS|I?LIKE|BETWEEN|THEN|ELSE|WHEN|END|ASC|DESC|WHERE|GROUP|HAVING|ORDER|LIMIT|UNION|SETTINGS";

    private final byte[] text;
    private final int length;
    private final ScriptCursor cursor;
    private Dialect dialect = Dialect.CLICKHOUSE;
    private @Nullable IntUnaryOperator statementEnds;
    private int counted;
    private int line = 1;
    private int column = 1;

    private Script(byte[] text, int length) {
        this.text = text;
        this.length = length;
        this.cursor = new ScriptCursor(text, length);
    }

    /// A script of any number of statements.
    public static Script of(byte[] text) {
        return new Script(text, text.length);
    }

    /// Has the statements from here on read in a dialect.
    public Script in(Dialect chosen) {
        if (!chosen.equals(dialect)) {
            dialect = chosen;
            statementEnds = chosen.statementEnds(text, length);
        }
        return this;
    }

    public static Entry single(byte[] text, int length, boolean complete) {
        return single(text, length, complete, Dialect.CLICKHOUSE);
    }

    /// The one statement in the first `length` bytes. A second statement is refused.
    ///
    /// If the text goes on beyond these bytes, pass `complete = false` and more than
    /// [Limits#STATEMENT_BYTES] of them. The statement must then be an INSERT with data, which
    /// starts at `dataStart` and runs through the rest of the text, a closing `;` included.
    public static Entry single(byte[] text, int length, boolean complete, Dialect dialect) {
        Script script = new Script(text, length).in(dialect);
        if (!script.hasNext()
                && complete
                && !new String(text, 0, length, StandardCharsets.UTF_8)
                        .replace(';', ' ')
                        .isBlank()) {
            // Tools that split a file at each `;` send the comments at its end as a statement.
            return new Entry(
                    new Command(new Statement.Settled(), List.of(), null),
                    "",
                    dialect,
                    length,
                    length);
        }
        if (!script.hasNext()) {
            throw complete
                    ? Position.START.error(ErrorCode.SYNTAX_ERROR, "The query is empty.")
                    : SyntaxErrors.tooLong(Position.START);
        }
        Entry entry = script.read(false, complete);
        if (script.hasNext()) {
            throw script.position(script.cursor.offset())
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "A second statement starts here. Send one at a time.");
        }
        return entry;
    }

    /// Whether a text begins with an INSERT whose rows follow it. Nothing is parsed.
    public static boolean startsInsertOfData(byte[] text) {
        Script script = new Script(text, text.length);
        return script.hasNext() && script.skipInsertHead(text.length) != null;
    }

    ScriptCursor cursor() {
        return cursor;
    }

    /// Whether anything but comments, white space and `;` is left.
    public boolean hasNext() {
        for (cursor.skipBlanks(); cursor.at(';'); cursor.skipBlanks()) {
            cursor.skipToken();
        }
        return !cursor.atEnd();
    }

    /// Parses the next statement. After a syntax error, reading can go on with the one that
    /// follows.
    public Entry next() {
        if (!hasNext()) {
            throw new IllegalStateException("The script has no more statements");
        }
        return read(true, true);
    }

    private Entry read(boolean inScript, boolean complete) {
        int start = cursor.offset();
        Position position = position(start);
        long limit = (long) start + Limits.STATEMENT_BYTES;
        String format = skipInsertHead(limit);
        if (statementEnds != null
                && (format == null || (format.equals("VALUES") && !isLastWord()))) {
            // The format Values has ClickHouse's literals.
            format = null;
            cursor.moveTo(statementEnds.applyAsInt(start));
        } else if (format == null) {
            cursor.moveTo(start);
            cursor.skipToSemicolon(limit);
        }
        int end = cursor.offset();
        if (end > limit || (!complete && (format == null || cursor.atEnd()))) {
            cursor.moveTo(length);
            throw SyntaxErrors.tooLong(position);
        }
        int dataStart = end;
        int clauseStart = -1;
        if (format != null) {
            boolean values = format.equals("VALUES");
            dataStart = values ? startOfValues() : startOfData();
            if (values && complete) {
                clauseStart = cursor.skipValues();
            } else {
                cursor.moveTo(
                        inScript || onlyEndOfStatement(dataStart, complete)
                                ? endOfBlock(dataStart)
                                : length);
            }
        }
        String sql = new String(text, start, end - start, StandardCharsets.UTF_8).stripTrailing();
        Command command =
                format != null && position.equals(Position.START)
                        ? InsertClauses.head(sql, dialect)
                        : Parser.command(sql, position, dialect);
        if (clauseStart < 0
                || !(command.statement() instanceof Statement.InsertData insert)
                || insert.through() != null
                || insert.onConflict() != null) {
            return new Entry(command, sql, dialect, dataStart, cursor.offset());
        }
        return new Entry(
                InsertClauses.joined(command, insert, onConflict(clauseStart)),
                sql + " ... " + textFrom(clauseStart),
                dialect,
                dataStart,
                clauseStart);
    }

    private boolean isLastWord() {
        int end = cursor.offset();
        cursor.skipBlanks();
        boolean last = cursor.atEnd() || cursor.at(';');
        cursor.moveTo(end);
        return last;
    }

    private Statement.OnConflict onConflict(int start) {
        return InsertClauses.onConflict(textFrom(start), position(start), Dialect.CLICKHOUSE);
    }

    private String textFrom(int start) {
        return new String(text, start, cursor.offset() - start, StandardCharsets.UTF_8)
                .stripTrailing();
    }

    /// The rows of a VALUES list, as their length in bytes, and the clause that follows them.
    public record Values(int length, Statement.@Nullable OnConflict onConflict) {}

    /// Splits VALUES that came apart from their statement.
    public static Values values(byte[] data) {
        Script script = of(data);
        int clauseStart = script.cursor.skipValues();
        return clauseStart < 0 || script.hasNext()
                ? new Values(data.length, null)
                : new Values(clauseStart, script.onConflict(clauseStart));
    }

    /// Moves past `INSERT ... VALUES` or `INSERT ... FORMAT name`, and gives the last word. Null
    /// for any other statement.
    private @Nullable String skipInsertHead(long limit) {
        String previous = cursor.nextWord();
        if (!previous.equals("INSERT")) {
            return null;
        }
        int depth = 0;
        for (cursor.skipBlanks();
                !cursor.atEnd() && cursor.offset() <= limit;
                cursor.skipBlanks()) {
            String word = cursor.nextWord();
            if (word.equals(";")) {
                return null;
            }
            if (word.equals("SELECT") || word.equals("WITH")) {
                return skipQueryOfInput(depth, limit);
            }
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
            boolean isName = depth > 0 || List.of("INTO", ".", "=", "SET", ",").contains(previous);
            if (!isName && word.equals("VALUES")) {
                return word;
            }
            if (!isName && word.equals("FORMAT")) {
                cursor.skipBlanks();
                return cursor.atEnd() || cursor.at(';') ? null : cursor.nextWord();
            }
            previous = word;
        }
        return null;
    }

    /// Data follows an INSERT's query only if that calls `input()`, and ends in `FORMAT name`.
    private @Nullable String skipQueryOfInput(int open, long limit) {
        boolean readsInput = false;
        String previous = "";
        int depth = open;
        for (cursor.skipBlanks();
                !cursor.atEnd() && cursor.offset() <= limit;
                cursor.skipBlanks()) {
            String word = cursor.nextWord();
            cursor.skipBlanks();
            if (word.equals(";") || cursor.atEnd()) {
                return null;
            }
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
            readsInput |=
                    word.equals("INPUT")
                            && cursor.at('(')
                            && List.of("FROM", "JOIN", ",").contains(previous);
            if (readsInput && depth == 0 && word.equals("FORMAT")) {
                int after = cursor.offset();
                String name = cursor.nextWord();
                // A column may be called format.
                if (name.matches("[A-Z]\\w+") && !name.matches(AFTER_A_COLUMN)) {
                    return name;
                }
                cursor.moveTo(after);
            }
            previous = word;
        }
        return null;
    }

    private int startOfValues() {
        cursor.skipBlanks();
        return cursor.offset();
    }

    /// Data starts on the next line, or after the spaces that follow the format's name. More white
    /// space may be an empty value.
    private int startOfData() {
        int index = cursor.offset();
        while (index < length
                && (text[index] == ' ' || text[index] == '\t' || text[index] == '\r')) {
            index++;
        }
        return index < length && text[index] == '\n' ? index + 1 : index;
    }

    /// Whether a `;` follows the format's name on its line, and nothing else: the data is
    /// elsewhere.
    private boolean onlyEndOfStatement(int dataStart, boolean complete) {
        return complete && endsAtOnce(dataStart) && isBlank(dataStart + 1, length);
    }

    private boolean endsAtOnce(int dataStart) {
        return dataStart < length && text[dataStart] == ';' && text[dataStart - 1] != '\n';
    }

    private int endOfBlock(int dataStart) {
        if (endsAtOnce(dataStart)) {
            return dataStart;
        }
        int start = dataStart;
        while (start < length) {
            int end = cursor.endOfLine(start);
            boolean empty = end == start || (end == start + 1 && text[start] == '\r');
            if (empty || (text[start] == ';' && isBlank(start + 1, end))) {
                return start;
            }
            start = end + 1;
        }
        return length;
    }

    private boolean isBlank(int from, int to) {
        for (int i = from; i < to; i++) {
            if (text[i] != ' ' && text[i] != '\r' && text[i] != '\n') {
                return false;
            }
        }
        return true;
    }

    private Position position(int offset) {
        for (; counted < offset; counted++) {
            if (text[counted] == '\n') {
                line++;
                column = 1;
            } else if ((text[counted] & 0xC0) != 0x80) {
                column++;
            }
        }
        return new Position(line, column);
    }
}
