package io.coppice.engine.session;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// USE and SET.
final class SessionStatements {
    private static final String PARAMETER = "param_";
    private static final int MOST_PARAMETERS = 1000;

    private SessionStatements() {}

    static void use(Statement.Use use, StatementContext context) {
        context.session().use(context.catalog().database(use.database()));
    }

    static void set(Statement.SetSettings set, StatementContext context) {
        Map<Boolean, List<Setting>> byKind =
                set.settings().stream()
                        .collect(
                                Collectors.partitioningBy(
                                        setting -> setting.name().startsWith(PARAMETER)));
        Map<String, String> values =
                new Profiles(context.catalog().snapshot())
                        .expanded(Settings.values(requireNonNull(byKind.get(false))));
        // A request's own readonly forbids it too.
        context.user().limits().checkChange(context.settings(), context.settings().with(values));
        context.session().change(context.session().settings().with(values));
        Map<String, String> parameters = context.session().parameters();
        for (Setting given : requireNonNull(byKind.get(true))) {
            String name = given.name().substring(PARAMETER.length());
            if (parameters.size() >= MOST_PARAMETERS && !parameters.containsKey(name)) {
                throw given.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "A session keeps at most " + MOST_PARAMETERS + " parameters.");
            }
            parameters.put(name, given.value());
        }
    }
}
