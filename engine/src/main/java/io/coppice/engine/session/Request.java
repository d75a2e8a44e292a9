package io.coppice.engine.session;

import io.coppice.sql.parse.Script;
import io.coppice.sql.syntax.Command;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/// A statement, with what holds for it alone.
///
/// @param database in place of the session's
/// @param settings over the session's, and under the statement's own
/// @param readOnlyReason if present, a statement that writes is refused with this sentence
public record Request(
        Command command,
        String sql,
        String queryId,
        @Nullable String database,
        Map<String, String> settings,
        @Nullable String readOnlyReason) {
    public static Request of(Script.Entry entry) {
        return new Request(entry.command(), entry.sql(), newQueryId(), null, Map.of(), null);
    }

    /// An id need not be secret, and a secure generator is slow to start.
    public static String newQueryId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
