package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Right;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The [PrivateFile] `users`, with a line for each user, role and row policy. All text is
/// URL-encoded, and an empty database, table or column stands for all.
///
/// ```
/// NAME (VERIFIER | - | role) NANOSECONDS BYTES [RIGHT:DATABASE:TABLE:COLUMN]... [SETTING=VALUE]...
///         [role/NAME]... default/CHOICE
/// policy/NAME DATABASE TABLE CONDITION DIALECT (permissive | restrictive) CHOICE
///
/// CHOICE: (only | except)[,NAME]...
/// ```
///
/// Version 2 has only users, and their grants end after the database. Version 1 has no settings
/// either.
public record UserFile(Path directory) {

    private static final int VERSION = 3;
    private static final String ROLE = "role/";
    private static final String DEFAULT_ROLES = "default/";
    private static final String POLICY = "policy/";

    private PrivateFile file() {
        // The default user always has a line, and without it would have no password.
        return new PrivateFile(directory, "users", VERSION, 1, "all users and passwords");
    }

    /// Nothing if there is no file, as in a directory whose users were never changed.
    public Accounts read() {
        return parse(file().read());
    }

    static Accounts parse(List<String> lines) {
        Accounts accounts = Accounts.empty();
        for (String line : lines) {
            if (line.startsWith(POLICY)) {
                RowPolicy policy = policy(List.of(line.substring(POLICY.length()).split(" ", -1)));
                accounts.policies().put(policy.fullName(), policy);
            } else {
                accounts.put(user(List.of(line.split(" ", -1))));
            }
        }
        return accounts;
    }

    private static User user(List<String> words) {
        Set<Grant> grants = new HashSet<>();
        Set<String> roles = new HashSet<>();
        NameChoice defaultRoles = NameChoice.ALL;
        Map<String, String> defaults = new TreeMap<>();
        for (String word : words.subList(4, words.size())) {
            if (word.startsWith(ROLE)) {
                roles.add(text(word.substring(ROLE.length())));
            } else if (word.startsWith(DEFAULT_ROLES)) {
                defaultRoles = choice(word.substring(DEFAULT_ROLES.length()));
            } else if (word.contains(":")) {
                String[] parts = (word + "::").split(":", -1);
                grants.add(
                        new Grant(
                                Right.valueOf(parts[0]),
                                optional(parts[1]),
                                optional(parts[2]),
                                optional(parts[3])));
            } else {
                int equals = word.indexOf('=');
                defaults.put(word.substring(0, equals), text(word.substring(equals + 1)));
            }
        }
        boolean isRole = words.get(1).equals("role");
        return User.named(text(words.getFirst()), isRole)
                .withVerifier(
                        isRole || words.get(1).equals("-") ? null : Verifier.parse(words.get(1)))
                .withLimits(
                        new UserLimits(
                                Duration.ofNanos(Long.parseLong(words.get(2))),
                                Long.parseLong(words.get(3)),
                                defaults))
                .withHoldings(new Holdings(grants, roles, defaultRoles));
    }

    private static RowPolicy policy(List<String> words) {
        return new RowPolicy(
                text(words.get(0)),
                text(words.get(1)),
                optional(words.get(2)),
                text(words.get(3)),
                text(words.get(4)),
                words.get(5).equals("restrictive"),
                choice(words.get(6)));
    }

    private static NameChoice choice(String word) {
        return new NameChoice(
                word.startsWith("except"),
                Stream.of(word.split(",", -1)).skip(1).map(UserFile::text).toList());
    }

    private static String text(String word) {
        return URLDecoder.decode(word, UTF_8);
    }

    private static @Nullable String optional(String word) {
        return word.isEmpty() ? null : text(word);
    }

    private static String line(User user) {
        StringJoiner words =
                new StringJoiner(" ")
                        .add(word(user.name()))
                        .add(
                                user.isRole()
                                        ? "role"
                                        : user.verifier() == null ? "-" : user.verifier().text())
                        .add(Long.toString(user.limits().time().toNanos()))
                        .add(Long.toString(user.limits().memoryBytes()));
        for (Grant grant : user.holdings().sortedGrants()) {
            words.add(
                    String.join(
                            ":",
                            grant.right().name(),
                            word(grant.database()),
                            word(grant.table()),
                            word(grant.column())));
        }
        user.limits().defaults().forEach((name, value) -> words.add(name + "=" + word(value)));
        user.holdings().sortedRoles().forEach(role -> words.add(ROLE + word(role)));
        return words.add(DEFAULT_ROLES + word(user.holdings().defaultRoles())).toString();
    }

    private static String line(RowPolicy policy) {
        return String.join(
                " ",
                POLICY + word(policy.name()),
                word(policy.database()),
                word(policy.table()),
                word(policy.condition()),
                word(policy.dialect()),
                policy.restrictive() ? "restrictive" : "permissive",
                word(policy.to()));
    }

    private static String word(NameChoice choice) {
        return (choice.allExcept() ? "except" : "only")
                + choice.names().stream()
                        .map(name -> "," + word(name))
                        .collect(Collectors.joining());
    }

    private static String word(@Nullable String text) {
        return text == null ? "" : URLEncoder.encode(text, UTF_8);
    }

    void write(Accounts accounts) {
        file().write(lines(accounts));
    }

    static List<String> lines(Accounts accounts) {
        return Stream.concat(
                        accounts.users().values().stream().map(UserFile::line),
                        accounts.policies().values().stream().map(UserFile::line))
                .toList();
    }
}
