package io.coppice.io.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.ByteRange;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Makes GET requests. The login and the headers go only to the server that the user named, and no
/// message repeats them or the server's own words.
///
/// @param redirects how many one request may follow
/// @param silence how long the next bytes of an answer may take
/// @param checkCancelled throws to end the work
public record WebClient(
        Map<String, String> headers,
        int redirects,
        Duration connecting,
        Duration silence,
        Runnable checkCancelled) {
    private static final Pattern NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
    private static final Pattern RESERVED =
            Pattern.compile(
                    "(?i)Host|Connection|Keep-Alive|Upgrade|Trailer|Via|Origin|Sec-.*|Access-Control-Request-.*|Content-Length|.*Transfer-Encoding|Accept-Encoding|Range|If-Range");
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /// A failure that another attempt may not meet.
    static final class Passing extends IOException {
        private static final long serialVersionUID = 1;

        Passing(String message) {
            super(message);
        }
    }

    public WebClient {
        headers.forEach((name, value) -> {
            if (!NAME.matcher(name).matches() || !value.matches("[\t -~]*")) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "A header has a character that HTTP does not allow there, such as a line break");
            }
            if (RESERVED.matcher(name).matches()) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS, "The header " + name + " cannot be set");
            }
        });
    }

    /// An answer with the status 200, or if a range is asked for, also 206 or 416.
    Answer get(WebAddress first, @Nullable ByteRange range) throws IOException {
        WebAddress address = first;
        for (int followed = 0; ; followed++) {
            checkCancelled.run();
            HttpURLConnection connection = request(address, first, range);
            int status = status(connection);
            if (status == 200 || (range != null && (status == 206 || status == 416))) {
                return new Answer(connection, status, this);
            }
            String location = connection.getHeaderField("Location");
            connection.disconnect();
            String answer = "the server answers " + status;
            if (!REDIRECTS.contains(status) || location == null) {
                throw status == 404
                        ? new NoSuchFileException(first.toString())
                        : status == 429 || status >= 500
                                ? new Passing(answer)
                                : new IOException(answer);
            }
            if (followed >= redirects) {
                throw new IOException(
                        answer
                                + ", a redirect, and max_http_get_redirects is "
                                + redirects
                                + ". Raise it to follow more");
            }
            address = address.redirected(location);
        }
    }

    private HttpURLConnection request(
            WebAddress address, WebAddress first, @Nullable ByteRange range) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) address.uri.toURL().openConnection();
        connection.setInstanceFollowRedirects(false);
        connection.setUseCaches(false);
        connection.setConnectTimeout(Math.clamp(connecting.toMillis(), 0, Integer.MAX_VALUE));
        connection.setReadTimeout(Math.clamp(silence.toMillis(), 0, Integer.MAX_VALUE));
        connection.setRequestProperty("User-Agent", "Coppice");
        connection.setRequestProperty("Accept", "*/*");
        connection.setRequestProperty("Accept-Encoding", "identity");
        if (range != null) {
            connection.setRequestProperty(
                    "Range", "bytes=" + range.start() + "-" + (range.end() - 1));
        }
        if (address.hasOriginOf(first)) {
            String login = first.login;
            if (login != null) {
                connection.setRequestProperty(
                        "Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(
                                                (login.contains(":") ? login : login + ":")
                                                        .getBytes(UTF_8)));
            }
            headers.forEach(connection::setRequestProperty);
        }
        return connection;
    }

    private static int status(HttpURLConnection connection) throws IOException {
        try {
            connection.connect();
        } catch (IOException failure) {
            throw new IOException(
                    switch (failure) {
                        case UnknownHostException _ -> "the host is not known";
                        case SocketTimeoutException _ ->
                                "there is no connection within http_connection_timeout";
                        default -> "there is no connection: " + failure.getMessage();
                    });
        }
        try {
            return connection.getResponseCode();
        } catch (IOException failure) {
            connection.disconnect();
            throw broken(failure);
        }
    }

    /// The JDK's own message may hold the whole URL.
    static IOException broken(IOException failure) {
        return failure instanceof SocketTimeoutException
                ? new IOException("the server is silent for longer than http_receive_timeout")
                : new Passing("the answer is cut short");
    }

    @Override
    public String toString() {
        return "(hidden)";
    }
}
