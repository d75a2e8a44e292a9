package io.coppice.io.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.Glob;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// An `http` or `https` URL. Its login and its query may be secrets, so neither its text nor any
/// error shows them.
public final class WebAddress {
    private static final int MOST_ADDRESSES = 1000;
    private static final Pattern CHOICE =
            Pattern.compile("\\{([0-9]{1,9}\\.\\.[0-9]{1,9}|[^{}\"]*[,|][^{}\"]*)}");
    private static final Pattern PARTS =
            Pattern.compile("(?i)(https?)://(?:([^/?#]*)@)?([^/?#@]+)([^#]*)(?:#.*)?");

    /// What people type, and a request may not hold.
    private static final Pattern UNSAFE =
            Pattern.compile("[^!-~]+|[\"<>\\[\\\\\\]^`{|}]|%(?![0-9A-Fa-f]{2})");

    /// Without the login.
    final URI uri;

    final @Nullable String login;

    private WebAddress(URI uri, @Nullable String login) {
        this.uri = uri;
        this.login = login;
    }

    /// The addresses that a URL with `{a,b}` and `{1..9}` stands for.
    public static List<WebAddress> expand(String pattern) {
        List<String> starts = List.of("");
        Matcher choice = CHOICE.matcher(pattern);
        int end = 0;
        for (; choice.find(); end = choice.end()) {
            if (choice.group().contains("|")) {
                throw new CoppiceException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "url() does not fail over between {a|b}. Name one server");
            }
            String between = pattern.substring(end, choice.start());
            List<String> words = Glob.choices(choice.group(1)).limit(MOST_ADDRESSES + 1).toList();
            if (starts.size() * words.size() > MOST_ADDRESSES) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The URL stands for more than the limit of "
                                + MOST_ADDRESSES
                                + " addresses");
            }
            starts =
                    starts.stream()
                            .flatMap(start -> words.stream().map(word -> start + between + word))
                            .toList();
        }
        String rest = pattern.substring(end);
        return starts.stream()
                .map(start -> {
                    WebAddress address = parse(start + rest);
                    if (address == null) {
                        throw new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                "That is no address of a web server. Write http://host/path or https://host/path");
                    }
                    return address;
                })
                .toList();
    }

    private static @Nullable WebAddress parse(String url) {
        Matcher parts = PARTS.matcher(url.strip());
        if (!parts.matches()) {
            return null;
        }
        try {
            URI uri =
                    new URI(
                            parts.group(1).toLowerCase(Locale.ROOT)
                                    + "://"
                                    + parts.group(3)
                                    + encoded(parts.group(4)));
            return uri.toURL().getHost().isEmpty() || uri.toURL().getPort() > 0xFFFF
                    ? null
                    : new WebAddress(
                            uri,
                            parts.group(2) == null
                                    ? null
                                    : URLDecoder.decode(
                                            encoded(parts.group(2)).replace("+", "%2B"), UTF_8));
        } catch (URISyntaxException | IOException | IllegalArgumentException _) {
            return null;
        }
    }

    private static String encoded(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(unsafe ->
                        HexFormat.of()
                                .withPrefix("%")
                                .withUpperCase()
                                .formatHex(unsafe.group().getBytes(UTF_8)));
    }

    /// Where a redirect from here leads.
    WebAddress redirected(String location) throws IOException {
        WebAddress next;
        try {
            String absolute = location.startsWith("?") ? this + location : location;
            next =
                    parse(
                            PARTS.matcher(absolute).matches()
                                    ? absolute
                                    : uri.resolve(encoded(absolute)).toString());
        } catch (IllegalArgumentException _) {
            next = null;
        }
        if (next == null
                || (uri.getScheme().equals("https") && !next.uri.getScheme().equals("https"))) {
            throw new IOException(
                    "the server redirects to an address that is invalid, or less secure");
        }
        return next;
    }

    boolean hasOriginOf(WebAddress other) {
        return uri.getScheme().equals(other.uri.getScheme())
                && uri.getRawAuthority().equalsIgnoreCase(other.uri.getRawAuthority());
    }

    public boolean mayHoldSecret() {
        return login != null || uri.getRawQuery() != null;
    }

    @Override
    public String toString() {
        return uri.getScheme() + "://" + uri.getRawAuthority() + uri.getRawPath();
    }
}
