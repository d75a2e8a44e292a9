package io.coppice.engine.system;

import io.coppice.engine.access.Holdings;
import io.coppice.engine.access.RowPolicy;
import io.coppice.engine.access.User;
import io.coppice.engine.settings.Profiles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/// The system tables of users, roles, grants and row policies. None shows a password's hash.
final class UserTables {
    private record Held<T>(User holder, T what) {}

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

    private static Stream<User> holders(SystemState state) {
        return state.users().withRoles().stream()
                .filter(user -> state.rights().seesHoldingsOf(user.name()));
    }

    static SystemTable<User> roles() {
        return new SystemTable<>("roles", state -> holders(state).filter(User::isRole).toList())
                .text("name", User::name);
    }

    static SystemTable<String> enabledRoles() {
        return new SystemTable<>(
                        "enabled_roles",
                        state ->
                                state.rights().enabled().stream()
                                        .filter(name -> !name.equals(state.rights().user()))
                                        .sorted()
                                        .toList())
                .text("role_name", name -> name);
    }

    private static <T> SystemTable<Held<T>> held(String name, Function<Holdings, List<T>> items) {
        return new SystemTable<Held<T>>(
                        name,
                        state ->
                                holders(state)
                                        .flatMap(user ->
                                                items.apply(user.holdings()).stream()
                                                        .map(item -> new Held<>(user, item)))
                                        .toList())
                .optionalText("user_name", row -> nameIf(row.holder, false));
    }

    private static Optional<String> nameIf(User holder, boolean isRole) {
        return holder.isRole() == isRole ? Optional.of(holder.name()) : Optional.empty();
    }

    static SystemTable<?> grants() {
        return held("grants", Holdings::sortedGrants)
                .text("access_type", row -> row.what.right().name())
                .optionalText("database", row -> Optional.ofNullable(row.what.database()))
                .optionalText("table", row -> Optional.ofNullable(row.what.table()))
                .optionalText("column", row -> Optional.ofNullable(row.what.column()))
                .optionalText("role_name", row -> nameIf(row.holder, true));
    }

    static SystemTable<?> roleGrants() {
        return held("role_grants", Holdings::sortedRoles)
                .optionalText("role_name", row -> nameIf(row.holder, true))
                .text("granted_role_name", Held::what)
                .flag(
                        "granted_role_is_default",
                        row -> row.holder.holdings().defaultRoles().has(row.what));
    }

    /// A condition may itself be a secret.
    static SystemTable<RowPolicy> rowPolicies() {
        return new SystemTable<>(
                        "row_policies",
                        state ->
                                state.rights().isAdmin()
                                        ? state.users().policies()
                                        : List.<RowPolicy>of())
                .text("name", RowPolicy::fullName)
                .text("short_name", RowPolicy::name)
                .text("database", RowPolicy::database)
                .text("table", policy -> Objects.requireNonNullElse(policy.table(), ""))
                .text("select_filter", RowPolicy::condition)
                .flag("is_restrictive", RowPolicy::restrictive)
                .flag("apply_to_all", policy -> policy.to().allExcept())
                .texts(
                        "apply_to_list",
                        policy -> policy.to().allExcept() ? List.of() : policy.to().names())
                .texts(
                        "apply_to_except",
                        policy -> policy.to().allExcept() ? policy.to().names() : List.of())
                .text("dialect", RowPolicy::dialect);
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
