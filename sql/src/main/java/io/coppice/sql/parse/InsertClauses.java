package io.coppice.sql.parse;

import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/// Parses the words before and after the rows of an INSERT. A client that inserts row by row sends
/// the same ones around each, and parsing them every time would cost more than the row does.
public final class InsertClauses {
    private record Text(String sql, Position start, Dialect dialect) {}

    private static final int MOST_KEPT = 256;
    private static final int LONGEST_KEPT = 4096;
    private static final Map<Text, Command> HEADS = new ConcurrentHashMap<>();
    private static final Map<Text, Statement.OnConflict> CONFLICTS = new ConcurrentHashMap<>();

    private InsertClauses() {}

    public static Command head(String sql, Dialect dialect) {
        return kept(
                HEADS, new Text(sql, Position.START, dialect), () -> Parser.command(sql, dialect));
    }

    /// A place in the clause depends on the length of the rows, which seldom has many values.
    public static Statement.OnConflict onConflict(String sql, Position start, Dialect dialect) {
        return kept(
                CONFLICTS,
                new Text(sql, start, dialect),
                () -> Parser.onConflict(sql, start, dialect));
    }

    /// The head of an INSERT, with the clause that follows its rows.
    public static Command joined(
            Command head, Statement.InsertData insert, Statement.OnConflict clause) {
        return new Command(
                new Statement.InsertData(
                        insert.table(), insert.alias(), insert.columns(), insert.format(), clause),
                head.settings(),
                head.format());
    }

    private static <T> T kept(Map<Text, T> known, Text text, Supplier<T> parse) {
        if (known.size() > MOST_KEPT) {
            known.clear();
        }
        return text.sql.length() > LONGEST_KEPT
                ? parse.get()
                : known.computeIfAbsent(text, _ -> parse.get());
    }
}
