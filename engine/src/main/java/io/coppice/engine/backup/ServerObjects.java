package io.coppice.engine.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.UserFunctions;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.statement.StatementContext;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.Map;
import java.util.TreeMap;

/// What ALL holds beside the databases: functions, settings profiles, users, roles and row
/// policies.
final class ServerObjects {
    private static final String ACCOUNTS = "backup/accounts";

    private ServerObjects() {}

    static Map<String, String> save(StatementContext context, boolean withSecrets) {
        Map<String, String> saved = definitions(context.catalog().snapshot());
        saved.put(ACCOUNTS, context.services().users().saved(withSecrets));
        return saved;
    }

    /// It follows all else that a restore stages, and the commit follows it.
    static void restore(Snapshot saved, StatementContext context) {
        definitions(saved)
                .forEach((key, definition) -> {
                    if (!definition.equals(
                            context.catalog().snapshot().state().getOrDefault(key, definition))) {
                        throw new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                "The "
                                        + key.replaceFirst("/", " ")
                                        + " exists with another definition, and RESTORE replaces nothing. Drop it, or restore the databases one by one");
                    }
                    context.transaction().stage(new Change.SetState(key, definition));
                });
        String accounts = saved.state().get(ACCOUNTS);
        if (accounts != null) {
            context.services().users().restore(accounts);
        }
    }

    private static Map<String, String> definitions(Snapshot snapshot) {
        Map<String, String> definitions = new TreeMap<>(snapshot.state());
        definitions
                .keySet()
                .removeIf(key ->
                        !key.startsWith(UserFunctions.PREFIX) && !key.startsWith(Profiles.PREFIX));
        return definitions;
    }
}
