package io.coppice.spark.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/// One server, and as whom to ask it.
///
/// @param url without a path
public record Server(String url, String user, String password) implements Serializable {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int LONGEST_ERROR = 64 << 10;

    /// The server has answered with an error, which asking another would not mend.
    public static final class Refusal extends RuntimeException {
        private final String code;

        public Refusal(String code, String message) {
            super(message);
            this.code = code;
        }

        public boolean isOfUnknownTable() {
            return code.equals("60") || code.equals("81");
        }
    }

    /// What is done with a server.
    public interface Call<T> {
        T on(Server server) throws IOException;
    }

    /// Another server of the same cluster.
    public Server at(String address) {
        return new Server(URI.create(url).getScheme() + "://" + address, user, password);
    }

    /// Tries some replicas in turn.
    public static <T> T firstLive(List<Server> replicas, Call<T> call) {
        IOException all = new IOException("Cannot reach Coppice at " + replicas);
        for (Server server : replicas) {
            try {
                return call.on(server);
            } catch (IOException failure) {
                all.addSuppressed(failure);
            }
        }
        throw new UncheckedIOException(all);
    }

    /// Runs a statement, and streams its result. A transfer that breaks off fails the stream.
    public InputStream send(String sql, Map<String, String> settings, InputStream data)
            throws IOException {
        String query =
                settings.entrySet().stream()
                        .map(setting ->
                                setting.getKey()
                                        + "="
                                        + URLEncoder.encode(setting.getValue(), UTF_8))
                        .collect(Collectors.joining("&"));
        HttpURLConnection request =
                (HttpURLConnection)
                        URI.create(url + "/?" + query).toURL().openConnection(Proxy.NO_PROXY);
        request.setRequestMethod("POST");
        request.setRequestProperty(
                "Authorization",
                "Basic "
                        + Base64.getEncoder()
                                .encodeToString((user + ":" + password).getBytes(UTF_8)));
        request.setConnectTimeout(CONNECT_MILLIS);
        request.setInstanceFollowRedirects(false);
        request.setDoOutput(true);
        request.setChunkedStreamingMode(CHUNK_BYTES);
        try {
            OutputStream body = request.getOutputStream();
            body.write((sql + "\n").getBytes(UTF_8));
            data.transferTo(body);
            // Not closed after a failure, which would tell the server that the data is whole.
            body.close();
            if (request.getResponseCode() == HttpURLConnection.HTTP_OK) {
                return request.getInputStream();
            }
            try (InputStream error = request.getErrorStream()) {
                throw new Refusal(
                        Objects.toString(request.getHeaderField("X-ClickHouse-Exception-Code"), ""),
                        url
                                + ": "
                                + (error == null
                                        ? "status " + request.getResponseCode()
                                        : new String(error.readNBytes(LONGEST_ERROR), UTF_8)
                                                .strip()));
            }
        } catch (IOException failure) {
            request.disconnect();
            throw failure;
        }
    }

    /// The rows of a small result whose columns are all strings.
    public List<List<String>> rows(String sql, int columns, Map<String, String> settings)
            throws IOException {
        Map<String, String> all = new HashMap<>(settings);
        all.put("default_format", "RowBinary");
        List<List<String>> rows = new ArrayList<>();
        try (Bytes answer = new Bytes(send(sql, all, InputStream.nullInputStream()))) {
            while (answer.hasMore()) {
                List<String> row = new ArrayList<>();
                while (row.size() < columns) {
                    row.add(answer.string());
                }
                rows.add(row);
            }
        }
        return rows;
    }

    public List<List<String>> ask(String sql, int columns) {
        return firstLive(List.of(this), server -> server.rows(sql, columns, Map.of()));
    }

    @Override
    public String toString() {
        return url;
    }
}
