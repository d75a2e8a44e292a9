package io.coppice.engine.backup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.UserFunctions;
import io.coppice.engine.saved.SavedItem;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.statement.StatementContext;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/// What ALL holds beside the databases and the users: functions, settings profiles and saved
/// queries.
final class ServerObjects {
    private ServerObjects() {}

    static void restore(Snapshot saved, StatementContext context) {
        SavedItem.restore(saved, context.transaction());
        statesOf(saved, UserFunctions.PREFIX, Profiles.PREFIX)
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
    }

    static Map<String, String> definitions(Snapshot snapshot) {
        return statesOf(snapshot, UserFunctions.PREFIX, Profiles.PREFIX, SavedItem.PREFIX);
    }

    private static Map<String, String> statesOf(Snapshot snapshot, String... prefixes) {
        Map<String, String> definitions = new TreeMap<>(snapshot.state());
        definitions.keySet().removeIf(key -> Stream.of(prefixes).noneMatch(key::startsWith));
        return definitions;
    }
}
