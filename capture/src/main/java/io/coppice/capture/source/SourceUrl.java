package io.coppice.capture.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Where a source is, and who connects to it. Its text never has the password.
public record SourceUrl(
        String host,
        int port,
        String database,
        String user,
        @Nullable String password,
        Map<String, String> options) {
    /// libpq's names, and the driver's. No other option is passed on, since some of the driver's
    /// load classes or write files.
    static final Map<String, String> OPTIONS =
            Map.of(
                    "sslmode",
                    "sslmode",
                    "sslrootcert",
                    "sslrootcert",
                    "sslcert",
                    "sslcert",
                    "sslkey",
                    "sslkey",
                    "connect_timeout",
                    "connectTimeout",
                    "channel_binding",
                    "channelBinding");

    private static final int DEFAULT_PORT = 5432;
    private static final Pattern URL =
            Pattern.compile(
                    "postgres(?:ql)?://(?:(?<user>[^:/]*?)(?::(?<password>[^/]*))?@)?(?<host>[\\w.-]+|\\[[0-9A-Fa-f:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<database>[^?@]*))?(?:\\?(?<options>.*))?");

    public static SourceUrl parse(String text) {
        Matcher parts = URL.matcher(text);
        if (!parts.matches()) {
            throw refusal(
                    "is not of the form postgresql://user:password@host:5432/database. In a password, write / as %2F");
        }
        Map<String, String> options = new TreeMap<>();
        for (String option :
                Objects.requireNonNullElse(parts.group("options"), "").split("&", -1)) {
            int equals = option.indexOf('=');
            if (!option.isEmpty()) {
                options.put(
                        option.substring(0, Math.max(0, equals)),
                        decode(option.substring(equals + 1)));
            }
        }
        String user =
                parts.group("user") != null ? decode(parts.group("user")) : options.remove("user");
        String password =
                parts.group("password") != null
                        ? decode(parts.group("password"))
                        : options.remove("password");
        if (user == null || user.isEmpty()) {
            throw refusal("names no user. Write postgresql://user:password@host:5432/database");
        }
        if (!OPTIONS.keySet().containsAll(options.keySet())) {
            throw refusal(
                    "has an unknown option. There are "
                            + String.join(", ", new TreeSet<>(OPTIONS.keySet())));
        }
        String database = decode(Objects.requireNonNullElse(parts.group("database"), ""));
        int port =
                parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 0xFFFF) {
            throw refusal("has a port outside 1 to 65535");
        }
        return new SourceUrl(
                parts.group("host"),
                port,
                database.isEmpty() ? user : database,
                user,
                password,
                options);
    }

    /// The text of a URL with these parts.
    public static String text(
            String address, String database, String user, @Nullable String password) {
        return "postgresql://"
                + encode(user)
                + (password == null ? "" : ":" + encode(password))
                + "@"
                + address
                + "/"
                + encode(database);
    }

    public SourceUrl withPassword(@Nullable String wanted) {
        return new SourceUrl(host, port, database, user, wanted, options);
    }

    /// The whole URL, for handing it to a server.
    public String revealed() {
        return text(host + ":" + port, database, user, password)
                + (options.isEmpty()
                        ? ""
                        : options.entrySet().stream()
                                .map(option ->
                                        option.getKey()
                                                + "="
                                                + encode(option.getValue()).replace("%2F", "/"))
                                .collect(Collectors.joining("&", "?", "")));
    }

    @Override
    public String toString() {
        return withPassword(null).revealed();
    }

    static String encode(String text) {
        return java.net.URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static String decode(String text) {
        try {
            return java.net.URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException quotesThePassword) {
            throw refusal("has a stray percent sign. Write it as %25");
        }
    }

    private static CoppiceException refusal(String problem) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, "The source's URL " + problem);
    }
}
