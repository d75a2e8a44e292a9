package io.coppice.sql.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;

/// The `?` marks of a statement, outside its quotes and comments.
public final class Placeholders {
    private final List<String> pieces = new ArrayList<>();
    private final BitSet wholeFields = new BitSet();
    private int rowsStart = -1;

    private Placeholders() {}

    public static Placeholders in(String sql) {
        Placeholders found = new Placeholders();
        byte[] text = sql.getBytes(UTF_8);
        ScriptCursor cursor = new ScriptCursor(text, text.length);
        int copied = 0;
        int depth = 0;
        cursor.skipBlanks();
        boolean inserts = !cursor.atEnd() && cursor.nextWord().equals("INSERT");
        cursor.moveTo(0);
        boolean inRows = false;
        String previous = "";
        for (cursor.skipBlanks(); !cursor.atEnd(); cursor.skipBlanks()) {
            int start = cursor.offset();
            String word = cursor.nextWord();
            if (word.equals("?")) {
                cursor.skipBlanks();
                found.wholeFields.set(
                        found.pieces.size(),
                        inRows
                                && depth == 1
                                && (previous.equals("(") || previous.equals(","))
                                && (cursor.at(',') || cursor.at(')')));
                found.pieces.add(new String(text, copied, start - copied, UTF_8));
                copied = start + 1;
            } else if (inserts && depth == 0 && word.equals("VALUES") && found.rowsStart < 0) {
                inRows = true;
                found.rowsStart = new String(text, 0, cursor.offset(), UTF_8).length();
            } else if (inRows && depth == 0 && !word.equals("(") && !word.equals(",")) {
                inRows = false;
                found.rowsStart = Integer.MAX_VALUE;
            }
            inserts &= found.rowsStart >= 0 || !word.equals("SELECT");
            depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
            previous = word;
        }
        found.pieces.add(new String(text, copied, text.length - copied, UTF_8));
        return found;
    }

    public int count() {
        return pieces.size() - 1;
    }

    /// Whether a mark is all of one value in a row of an INSERT.
    public boolean isWholeField(int place) {
        return wholeFields.get(place);
    }

    /// Where the rows of an `INSERT ... VALUES` start, if nothing follows them and they hold all
    /// marks. Else -1.
    public int rowsStart() {
        return rowsStart >= 0 && rowsStart <= pieces.getFirst().length() ? rowsStart : -1;
    }

    /// The statement with a literal for each mark, set apart from its neighbours.
    public String filled(IntFunction<String> literals) {
        StringBuilder sql = new StringBuilder(pieces.getFirst());
        for (int place = 0; place < count(); place++) {
            sql.append(' ').append(literals.apply(place)).append(' ').append(pieces.get(place + 1));
        }
        return sql.toString();
    }
}
