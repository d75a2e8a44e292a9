package io.coppice.engine.system;

import io.coppice.engine.access.Rights;
import io.coppice.engine.access.User;
import io.coppice.engine.settings.Profiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// `system.users` and `system.grants`. Neither shows a password's hash.
final class UserTables {
    private record GrantRow(String user, Rights.Grant grant) {}

    private UserTables() {}

    private static List<User> visible(SystemState state) {
        return state.users().all().stream()
                .filter(user -> state.rights().oversees(user.name()))
                .toList();
    }

    static SystemTable<User> users() {
        return new SystemTable<>("users", UserTables::visible)
                .text("name", User::name)
                .text(
                        "auth_type",
                        user -> user.verifier() == null ? "no_password" : "scram_sha256_password")
                .flag("is_admin", user -> user.rights().isAdmin())
                .real("max_execution_time", user -> user.limits().seconds())
                .count("max_memory_usage", user -> user.limits().memoryBytes());
    }

    static SystemTable<?> grants() {
        return new SystemTable<>(
                        "grants",
                        state ->
                                visible(state).stream()
                                        .flatMap(user ->
                                                user.rights().sorted().stream()
                                                        .map(grant ->
                                                                new GrantRow(user.name(), grant)))
                                        .toList())
                .text("user_name", GrantRow::user)
                .text("access_type", row -> row.grant.right().name())
                .optionalText("database", row -> Optional.ofNullable(row.grant.database()));
    }

    static SystemTable<?> profiles() {
        record Row(String name, Map<String, String> values) {}
        return new SystemTable<>(
                        "settings_profiles",
                        state -> {
                            Profiles profiles = new Profiles(state.catalog().snapshot());
                            return profiles.names().stream()
                                    .filter(_ -> state.rights().isAdmin())
                                    .map(name -> new Row(name, profiles.values(name)))
                                    .toList();
                        })
                .text("name", Row::name)
                .texts(
                        "settings",
                        row ->
                                row.values.entrySet().stream()
                                        .map(each -> each.getKey() + " = " + each.getValue())
                                        .toList());
    }
}
