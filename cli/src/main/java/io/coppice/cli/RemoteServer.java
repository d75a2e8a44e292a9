package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A running server, reached over HTTP.
final class RemoteServer implements Destination {
    private static final Pattern ADDRESS =
            Pattern.compile("([\\w.-]+|\\[[0-9A-Fa-f:]+])(:\\d{1,5})?");
    private static final Pattern ERROR =
            Pattern.compile("(?s)Code: \\d+\\. DB::Exception: (.*) \\((\\w+)\\)\\s*");

    private final String address;

    RemoteServer(String host) {
        Matcher parts = ADDRESS.matcher(host);
        if (!parts.matches()) {
            throw new UsageException("--host takes HOST or HOST:PORT.");
        }
        address = parts.group(2) == null ? host + ":" + ServerCommand.DEFAULT_PORT : host;
    }

    @Override
    public byte[] send(String sql, byte[] data) {
        try {
            // The statement may hold a password, so it goes in the body, and through no proxy.
            HttpURLConnection request =
                    (HttpURLConnection)
                            URI.create("http://" + address + "/")
                                    .toURL()
                                    .openConnection(Proxy.NO_PROXY);
            byte[] head = (sql + "\n").getBytes(UTF_8);
            request.setDoOutput(true);
            request.setInstanceFollowRedirects(false);
            // Streaming also keeps the client from sending an insert twice.
            request.setFixedLengthStreamingMode(head.length + data.length);
            try (OutputStream body = request.getOutputStream()) {
                body.write(head);
                body.write(data);
            }
            if (request.getResponseCode() == HttpURLConnection.HTTP_OK) {
                return request.getInputStream().readAllBytes();
            }
            InputStream error = request.getErrorStream();
            throw refusal(
                    error == null
                            ? "status " + request.getResponseCode()
                            : new String(error.readAllBytes(), UTF_8));
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.NETWORK_ERROR,
                    "Cannot reach a server at " + address + ": " + failure.getMessage(),
                    failure);
        }
    }

    private CoppiceException refusal(String text) {
        Matcher parts = ERROR.matcher(text);
        return Stream.of(ErrorCode.values())
                .filter(code -> parts.matches() && code.name().equals(parts.group(2)))
                .findAny()
                .map(code -> new CoppiceException(code, parts.group(1)))
                .orElseGet(() ->
                        new CoppiceException(
                                ErrorCode.NETWORK_ERROR,
                                "The server at " + address + " answered: " + text.strip()));
    }
}
