package io.coppice.postgres.script;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.dialect.ClickHouseOnPostgresPort;
import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.postgres.dialect.PostgresScanner;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.parse.InsertClauses;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.antlr.v4.runtime.Token;

/// Splits the text of a PostgreSQL client into statements, and parses them.
public final class PostgresScript {
    private static final Set<String> LISTINGS =
            Set.of("TABLES", "DATABASES", "PROCESSLIST", "GRANTS", "USERS", "ROLES");
    private static final Set<String> BEFORE_NAME = Set.of("INTO", ".", "=", "SET", ",", "DEFAULT");

    /// One statement as the client wrote it.
    ///
    /// @param before the characters of the client's text that precede it
    /// @param parameters the highest number after `$`
    public record Entry(String sql, int before, int parameters) {
        /// Which character of the client's text a place in the statement is, counted from 1. It is
        /// 0 if there is no such place.
        public int origin(Position position) {
            int offset = 0;
            for (int line = 1; line < position.line(); line++) {
                offset = sql.indexOf('\n', offset) + 1;
                if (offset == 0) {
                    return 0;
                }
            }
            return position.column() - 1 > sql.codePointCount(offset, sql.length())
                    ? 0
                    : before + sql.codePointCount(0, offset) + position.column();
        }
    }

    private PostgresScript() {}

    /// The statements that are not empty.
    public static List<Entry> split(String text) {
        List<Entry> entries = new ArrayList<>();
        PostgresScanner scanner = new PostgresScanner(text, Position.START);
        int counted = 0;
        int before = 0;
        while (scanner.next()) {
            int start = scanner.start();
            int end = start;
            int parameters = 0;
            for (boolean more = true; more && scanner.symbol() != ';'; more = scanner.next()) {
                end = scanner.end();
                if (scanner.lexeme() == PostgresScanner.Lexeme.PARAMETER) {
                    parameters =
                            Math.max(
                                    parameters,
                                    Lexemes.parameter(
                                                    scanner.written(),
                                                    scanner.position(scanner.start()))
                                            .number());
                }
            }
            if (end > start) {
                before += text.codePointCount(counted, start);
                counted = start;
                entries.add(new Entry(text.substring(start, end), before, parameters));
            }
        }
        return entries;
    }

    /// The first three words or symbols of a statement, in upper case. Those that it lacks are
    /// empty.
    public static List<String> firstWords(String sql) {
        PostgresScanner scanner = new PostgresScanner(sql, Position.START);
        List<String> words = new ArrayList<>();
        while (words.size() < 3) {
            words.add(scanner.next() ? scanner.upperCase() : "");
        }
        return words;
    }

    /// Parses a statement.
    ///
    /// @param spelling gives a variable's name as SHOW prints it
    /// @param session the dialect that will bind it
    public static ConnectionStatement parse(
            Entry entry, UnaryOperator<String> spelling, Dialect session) {
        String sql = entry.sql();
        Dialect dialect = ClickHouseOnPostgresPort.reading(session);
        String verb = firstWords(sql).getFirst();
        if (verb.equals("ANALYZE") || verb.equals("VACUUM")) {
            // Statistics are always fresh, and merges free the room of deleted rows.
            return new ConnectionStatement.Needless(verb);
        }
        if (CursorBuilder.VERBS.contains(verb)) {
            return new CursorBuilder(entry, dialect)
                    .build(query -> parse(query, spelling, session));
        }
        ConnectionStatement statement =
                isAboutConnection(sql)
                        ? new ConnectionBuilder(sql, spelling, dialect)
                                .build(
                                        Parser.parse(
                                                        sql,
                                                        text -> connectionTokens(text, dialect),
                                                        SqlParser::singleConnectionStatement)
                                                .connectionStatement())
                        : forEngine(sql, dialect);
        if (entry.parameters() > 0
                && !(statement instanceof ConnectionStatement.Run run
                        && takesParameters(run.command().statement()))) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_QUERY_PARAMETER,
                    "Only SELECT, INSERT, UPDATE, DELETE, MERGE and EXPLAIN take parameters");
        }
        return statement;
    }

    private static List<Token> connectionTokens(String sql, Dialect dialect) {
        List<Token> tokens = PostgresDialect.POSTGRESQL.connectionTokens(sql);
        return dialect.isStandard() ? tokens : ClickHouseOnPostgresPort.own(tokens);
    }

    /// Any other statement might store the `$1`.
    private static boolean takesParameters(Statement statement) {
        return statement instanceof Statement.Select
                || statement instanceof Statement.InsertData
                || statement instanceof Statement.InsertSelect
                || statement instanceof Statement.Update
                || statement instanceof Statement.Delete
                || statement instanceof Statement.Merge
                || statement instanceof Statement.Explain;
    }

    /// Which of the grammar's two kinds of statement it is. Those that Coppice lacks are refused.
    private static boolean isAboutConnection(String sql) {
        List<String> words = firstWords(sql);
        String verb = words.getFirst();
        String second = words.get(1);
        return switch (verb) {
            case "BEGIN",
                    "START",
                    "COMMIT",
                    "END",
                    "ROLLBACK",
                    "ABORT",
                    "SAVEPOINT",
                    "RELEASE",
                    "RESET",
                    "DISCARD",
                    "DEALLOCATE",
                    "UNLISTEN",
                    "COPY" ->
                    true;

            case "LISTEN", "NOTIFY" -> throw unsupported(verb + " is not supported");
            case "SHOW" ->
                    second.equals("TIME")
                            || second.equals("TRANSACTION")
                            || words.getLast().equals(".")
                            || (words.getLast().isEmpty() && !LISTINGS.contains(second));
            case "SET" -> !setsSeveral(sql) && !second.equals("ROLE") && !second.equals("DEFAULT");
            default -> false;
        };
    }

    /// `SET a = 1, b = 2` is for the engine's settings.
    private static boolean setsSeveral(String sql) {
        int assignments = 0;
        for (PostgresScanner scanner = new PostgresScanner(sql, Position.START); scanner.next(); ) {
            assignments += scanner.symbol() == '=' ? 1 : 0;
        }
        return assignments > 1;
    }

    private static ConnectionStatement.Run forEngine(String sql, Dialect dialect) {
        PostgresScanner scanner = new PostgresScanner(sql, Position.START);
        boolean listsRows = skipInsertHead(scanner);
        ConnectionStatement.Run bulk =
                listsRows && dialect.isStandard() ? ListedRows.insert(sql, scanner, dialect) : null;
        if (bulk != null) {
            return bulk;
        }
        if (!listsRows || dialect.isStandard()) {
            Command command = Parser.command(sql, dialect);
            if (command.format() != null) {
                throw withFormat();
            }
            return new ConnectionStatement.Run(command, sql, "");
        }
        String head = sql.substring(0, scanner.end());
        Command command = InsertClauses.head(head, dialect);
        String rows = PostgresRows.read(sql, scanner);
        String clause = sql.substring(scanner.start());
        if (clause.isEmpty()) {
            return new ConnectionStatement.Run(command, head, rows);
        }
        Position start = scanner.position(scanner.start());
        if (!(command.statement() instanceof Statement.InsertData insert)
                || insert.onConflict() != null) {
            throw start.error(ErrorCode.SYNTAX_ERROR, "An INSERT takes one ON CONFLICT.");
        }
        return new ConnectionStatement.Run(
                InsertClauses.joined(
                        command, insert, InsertClauses.onConflict(clause, start, dialect)),
                head + " ... " + clause,
                rows);
    }

    /// Moves to the word VALUES of an INSERT, and says whether there is one.
    private static boolean skipInsertHead(PostgresScanner scanner) {
        if (!scanner.next() || !scanner.is("INSERT")) {
            return false;
        }
        int depth = 0;
        String previous = "";
        while (scanner.next() && !scanner.is("SELECT") && !scanner.is("WITH")) {
            depth += scanner.symbol() == '(' ? 1 : scanner.symbol() == ')' ? -1 : 0;
            if (depth == 0 && !BEFORE_NAME.contains(previous)) {
                if (scanner.is("FORMAT")) {
                    throw withFormat();
                }
                if (scanner.is("VALUES")) {
                    return true;
                }
            }
            previous = scanner.upperCase();
        }
        return false;
    }

    private static CoppiceException withFormat() {
        return unsupported("FORMAT is not for the PostgreSQL port. Use COPY");
    }

    static CoppiceException unsupported(String message) {
        return new CoppiceException(ErrorCode.NOT_IMPLEMENTED, message);
    }
}
