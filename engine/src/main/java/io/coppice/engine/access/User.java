package io.coppice.engine.access;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// One user, at one moment.
///
/// @param id tells it from an earlier user of the same name, while the process lives
/// @param verifier absent for a user without a password
public record User(long id, Rights rights, @Nullable Verifier verifier, UserLimits limits) {
    /// Whom `coppice local` and the embedded API act for. No statement changes it.
    public static final User OWNER = new User(0, Rights.OWNER, null, UserLimits.NONE);

    private static final AtomicLong IDS = new AtomicLong();

    /// A new user, who has no password and no rights.
    public static User named(String name) {
        return new User(IDS.incrementAndGet(), new Rights(name, Set.of()), null, UserLimits.NONE);
    }

    public String name() {
        return rights.user();
    }

    public User withGrants(Set<Rights.Grant> grants) {
        return new User(id, new Rights(name(), grants), verifier, limits);
    }

    public User withVerifier(@Nullable Verifier changed) {
        return new User(id, rights, changed, limits);
    }

    public User withLimits(UserLimits changed) {
        return new User(id, rights, verifier, changed);
    }
}
