package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.regex.Pattern;

/// Keeps web pages out. The server asks for no password, and any page that the user visits can make
/// the browser send requests to 127.0.0.1.
final class OriginCheck {
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(localhost|127\\.0\\.0\\.1|\\[::1])(:[0-9]+)?");

    private OriginCheck() {}

    static void check(HttpHeaders headers) {
        String host = headers.get(HttpHeaderNames.HOST);
        // A page can point its own name at 127.0.0.1, and is then of the same origin.
        if (host != null && !LOOPBACK.matcher(host).matches()) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The request is for another host. Address the server as 127.0.0.1 or localhost");
        }
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        // An image or a link sends no Origin, but browsers still say where it came from.
        String site = headers.get("Sec-Fetch-Site", "none");
        if ((origin != null && !origin.equalsIgnoreCase("http://" + host))
                || !(site.equals("none") || site.equals("same-origin"))) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "A request from a web page of another origin is refused");
        }
    }
}
