package io.coppice.postgres.script;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.dialect.PostgresScanner;
import io.coppice.postgres.script.ConnectionStatement.Motion;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/// Reads the statements about cursors and prepared statements. They are a few words around another
/// statement, which is parsed as any is.
final class CursorBuilder {
    static final Set<String> VERBS =
            Set.of("PREPARE", "EXECUTE", "DECLARE", "FETCH", "MOVE", "CLOSE");

    private final PostgresScript.Entry entry;
    private final Dialect dialect;
    private final PostgresScanner scanner;

    CursorBuilder(PostgresScript.Entry entry, Dialect dialect) {
        this.entry = entry;
        this.dialect = dialect;
        scanner = new PostgresScanner(entry.sql(), Position.START);
        scanner.next();
    }

    /// @param parser reads the query of a cursor
    ConnectionStatement build(Function<PostgresScript.Entry, ConnectionStatement> parser) {
        if (takes("PREPARE")) {
            String name = name();
            String types = parenthesised();
            expect("AS");
            return new ConnectionStatement.Prepare(
                    name,
                    types.isEmpty() ? List.of() : types(types),
                    PostgresScript.split(rest().sql()).stream()
                            .findFirst()
                            .orElseThrow(() -> error("a statement")));
        }
        if (takes("DECLARE")) {
            return declare(parser);
        }
        ConnectionStatement statement;
        if (takes("EXECUTE")) {
            String name = name();
            String arguments = parenthesised();
            statement =
                    new ConnectionStatement.Execute(
                            name,
                            arguments.isEmpty()
                                    ? List.of()
                                    : Parser.expression(
                                                    "tuple" + arguments, Position.START, dialect)
                                            .children());
        } else if (takes("CLOSE")) {
            statement = new ConnectionStatement.Close(takes("ALL") ? null : name());
        } else {
            statement = fetch(takes("FETCH") || !takes("MOVE"));
        }
        if (scanner.lexeme() != PostgresScanner.Lexeme.END) {
            throw error("the end of the statement");
        }
        return statement;
    }

    private List<TypeSyntax> types(String list) {
        List<TypeSyntax> types = new ArrayList<>();
        int depth = 0;
        int start = 1;
        for (PostgresScanner words = new PostgresScanner(list, Position.START); words.next(); ) {
            depth += words.symbol() == '(' ? 1 : words.symbol() == ')' ? -1 : 0;
            if (depth == 0 || (depth == 1 && words.symbol() == ',')) {
                types.add(Parser.type(list.substring(start, words.start())));
                start = words.end();
            }
        }
        return types;
    }

    private ConnectionStatement declare(
            Function<PostgresScript.Entry, ConnectionStatement> parser) {
        String name = name();
        boolean binary = false;
        boolean scrolls = true;
        while (!takes("CURSOR")) {
            if (takes("BINARY")) {
                binary = true;
            } else if (takes("NO")) {
                expect("SCROLL");
                scrolls = false;
            } else if (!takes("SCROLL") && !takes("INSENSITIVE") && !takes("ASENSITIVE")) {
                throw error("CURSOR");
            }
        }
        boolean holds = takes("WITH");
        if (holds || takes("WITHOUT")) {
            expect("HOLD");
        }
        expect("FOR");
        if (parser.apply(rest()) instanceof ConnectionStatement.Run run
                && run.command().statement() instanceof Statement.Select) {
            return new ConnectionStatement.Declare(name, binary, scrolls, holds, run);
        }
        throw error("a query");
    }

    private ConnectionStatement fetch(boolean sendsRows) {
        Motion motion = Motion.THROUGH;
        long count;
        if (scanner.is("FIRST") || scanner.is("LAST")) {
            motion = Motion.ABSOLUTE;
            count = takes("FIRST") || !takes("LAST") ? 1 : -1;
        } else if (scanner.is("ABSOLUTE") || scanner.is("RELATIVE")) {
            motion = Motion.valueOf(scanner.upperCase());
            scanner.next();
            count = number();
        } else if (takes("PRIOR")) {
            count = -1;
        } else if (takes("NEXT")) {
            count = 1;
        } else {
            long direction = takes("FORWARD") || !takes("BACKWARD") ? 1 : -1;
            count =
                    direction
                            * (takes("ALL")
                                    ? Long.MAX_VALUE
                                    : scanner.written().matches("[-+]|[0-9]+") ? number() : 1);
        }
        boolean _ = takes("FROM") || takes("IN");
        return new ConnectionStatement.Fetch(
                name(),
                count == 0 && motion == Motion.THROUGH ? Motion.RELATIVE : motion,
                count,
                sendsRows);
    }

    private long number() {
        long sign = takes("+") || !takes("-") ? 1 : -1;
        if (!scanner.written().matches("[0-9]{1,18}")) {
            throw error("a number of rows");
        }
        long number = sign * Long.parseLong(scanner.written());
        scanner.next();
        return number;
    }

    private String name() {
        String name =
                switch (scanner.lexeme()) {
                    case WORD -> Lexemes.folded(scanner.written());
                    case QUOTED_NAME -> scanner.content(Position.START).text();
                    default -> throw error("a name");
                };
        scanner.next();
        return name;
    }

    /// The next text in parentheses, with them, or nothing if none comes.
    private String parenthesised() {
        int start = scanner.start();
        int end = start;
        for (int depth = 0; scanner.symbol() == '(' || depth > 0; ) {
            depth += scanner.symbol() == '(' ? 1 : scanner.symbol() == ')' ? -1 : 0;
            end = scanner.end();
            if (!scanner.next() || depth == 0) {
                break;
            }
        }
        return entry.sql().substring(start, end);
    }

    /// The rest of the statement. What precedes it is blanked, so that errors name the right place.
    private PostgresScript.Entry rest() {
        String sql = entry.sql();
        return new PostgresScript.Entry(
                sql.substring(0, scanner.start()).replaceAll("[^\n]", " ")
                        + sql.substring(scanner.start()),
                entry.before(),
                entry.parameters());
    }

    private boolean takes(String word) {
        boolean found = scanner.is(word);
        if (found) {
            scanner.next();
        }
        return found;
    }

    private void expect(String word) {
        if (!takes(word)) {
            throw error(word);
        }
    }

    private CoppiceException error(String wanted) {
        return scanner.position(scanner.start())
                .error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected " + wanted + ".");
    }
}
