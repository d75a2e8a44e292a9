package io.coppice.engine.session;

import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.statement.SessionState;
import io.coppice.sql.dialect.Dialect;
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
/// @param dialect the one in which the statement was read, whatever the session's is
public record Request(
        Command command,
        String sql,
        String queryId,
        @Nullable String database,
        Map<String, String> settings,
        @Nullable String readOnlyReason,
        @Nullable Dialect dialect) {
    /// One in the dialect of the session, or of its settings.
    public Request(
            Command command,
            String sql,
            String queryId,
            @Nullable String database,
            Map<String, String> settings,
            @Nullable String readOnlyReason) {
        this(command, sql, queryId, database, settings, readOnlyReason, null);
    }

    /// The settings under which the statement was read.
    Settings over(SessionState session, Profiles profiles) {
        Settings given = session.settings().with(profiles.expanded(session.standing(settings)));
        return dialect == null || dialect.equals(given.dialect())
                ? given
                : given.with(Map.of(KnownSettings.DIALECT.name(), dialect.name()));
    }

    public static Request of(Script.Entry entry) {
        return new Request(
                entry.command(), entry.sql(), newQueryId(), null, Map.of(), null, entry.dialect());
    }

    /// An id need not be secret, and a secure generator is slow to start.
    public static String newQueryId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
