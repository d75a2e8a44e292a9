package io.coppice.engine.access;

import io.coppice.sql.syntax.NameChoice;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// What was granted to a user or a role itself.
///
/// @param defaultRoles those of its roles with which a user's sessions start
public record Holdings(Set<Grant> grants, Set<String> roles, NameChoice defaultRoles) {
    public static final Holdings NONE = new Holdings(Set.of(), Set.of(), NameChoice.ALL);

    public Holdings {
        grants = Set.copyOf(grants);
        roles = Set.copyOf(roles);
    }

    public Holdings withGrants(Set<Grant> others) {
        return new Holdings(others, roles, defaultRoles);
    }

    public Holdings withRoles(Set<String> others) {
        return new Holdings(grants, others, defaultRoles);
    }

    public Holdings withDefaultRoles(NameChoice others) {
        return new Holdings(grants, roles, others);
    }

    /// The same with another name for a role, or without that role.
    public Holdings renamed(String from, @Nullable String to) {
        return new Holdings(
                grants,
                Set.copyOf(new NameChoice(false, List.copyOf(roles)).renamed(from, to).names()),
                defaultRoles.renamed(from, to));
    }

    public List<Grant> sortedGrants() {
        return grants.stream().sorted(Grant.ORDER).toList();
    }

    public List<String> sortedRoles() {
        return roles.stream().sorted().toList();
    }
}
