package io.coppice.engine.access;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// One user or role, at one moment. A role cannot log in.
///
/// @param id tells it from an earlier user of the same name, while the process lives
/// @param rights what follows from its holdings, from those of its roles, and from the row policies
/// @param verifier absent for a user without a password
public record User(
        long id,
        boolean isRole,
        Holdings holdings,
        Rights rights,
        @Nullable Verifier verifier,
        UserLimits limits) {
    /// Whom `coppice local` and the embedded API act for. No statement changes it.
    public static final User OWNER =
            new User(
                    0,
                    false,
                    Holdings.NONE.withGrants(Rights.OWNER.grants()),
                    Rights.OWNER,
                    null,
                    UserLimits.NONE);

    private static final AtomicLong IDS = new AtomicLong();

    /// A new user, who has no password and no rights.
    public static User named(String name) {
        return named(name, false);
    }

    public static User named(String name, boolean isRole) {
        return new User(
                IDS.incrementAndGet(),
                isRole,
                Holdings.NONE,
                Rights.of(name, Set.of()),
                null,
                UserLimits.NONE);
    }

    public String name() {
        return rights.user();
    }

    /// Its rights follow when [Users] takes the change.
    public User withHoldings(Holdings changed) {
        return new User(id, isRole, changed, rights, verifier, limits);
    }

    public User withGrants(Set<Grant> grants) {
        return withHoldings(holdings.withGrants(grants));
    }

    User withRights(Rights changed) {
        return new User(id, isRole, holdings, changed, verifier, limits);
    }

    public User withVerifier(@Nullable Verifier changed) {
        return new User(id, isRole, holdings, rights, changed, limits);
    }

    public User withLimits(UserLimits changed) {
        return new User(id, isRole, holdings, rights, verifier, changed);
    }
}
