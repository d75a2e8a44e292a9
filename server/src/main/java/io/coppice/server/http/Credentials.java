package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.Users;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Whom a request claims to come from.
record Credentials(String user, String password) {
    private static final String BASIC = "Basic ";

    /// From ClickHouse's headers, else Basic authentication, else the URL, whose parameters it
    /// takes out.
    static Credentials take(Map<String, String> parameters, HttpHeaders headers) {
        String user = parameters.remove("user");
        String password = parameters.remove("password");
        String named = headers.get("X-ClickHouse-User");
        String key = headers.get("X-ClickHouse-Key");
        if (named != null || key != null) {
            return of(named == null ? user : decoded(named), key == null ? password : decoded(key));
        }
        String authorization = headers.get(HttpHeaderNames.AUTHORIZATION);
        return authorization != null
                        && authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())
                ? basic(authorization.substring(BASIC.length()).strip())
                : of(user, password);
    }

    private static Credentials basic(String encoded) {
        String pair;
        try {
            pair = new String(Base64.getDecoder().decode(encoded), UTF_8);
        } catch (IllegalArgumentException _) {
            throw new CoppiceException(
                    ErrorCode.AUTHENTICATION_FAILED,
                    "The Authorization header is not valid Base64");
        }
        int colon = pair.indexOf(':');
        return colon < 0 ? of(pair, null) : of(pair.substring(0, colon), pair.substring(colon + 1));
    }

    private static String decoded(String header) {
        return new String(header.getBytes(ISO_8859_1), UTF_8);
    }

    private static Credentials of(@Nullable String user, @Nullable String password) {
        return new Credentials(
                user == null || user.isEmpty() ? Users.DEFAULT : user,
                password == null ? "" : password);
    }

    @Override
    public String toString() {
        return user;
    }
}
