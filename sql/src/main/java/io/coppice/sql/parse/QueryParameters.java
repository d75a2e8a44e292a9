package io.coppice.sql.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Fills in ClickHouse's `{name:Type}`. A value becomes a quoted string that is cast to the type,
/// or for the type `Identifier` a quoted name, so it can never be read as SQL.
public final class QueryParameters {
    private static final int LONGEST_PLACEHOLDER = 4096;
    private static final Pattern PLACEHOLDER =
            Pattern.compile("\\{\\s*+(\\w++)\\s*+:\\s*+([A-Za-z][^{}]*+)}");
    private static final Pattern NESTED_TYPE =
            Pattern.compile("(?:Array|Tuple|Map)\\s*\\(.*", Pattern.DOTALL);

    private QueryParameters() {}

    /// Fills a request's text, if the request has values and its dialect has placeholders.
    public static TextBuffer fill(TextBuffer text, Map<String, String> values, Dialect dialect) {
        if (!values.isEmpty() && dialect.isStandard()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Parameters such as {name:Type} belong to ClickHouse's dialect");
        }
        return values.isEmpty() ? text : fill(text, values);
    }

    /// The text with each placeholder outside quotes and comments replaced. The data after an
    /// INSERT's FORMAT stays as it is.
    ///
    /// @param values as fields of TabSeparated: with backslash escapes, and `\N` for NULL
    public static TextBuffer fill(TextBuffer text, Map<String, String> values) {
        byte[] bytes = text.bytes();
        TextBuffer filled = new TextBuffer();
        ScriptCursor cursor = new ScriptCursor(bytes, text.size());
        int copied = 0;
        boolean inserts = false;
        boolean definesView = false;
        for (cursor.skipBlanks(); !cursor.atEnd(); cursor.skipBlanks()) {
            int start = cursor.offset();
            Matcher found =
                    cursor.at('{')
                            ? PLACEHOLDER.matcher(
                                    new String(
                                            bytes,
                                            start,
                                            Math.min(LONGEST_PLACEHOLDER, text.size() - start),
                                            StandardCharsets.ISO_8859_1))
                            : null;
            if (found != null
                    && found.lookingAt()
                    && (!definesView || values.containsKey(found.group(1)))) {
                filled.append(bytes, copied, start);
                append(
                        found.group(1),
                        new String(bytes, start + found.start(2), found.group(2).length(), UTF_8)
                                .strip(),
                        values,
                        filled);
                if (filled.size() - found.end() > 2L * Limits.STATEMENT_BYTES) {
                    throw SyntaxErrors.tooLong(Position.START);
                }
                copied = start + found.end();
                cursor.moveTo(copied);
                continue;
            }
            definesView &= !cursor.at(';');
            String word = cursor.nextWord();
            definesView |= word.equals("VIEW");
            inserts =
                    word.equals("INSERT")
                            || (inserts && !word.equals("SELECT") && !word.equals("VALUES"));
            if (inserts && word.equals("FORMAT")) {
                break;
            }
        }
        filled.append(bytes, copied, text.size());
        return filled;
    }

    private static void append(
            String name, String type, Map<String, String> values, TextBuffer out) {
        String value = values.get(name);
        if (value == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_QUERY_PARAMETER,
                    "The parameter "
                            + name
                            + " has no value. Give it as param_"
                            + name
                            + "."
                            + Suggestions.hint(name, values.keySet()));
        }
        if (type.equals("Identifier")) {
            out.append(Quoting.backticked(value));
            return;
        }
        // A value is input, so digits beyond a decimal's are rounded as an insert would, and not
        // cut.
        boolean rounds = type.contains("Decimal");
        out.append(rounds ? "_assign(" : "CAST(");
        if (value.equals("\\N")) {
            out.append("NULL");
        } else {
            byte[] field = value.getBytes(UTF_8);
            // The strings inside an array carry their own escapes.
            TextBuffer plain =
                    NESTED_TYPE.matcher(type).matches()
                            ? new TextBuffer().append(field)
                            : Escapes.unescape(field, 0, field.length, new TextBuffer());
            out.append('\'');
            Escapes.escape(plain.bytes(), 0, plain.size(), out);
            out.append('\'');
        }
        out.append(rounds ? ", CAST([] AS Array(" + type + ")))" : " AS " + type + ")");
    }
}
