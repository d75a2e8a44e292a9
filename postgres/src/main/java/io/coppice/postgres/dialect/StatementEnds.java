package io.coppice.postgres.dialect;

import io.coppice.core.error.CoppiceException;
import io.coppice.sql.syntax.Position;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/// Finds where the statements of a script end, by PostgreSQL's quotes and comments.
public final class StatementEnds implements IntUnaryOperator {
    private final String script;

    public StatementEnds(byte[] bytes, int length) {
        // Only ASCII matters, so each byte may count as a character.
        script = new String(bytes, 0, length, StandardCharsets.ISO_8859_1);
    }

    /// A quote or a comment that never closes takes the rest, and is left for the parser to refuse.
    @Override
    public int applyAsInt(int start) {
        PostgresScanner scanner = new PostgresScanner(script, Position.START);
        scanner.moveTo(start);
        try {
            while (scanner.next() && scanner.symbol() != ';') {
                // Only the end counts.
            }
            return scanner.start();
        } catch (CoppiceException _) {
            return script.length();
        }
    }
}
