package io.coppice.engine.access;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.NameChoice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The users of one data directory, with their roles and row policies. Reading takes no lock, and a
/// change is durable before anyone sees it.
public final class Users {
    /// The user that always exists.
    public static final String DEFAULT = "default";

    private static final int MOST_USERS = 10_000;
    private static final int MOST_GRANTS = 10_000;
    private static final int MOST_POLICIES = 10_000;

    private final UserFile file;
    private volatile Accounts accounts;
    private volatile boolean passwordsRequired;

    public Users(UserFile file) {
        this.file = file;
        Accounts stored = file.read();
        stored.users()
                .putIfAbsent(DEFAULT, User.named(DEFAULT).withGrants(Set.of(Grant.EVERYTHING)));
        stored.settle();
        accounts = stored;
    }

    /// By name, without the roles.
    public List<User> all() {
        return withRoles().stream().filter(user -> !user.isRole()).toList();
    }

    /// The users and the roles, by name.
    public List<User> withRoles() {
        return List.copyOf(accounts.users().values());
    }

    public List<RowPolicy> policies() {
        return List.copyOf(accounts.policies().values());
    }

    /// A user, and never a role.
    public @Nullable User find(String name) {
        User found = accounts.users().get(name);
        return found == null || found.isRole() ? null : found;
    }

    /// A user or a role, which must exist.
    public User get(String name) {
        return accounts.get(name);
    }

    /// The user as it is now. Sessions ask for each statement, so a change reaches those that are
    /// open.
    ///
    /// @param roles those that are enabled, if not the default ones
    public User current(User user, @Nullable NameChoice roles) {
        if (user.id() == User.OWNER.id()) {
            return user;
        }
        Accounts all = accounts;
        User now = all.users().get(user.name());
        if (now == null || now.id() != user.id()) {
            throw new CoppiceException(
                    ErrorCode.AUTHENTICATION_FAILED, "The user " + user.name() + " was dropped");
        }
        return roles == null
                ? now
                : now.withRights(all.rightsOf(now, roles, now.rights().policies()));
    }

    /// The user whom a name lets in without a password, if any. While there is only `default` and
    /// it has no password, every name stands for it.
    public @Nullable User withoutPassword(String name) {
        boolean alone =
                accounts.users().values().stream()
                        .allMatch(user -> user.isRole() || user.name().equals(DEFAULT));
        User user = find(alone ? DEFAULT : name);
        return user == null || user.verifier() != null || passwordsRequired ? null : user;
    }

    /// From now on lets nobody in without a password, since other machines can connect.
    public synchronized void requirePasswords() {
        if (!defaultHasPassword(accounts.users())) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The server listens only on loopback until the user default has a password. Run ALTER USER default IDENTIFIED BY '...' first, in coppice local --path "
                            + file.directory());
        }
        passwordsRequired = true;
    }

    private static boolean defaultHasPassword(Map<String, User> users) {
        return requireNonNull(users.get(DEFAULT)).verifier() != null;
    }

    /// Makes a change, all at once or not at all.
    public synchronized void change(Consumer<Accounts> edit) {
        Accounts changed = accounts.copy();
        edit.accept(changed);
        changed.settle();
        Map<String, User> users = changed.users();
        if (!users.containsKey(DEFAULT)) {
            throw refusal(
                    "The user default always exists. Give it a password, or revoke its rights");
        }
        if (passwordsRequired && !defaultHasPassword(users)) {
            throw refusal(
                    "The user default keeps its password while other machines can reach the server");
        }
        if (users.values().stream().noneMatch(user -> !user.isRole() && user.rights().isAdmin())) {
            throw refusal("Some user must keep ADMIN ON *.*. Grant it to another first");
        }
        if (users.size() > MOST_USERS
                || users.values().stream()
                        .anyMatch(user -> user.holdings().grants().size() > MOST_GRANTS)) {
            throw refusal(
                    "There may be "
                            + MOST_USERS
                            + " users and roles, with "
                            + MOST_GRANTS
                            + " grants each");
        }
        if (changed.policies().size() > MOST_POLICIES) {
            throw refusal("There may be " + MOST_POLICIES + " row policies");
        }
        if (!changed.equals(accounts)) {
            try {
                file.write(changed);
            } catch (CoppiceException failure) {
                if (failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT) {
                    boolean _ = rewrite(failure);
                }
                throw failure;
            }
            accounts = changed;
        }
    }

    /// Makes a change that must hold before something else is committed, and takes it back if that
    /// commit is known to have failed. No other change comes in between.
    public synchronized void changeBefore(Consumer<Accounts> edit, Runnable commit) {
        Accounts before = accounts;
        change(edit);
        try {
            commit.run();
        } catch (CoppiceException failure) {
            if (failure.code() != ErrorCode.UNKNOWN_STATUS_OF_INSERT && !accounts.equals(before)) {
                accounts = before;
                if (!rewrite(failure)) {
                    throw new CoppiceException(
                            failure.code(),
                            failure.getMessage()
                                    + ". The users and row policies that came with it may be there after a restart",
                            failure);
                }
            }
            throw failure;
        }
    }

    /// Has the file say again what is in force, and returns whether it does.
    private boolean rewrite(CoppiceException cause) {
        try {
            file.write(accounts);
            return true;
        } catch (CoppiceException failure) {
            cause.addSuppressed(failure);
            return false;
        }
    }

    /// All users, roles and policies, as a copy.
    public Accounts accounts() {
        return accounts.copy();
    }

    static CoppiceException refusal(String message) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, message);
    }
}
