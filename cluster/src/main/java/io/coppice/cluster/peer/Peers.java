package io.coppice.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/// Calls a [PeerService] of another server.
///
/// @param tls if present, every call uses it. A server that speaks TLS expects that of its peers.
public record Peers(@Nullable SSLSocketFactory tls) {
    public static final Peers PLAIN = new Peers(null);

    private static final int CONNECT_MILLIS = 3_000;
    private static final int LONGEST_ERROR = 64 << 10;
    private static final int CHUNK_BYTES = 256 << 10;

    /// Returns the answer as it arrives; the caller closes it. On a virtual thread an interrupt
    /// ends any wait.
    ///
    /// A request may arrive twice, since one that meets a stale connection is sent again.
    ///
    /// @param patience the longest silence, or zero for any
    /// @throws IOException if the server cannot be reached, or falls silent
    /// @throws CoppiceException if it refuses
    public InputStream call(
            Address address,
            String service,
            @Nullable Account account,
            byte[] request,
            Duration patience)
            throws IOException {
        HttpURLConnection connection = open(address, service, account, patience);
        try (OutputStream body = connection.getOutputStream()) {
            body.write(request);
        }
        return answer(connection);
    }

    /// The same for a request of any size, which is never sent twice. One that breaks off is not
    /// taken for whole.
    ///
    /// @throws ConnectException if nothing was sent
    public InputStream call(
            Address address,
            String service,
            @Nullable Account account,
            InputStream request,
            Duration patience)
            throws IOException {
        HttpURLConnection connection = open(address, service, account, patience);
        connection.setChunkedStreamingMode(CHUNK_BYTES);
        try {
            connection.connect();
        } catch (IOException failure) {
            throw (ConnectException) new ConnectException(failure.getMessage()).initCause(failure);
        }
        try {
            Upload.copy(request, connection.getOutputStream(), patience);
            return answer(connection);
        } catch (IOException | RuntimeException failure) {
            connection.disconnect();
            throw failure;
        }
    }

    private HttpURLConnection open(
            Address address, String service, @Nullable Account account, Duration patience)
            throws IOException {
        URI uri = URI.create((tls == null ? "http://" : "https://") + address + "/peer/" + service);
        HttpURLConnection connection =
                (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        if (tls != null) {
            ((HttpsURLConnection) connection).setSSLSocketFactory(tls);
        }
        if (account != null) {
            connection.setRequestProperty(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString(
                                            (account.user() + ":" + account.password())
                                                    .getBytes(UTF_8)));
        }
        connection.setRequestProperty("Content-Type", "application/octet-stream");
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(Math.clamp(patience.toMillis(), 0, Integer.MAX_VALUE));
        connection.setInstanceFollowRedirects(false);
        // Said before connecting, this has a kept connection tested before a stream is sent on it.
        connection.setRequestMethod("POST");
        connection.setDoOutput(true);
        return connection;
    }

    private static InputStream answer(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        if (status == HttpURLConnection.HTTP_OK) {
            return connection.getInputStream();
        }
        try (InputStream error = connection.getErrorStream()) {
            String text = error == null ? "" : new String(error.readNBytes(LONGEST_ERROR), UTF_8);
            throw CoppiceException.endingOf(text)
                    .orElseThrow(() ->
                            new IOException(
                                    "it answered with status "
                                            + status
                                            + ", as no Coppice server of this release would"));
        }
    }
}
