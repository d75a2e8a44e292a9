package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.session.Request;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// What a request's URL and headers ask for.
///
/// @param confined whether only a SELECT that names no other machine may run
/// @param revision of ClickHouse's protocol, as which Native is to be written, or 0
/// @param values by name, what is to stand for each `{name:Type}`
/// @param settings the URL parameters that have no other meaning
record Parameters(
        String path,
        Credentials credentials,
        String query,
        @Nullable String database,
        String format,
        String queryId,
        @Nullable String sessionId,
        Duration sessionTimeout,
        boolean sessionMustExist,
        Codings codings,
        boolean waitsForEnd,
        boolean confined,
        int revision,
        Map<String, String> values,
        Map<String, String> settings) {
    private static final String VALUE_PREFIX = "param_";
    private static final int LONGEST_ID = 256;
    private static final int DEFAULT_SESSION_SECONDS = 60;
    private static final int MAX_SESSION_SECONDS = 3600;

    static Parameters of(HttpRequest request) {
        Map<String, String> rest = new LinkedHashMap<>();
        String path;
        try {
            QueryStringDecoder url =
                    QueryStringDecoder.builder()
                            .semicolonIsNormalChar(true)
                            .build(escapeHighBytes(request.uri()));
            url.parameters().forEach((name, values) -> rest.put(name, values.getLast()));
            path = url.path();
        } catch (IllegalArgumentException malformed) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The URL is malformed. Write a percent sign as %25",
                    malformed);
        }
        HttpHeaders headers = request.headers();
        Codings codings = Codings.take(rest, headers);
        Map<String, String> values = new HashMap<>();
        for (String name : List.copyOf(rest.keySet())) {
            if (name.startsWith(VALUE_PREFIX)) {
                values.put(
                        name.substring(VALUE_PREFIX.length()), requireNonNull(rest.remove(name)));
            }
        }
        Credentials credentials = Credentials.take(rest, headers);
        String queryId =
                id("query_id", take(rest, "query_id", headers.get("X-ClickHouse-Query-Id")));
        // These tune ClickHouse's buffers and quotas, and its stack traces.
        rest.keySet().removeAll(List.of("buffer_size", "quota_key", "stacktrace"));
        Duration timeout = sessionTimeout(rest.remove("session_timeout"));
        boolean waits =
                Codings.isOn(
                        take(rest, "wait_end_of_query", rest.remove("http_wait_end_of_query")));
        return new Parameters(
                path,
                credentials,
                Objects.requireNonNullElse(rest.remove("query"), ""),
                take(rest, "database", headers.get("X-ClickHouse-Database")),
                Objects.requireNonNullElse(
                        take(rest, "default_format", headers.get("X-ClickHouse-Format")),
                        "TabSeparated"),
                queryId == null ? Request.newQueryId() : queryId,
                id("session_id", take(rest, "session_id", null)),
                Codings.isOn(rest.remove("close_session")) ? Duration.ZERO : timeout,
                Codings.isOn(rest.remove("session_check")),
                codings,
                waits,
                Codings.isOn(rest.remove("confined")),
                revision(rest.remove("client_protocol_version")),
                values,
                rest);
    }

    /// Some clients put UTF-8 into a URL unescaped, and the decoder has made a char of each byte.
    private static String escapeHighBytes(String url) {
        StringBuilder escaped = new StringBuilder(url.length());
        for (int i = 0; i < url.length(); i++) {
            char next = url.charAt(i);
            if (next < 0x80) {
                escaped.append(next);
            } else {
                escaped.append('%').append(HexFormat.of().toHexDigits((byte) next));
            }
        }
        return escaped.toString();
    }

    private static @Nullable String take(
            Map<String, String> rest, String name, @Nullable String header) {
        String value = rest.remove(name);
        if (value != null && !value.isEmpty()) {
            return value;
        }
        return header == null || header.isEmpty()
                ? null
                : new String(header.getBytes(StandardCharsets.ISO_8859_1), UTF_8);
    }

    /// An id may go into a header of the response.
    private static @Nullable String id(String name, @Nullable String value) {
        if (value != null
                && (value.length() > LONGEST_ID
                        || value.isBlank()
                        || value.chars().anyMatch(c -> c < ' ' || c > '~'))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    name + " takes at most " + LONGEST_ID + " printable ASCII characters");
        }
        return value == null ? null : value.strip();
    }

    private static int revision(@Nullable String number) {
        if (number != null && !number.matches("[0-9]{1,9}")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "client_protocol_version takes a number, such as 54405");
        }
        return number == null ? 0 : Integer.parseInt(number);
    }

    private static Duration sessionTimeout(@Nullable String seconds) {
        if (seconds == null) {
            return Duration.ofSeconds(DEFAULT_SESSION_SECONDS);
        }
        if (!seconds.matches("[0-9]{1,4}") || Integer.parseInt(seconds) > MAX_SESSION_SECONDS) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "session_timeout takes at most " + MAX_SESSION_SECONDS + " seconds");
        }
        return Duration.ofSeconds(Integer.parseInt(seconds));
    }
}
