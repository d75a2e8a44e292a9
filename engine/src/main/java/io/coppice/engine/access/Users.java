package io.coppice.engine.access;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The users of one data directory. Reading takes no lock, and a change is durable before anyone
/// sees it.
public final class Users {
    /// The user that always exists.
    public static final String DEFAULT = "default";

    private static final int MOST_USERS = 10_000;
    private static final int MOST_GRANTS = 1000;

    private final UserFile file;
    private volatile Map<String, User> byName;
    private volatile boolean passwordsRequired;

    public Users(UserFile file) {
        this.file = file;
        Map<String, User> users = new TreeMap<>();
        users.put(DEFAULT, User.named(DEFAULT).withGrants(Set.of(Rights.EVERYTHING)));
        file.read().forEach(user -> users.put(user.name(), user));
        byName = users;
    }

    /// By name.
    public List<User> all() {
        return List.copyOf(byName.values());
    }

    public @Nullable User find(String name) {
        return byName.get(name);
    }

    /// The user as it is now. Sessions ask for each statement, so a change reaches those that are
    /// open.
    public User current(User user) {
        if (user.id() == User.OWNER.id()) {
            return user;
        }
        User now = byName.get(user.name());
        if (now == null || now.id() != user.id()) {
            throw new CoppiceException(
                    ErrorCode.AUTHENTICATION_FAILED, "The user " + user.name() + " was dropped");
        }
        return now;
    }

    /// The user whom a name lets in without a password, if any. While there is only `default` and
    /// it has no password, every name stands for it.
    public @Nullable User withoutPassword(String name) {
        Map<String, User> users = byName;
        User user = users.get(users.size() == 1 ? DEFAULT : name);
        return user == null || user.verifier() != null || passwordsRequired ? null : user;
    }

    /// From now on lets nobody in without a password, since other machines can connect.
    public synchronized void requirePasswords() {
        if (!defaultHasPassword(byName)) {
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

    /// Changes the users, by name, all at once or not at all.
    public synchronized void change(Consumer<Map<String, User>> edit) {
        Map<String, User> users = new TreeMap<>(byName);
        edit.accept(users);
        if (!users.containsKey(DEFAULT)) {
            throw refusal(
                    "The user default always exists. Give it a password, or revoke its rights");
        }
        if (passwordsRequired && !defaultHasPassword(users)) {
            throw refusal(
                    "The user default keeps its password while other machines can reach the server");
        }
        if (users.values().stream().noneMatch(user -> user.rights().isAdmin())) {
            throw refusal("Some user must keep ADMIN ON *.*. Grant it to another first");
        }
        if (users.size() > MOST_USERS
                || users.values().stream()
                        .anyMatch(user -> user.rights().grants().size() > MOST_GRANTS)) {
            throw refusal(
                    "There may be " + MOST_USERS + " users, with " + MOST_GRANTS + " grants each");
        }
        if (!users.equals(byName)) {
            file.write(users.values());
            byName = users;
        }
    }

    private static CoppiceException refusal(String message) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, message);
    }
}
