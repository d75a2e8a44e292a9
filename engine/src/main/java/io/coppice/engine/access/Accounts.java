package io.coppice.engine.access;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.NameChoice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The users, roles and row policies of a data directory. [Users] hands out a copy to edit.
///
/// @param users with the roles, by name
/// @param policies by their full names
public record Accounts(Map<String, User> users, Map<String, RowPolicy> policies) {
    static Accounts empty() {
        return new Accounts(new TreeMap<>(), new TreeMap<>());
    }

    Accounts copy() {
        return new Accounts(new TreeMap<>(users), new TreeMap<>(policies));
    }

    /// A user or a role.
    public User get(String name) {
        User found = users.get(name);
        if (found == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_USER, "The user or role " + name + " does not exist");
        }
        return found;
    }

    public User role(String name) {
        User found = users.get(name);
        if (found == null || !found.isRole()) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_ROLE, "There is no role " + name + ". CREATE ROLE makes one");
        }
        return found;
    }

    public void put(User user) {
        users.put(user.name(), user);
    }

    /// Gives a role another name wherever it is named. Without one, drops a user or a role.
    public void rename(String from, @Nullable String to) {
        User old = get(from);
        users.remove(from);
        if (to != null) {
            put(User.named(to, true).withHoldings(old.holdings()));
        }
        users.replaceAll((_, user) -> user.withHoldings(user.holdings().renamed(from, to)));
        policies.replaceAll((_, policy) -> policy.withTo(policy.to().renamed(from, to)));
    }

    /// The name of a user, those of its roles that are chosen, and all the roles that those hold.
    public Set<String> namesOf(User user, NameChoice chosen) {
        Set<String> names = new HashSet<>(Set.of(user.name()));
        Deque<String> open =
                new ArrayDeque<>(user.holdings().roles().stream().filter(chosen::has).toList());
        while (!open.isEmpty()) {
            String role = open.pop();
            if (names.add(role)) {
                open.addAll(get(role).holdings().roles());
            }
        }
        return names;
    }

    Rights rightsOf(User user, NameChoice chosen, List<RowPolicy> allPolicies) {
        Set<String> enabled = namesOf(user, chosen);
        return new Rights(
                user.name(),
                enabled.stream()
                        .flatMap(name -> get(name).holdings().grants().stream())
                        .collect(Collectors.toSet()),
                enabled,
                namesOf(user, NameChoice.ALL),
                allPolicies);
    }

    /// Gives each user the rights that it has with its default roles.
    void settle() {
        List<RowPolicy> all = List.copyOf(policies.values());
        users.replaceAll(
                (_, user) -> user.withRights(rightsOf(user, user.holdings().defaultRoles(), all)));
    }
}
