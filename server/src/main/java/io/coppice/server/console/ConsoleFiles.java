package io.coppice.server.console;

import static java.util.Objects.requireNonNull;

import io.coppice.engine.access.Users;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// The console's page, and the files that it loads. None holds data, so none needs a password.
public final class ConsoleFiles {
    private static final String FOLDER = "/console/";
    private static final Pattern OWN_FILE =
            Pattern.compile(FOLDER + "((?:[a-z-]{1,40}/)?[a-z-]{1,40}\\.(js|css|svg))");
    private static final String SCRIPT = "text/javascript; charset=UTF-8";
    private static final Map<String, String> TYPES =
            Map.of("js", SCRIPT, "css", "text/css; charset=UTF-8", "svg", "image/svg+xml");

    /// The nonce is for the import map and for the editor's style sheet. Trusted types leave no way
    /// to turn a string into markup.
    private static final String POLICY =
            String.join(
                    "; ",
                    "default-src 'none'",
                    "script-src 'self' 'nonce-{nonce}'",
                    "style-src 'self' 'nonce-{nonce}'",
                    "img-src 'self'",
                    "connect-src 'self'",
                    "base-uri 'none'",
                    "form-action 'none'",
                    "frame-ancestors 'none'",
                    "require-trusted-types-for 'script'",
                    "trusted-types 'none'");

    private static final int NONCE_BYTES = 18;

    private ConsoleFiles() {}

    /// Loaded when a browser first asks.
    private static final class Libraries {
        static final SecureRandom RANDOM = new SecureRandom();
        static final Map<String, Library> BY_PATH =
                Library.ALL.stream()
                        .collect(
                                Collectors.toMap(
                                        library -> FOLDER + "lib/" + library.fileName(),
                                        library -> library));
        static final String IMPORT_MAP =
                BY_PATH.entrySet().stream()
                        .map(entry ->
                                "\"" + entry.getValue().name() + "\": \"." + entry.getKey() + "\"")
                        .collect(Collectors.joining(", ", "{\"imports\": {", "}}"));
    }

    /// What a GET without a query asks for, if that is the console.
    ///
    /// @param accept the request's header of that name
    public static Optional<Asset> find(String path, String accept, Users users) {
        if (path.equals("/")) {
            return accept.contains("text/html")
                    ? Optional.of(page(users.withoutPassword(Users.DEFAULT) != null))
                    : Optional.empty();
        }
        Matcher own = OWN_FILE.matcher(path);
        if (own.matches()) {
            return Resources.find(own.group(1))
                    .map(text ->
                            new Asset(
                                    requireNonNull(TYPES.get(own.group(2))),
                                    text,
                                    Map.of("Cache-Control", "no-cache")));
        }
        return Optional.ofNullable(path.startsWith(FOLDER) ? Libraries.BY_PATH.get(path) : null)
                .map(library ->
                        new Asset(
                                SCRIPT,
                                library.text(),
                                Map.of("Cache-Control", "max-age=31536000, immutable")));
    }

    /// @param open whether `default` needs no password. To try would count as a wrong one.
    private static Asset page(boolean open) {
        byte[] random = new byte[NONCE_BYTES];
        Libraries.RANDOM.nextBytes(random);
        String nonce = Base64.getEncoder().encodeToString(random);
        return new Asset(
                "text/html; charset=UTF-8",
                Resources.get("index.html")
                        .replace("{imports}", Libraries.IMPORT_MAP)
                        .replace("{open}", String.valueOf(open))
                        .replace("{nonce}", nonce),
                Map.of(
                        "Content-Security-Policy",
                        POLICY.replace("{nonce}", nonce),
                        "Cache-Control",
                        "no-store",
                        "Vary",
                        "Accept",
                        "Referrer-Policy",
                        "same-origin"));
    }
}
