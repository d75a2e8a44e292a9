package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.sql.syntax.Right;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;

/// The [PrivateFile] `users`, with a line for each user. Names are URL-encoded, and an empty
/// database stands for all.
///
/// ```
/// NAME (VERIFIER | -) NANOSECONDS BYTES [RIGHT:DATABASE]... [SETTING=VALUE]...
/// ```
///
/// Version 1 has no settings.
public record UserFile(Path directory) {

    private static final int VERSION = 2;

    private PrivateFile file() {
        // The default user always has a line, and without it would have no password.
        return new PrivateFile(directory, "users", VERSION, 1, "all users and passwords");
    }

    /// Nothing if there is no file, as in a directory whose users were never changed.
    public List<User> read() {
        return file().read().stream().map(UserFile::user).toList();
    }

    private static User user(String line) {
        List<String> words = List.of(line.split(" ", -1));
        Set<Rights.Grant> grants = new HashSet<>();
        Map<String, String> defaults = new TreeMap<>();
        for (String grant : words.subList(4, words.size())) {
            int colon = grant.indexOf(':');
            if (colon < 0) {
                int equals = grant.indexOf('=');
                defaults.put(
                        grant.substring(0, equals),
                        URLDecoder.decode(grant.substring(equals + 1), UTF_8));
                continue;
            }
            String database = URLDecoder.decode(grant.substring(colon + 1), UTF_8);
            grants.add(
                    new Rights.Grant(
                            database.isEmpty() ? null : database,
                            Right.valueOf(grant.substring(0, colon))));
        }
        return User.named(URLDecoder.decode(words.getFirst(), UTF_8))
                .withVerifier(words.get(1).equals("-") ? null : Verifier.parse(words.get(1)))
                .withLimits(
                        new UserLimits(
                                Duration.ofNanos(Long.parseLong(words.get(2))),
                                Long.parseLong(words.get(3)),
                                defaults))
                .withGrants(grants);
    }

    private static String line(User user) {
        StringJoiner words =
                new StringJoiner(" ")
                        .add(URLEncoder.encode(user.name(), UTF_8))
                        .add(user.verifier() == null ? "-" : user.verifier().text())
                        .add(Long.toString(user.limits().time().toNanos()))
                        .add(Long.toString(user.limits().memoryBytes()));
        user.rights()
                .sorted()
                .forEach(grant ->
                        words.add(
                                grant.right()
                                        + ":"
                                        + URLEncoder.encode(
                                                Objects.requireNonNullElse(grant.database(), ""),
                                                UTF_8)));
        user.limits()
                .defaults()
                .forEach((name, value) -> words.add(name + "=" + URLEncoder.encode(value, UTF_8)));
        return words.toString();
    }

    void write(Collection<User> users) {
        file().write(users.stream().map(UserFile::line).toList());
    }
}
