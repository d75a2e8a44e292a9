package io.coppice.postgres.script;

import io.coppice.postgres.dialect.PostgresScanner;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import java.math.BigInteger;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The rows of a long `INSERT ... VALUES`. There may be millions, so only their places in the text
/// are kept, and a row's syntax is made when it is asked for. A literal goes around the parser.
final class ListedRows extends AbstractList<List<ExpressionSyntax>> implements RandomAccess {
    /// A shorter statement is parsed as any other.
    private static final int FEWEST_CHARS = 2048;

    /// So many digits always fit a long.
    private static final int MOST_DIGITS = 18;

    private final String sql;
    private final Dialect dialect;

    /// For each row its start, its end, its line and its column.
    private final int[] places;

    private ListedRows(String sql, Dialect dialect, int[] places) {
        this.sql = sql;
        this.dialect = dialect;
        this.places = places;
    }

    /// The statement, or null if it is short or its query is more than rows.
    ///
    /// @param scanner at the word VALUES
    static ConnectionStatement.@Nullable Run insert(
            String sql, PostgresScanner scanner, Dialect dialect) {
        if (sql.length() < FEWEST_CHARS) {
            return null;
        }
        String head = sql.substring(0, scanner.end());
        IntStream.Builder places = IntStream.builder();
        int counted = 0;
        int line = 1;
        int lineStart = 0;
        do {
            if (!scanner.next() || scanner.symbol() != '(') {
                return null;
            }
            for (; counted < scanner.start(); counted++) {
                if (sql.charAt(counted) == '\n') {
                    line++;
                    lineStart = counted + 1;
                }
            }
            for (int depth = 1;
                    depth > 0;
                    depth += scanner.symbol() == '(' ? 1 : scanner.symbol() == ')' ? -1 : 0) {
                if (!scanner.next()) {
                    return null;
                }
            }
            places.add(counted).add(scanner.end()).add(line).add(counted - lineStart + 1);
        } while (scanner.next() && scanner.symbol() == ',');
        String tail = sql.substring(scanner.start());
        Command command = Parser.command(head + " (NULL) " + tail, dialect);
        if (command.format() != null
                || !(command.statement() instanceof Statement.InsertSelect insert)
                || insert.values() == null) {
            return null;
        }
        QuerySyntax rows =
                QuerySyntax.Select.allOf(
                        new Relation.Values(
                                new ListedRows(sql, dialect, places.build().toArray()),
                                insert.query().position()));
        return new ConnectionStatement.Run(
                new Command(
                        new Statement.InsertSelect(
                                insert.table(),
                                insert.alias(),
                                insert.columns(),
                                rows,
                                insert.onConflict(),
                                insert.returning()),
                        command.settings(),
                        null),
                tail.isEmpty() ? head : head + " ... " + tail,
                "");
    }

    @Override
    public int size() {
        return places.length / 4;
    }

    @Override
    public List<ExpressionSyntax> get(int index) {
        String row = sql.substring(places[4 * index], places[4 * index + 1]);
        Position start = new Position(places[4 * index + 2], places[4 * index + 3]);
        PostgresScanner scanner = new PostgresScanner(row, start);
        List<ExpressionSyntax> values = new ArrayList<>();
        for (scanner.next(); scanner.next(); ) {
            int from = scanner.start();
            Position position = scanner.position(from);
            ExpressionSyntax text =
                    scanner.lexeme() == PostgresScanner.Lexeme.STRING
                            ? scanner.content(position)
                            : null;
            int lexemes = 0;
            int to = from;
            for (int depth = 0;
                    depth > 0 || (scanner.symbol() != ',' && scanner.symbol() != ')');
                    lexemes++) {
                char symbol = scanner.symbol();
                depth +=
                        symbol == '(' || symbol == '['
                                ? 1
                                : symbol == ')' || symbol == ']' ? -1 : 0;
                to = scanner.end();
                if (!scanner.next()) {
                    break;
                }
            }
            values.add(
                    text != null && lexemes == 1 ? text : value(row.substring(from, to), position));
        }
        return values;
    }

    private ExpressionSyntax value(String text, Position position) {
        int digits = 0;
        int points = 0;
        for (int at = 0; at < text.length(); at++) {
            digits += text.charAt(at) >= '0' && text.charAt(at) <= '9' ? 1 : 0;
            points += text.charAt(at) == '.' ? 1 : 0;
        }
        boolean plain =
                digits > 0
                        && digits <= MOST_DIGITS
                        && digits + points + (text.startsWith("-") ? 1 : 0) == text.length();
        if (plain && points == 0) {
            return new ExpressionSyntax.IntegerLiteral(
                    BigInteger.valueOf(Long.parseLong(text)), position);
        }
        if (plain && points == 1) {
            return new ExpressionSyntax.FloatLiteral(Double.parseDouble(text), text, position);
        }
        return text.equalsIgnoreCase("NULL")
                ? new ExpressionSyntax.NullLiteral(position)
                : Parser.expression(text, position, dialect);
    }

    /// Comparing rows would parse them all.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ListedRows rows ? sql.equals(rows.sql) : super.equals(other);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
