package io.coppice.sql.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.sql.dialect.Dialect;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// A script as a command-line client reads it. Three things in it are the client's own business,
/// and never reach an engine: `INTO OUTFILE`, `FROM INFILE`, and `\G` in place of `;`.
public final class ClientScript {
    private static final List<String> MODES = List.of("TRUNCATE", "APPEND");

    /// A file on the client's machine.
    ///
    /// @param mode `TRUNCATE`, `APPEND`, or empty
    /// @param compression as it was named, or empty
    public record FileClause(String path, String mode, String compression) {}

    /// One statement.
    ///
    /// @param text holds the statement with its data from `start` to `end`, without the client's
    ///   clauses
    @SuppressWarnings("ArrayRecordComponent") // The script's own bytes, never compared.
    public record Step(
            Script.Entry entry,
            byte[] text,
            int start,
            int end,
            boolean vertical,
            @Nullable FileClause output,
            @Nullable FileClause input) {
        public InputStream data() {
            return new ByteArrayInputStream(
                    text, entry.dataStart(), entry.dataEnd() - entry.dataStart());
        }

        public InputStream whole() {
            return new ByteArrayInputStream(text, start, end - start);
        }
    }

    private final byte[] text;
    private final Script script;
    private final ScriptCursor cursor;
    private final UnaryOperator<String> formatOfFile;
    private Dialect dialect = Dialect.CLICKHOUSE;

    /// @param text is written over
    /// @param formatOfFile names the format of an INFILE whose statement does not
    public ClientScript(byte[] text, UnaryOperator<String> formatOfFile) {
        this.text = text;
        this.formatOfFile = formatOfFile;
        script = Script.of(text);
        cursor = script.cursor();
    }

    /// Has the statements from here on read in a dialect.
    public ClientScript in(Dialect chosen) {
        dialect = chosen;
        Script _ = script.in(chosen);
        return this;
    }

    public boolean hasNext() {
        return script.hasNext();
    }

    /// Whether typed text ends in `;` or `\G`, outside quotes and comments.
    public static boolean isComplete(String typed, Dialect dialect) {
        byte[] bytes = typed.getBytes(UTF_8);
        IntUnaryOperator ends = dialect.statementEnds(bytes, bytes.length);
        int start = 0;
        while (ends != null && start < bytes.length && ends.applyAsInt(start) < bytes.length) {
            start = ends.applyAsInt(start) + 1;
        }
        ScriptCursor words = new ScriptCursor(bytes, bytes.length);
        words.moveTo(start);
        String last = ";";
        for (words.skipBlanks(); !words.atEnd(); words.skipBlanks()) {
            String word = words.nextWord();
            last =
                    last.equals("\\") && word.equals("G")
                            ? ";"
                            : ends != null && word.equals(";") ? "" : word;
        }
        return last.equals(";");
    }

    /// The next statement. [#hasNext()] must have been true.
    public Step next() {
        int start = cursor.offset();
        boolean inserts = cursor.nextWord().equals("INSERT");
        boolean vertical = false;
        boolean namesFormat = false;
        FileClause output = null;
        FileClause input = null;
        for (cursor.skipBlanks();
                !cursor.atEnd() && !cursor.at(';') && !namesFormat;
                cursor.skipBlanks()) {
            int at = cursor.offset();
            String word = cursor.nextWord();
            if (word.equals("\\") && cursor.at('G')) {
                vertical = true;
                text[at] = ';';
                text[at + 1] = ' ';
                cursor.moveTo(at);
            } else if (word.equals("INTO") && !inserts && isFile("OUTFILE")) {
                output = file(at);
            } else if (word.equals("FROM") && inserts && isFile("INFILE")) {
                input = file(at);
            } else {
                namesFormat = inserts && (word.equals("FORMAT") || word.equals("VALUES"));
            }
        }
        if (input != null) {
            cursor.skipToSemicolon(text.length);
            byte[] alone =
                    (new String(text, start, cursor.offset() - start, UTF_8)
                                    + (namesFormat
                                            ? ""
                                            : "\nFORMAT " + formatOfFile.apply(input.path)))
                            .getBytes(UTF_8);
            return new Step(
                    Script.single(alone, alone.length, true, dialect),
                    alone,
                    0,
                    alone.length,
                    false,
                    null,
                    input);
        }
        cursor.moveTo(start);
        Script.Entry entry = script.next();
        return new Step(entry, text, start, cursor.offset(), vertical, output, null);
    }

    /// Moves past a word, if it comes next.
    private boolean take(String word) {
        cursor.skipBlanks();
        int at = cursor.offset();
        boolean found = !cursor.atEnd() && cursor.nextWord().equals(word);
        cursor.moveTo(found ? cursor.offset() : at);
        cursor.skipBlanks();
        return found;
    }

    private boolean isFile(String keyword) {
        return take(keyword) && cursor.at('\'');
    }

    /// Reads the rest of a clause, and blanks all of it, so that the other words keep their places.
    private FileClause file(int start) {
        String path = string();
        String mode = MODES.stream().filter(this::take).findFirst().orElse("");
        String compression = take("COMPRESSION") && cursor.at('\'') ? string() : "";
        for (int at = start; at < cursor.offset(); at++) {
            text[at] = text[at] == '\n' ? text[at] : (byte) ' ';
        }
        return new FileClause(path, mode, compression);
    }

    private String string() {
        TextBuffer value = new TextBuffer();
        while (cursor.at('\'')) {
            int at = cursor.offset() + 1;
            cursor.skipToken();
            int end = cursor.offset() - 1;
            if (end < at || text[end] != '\'') {
                throw new CoppiceException(
                        ErrorCode.SYNTAX_ERROR, "The file's name lacks its closing quote");
            }
            Escapes.unescape(text, at, end, value);
            if (cursor.at('\'')) {
                value.append('\'');
            }
        }
        return value.toString();
    }
}
