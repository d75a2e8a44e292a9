package io.coppice.server.access;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;

/// The server's certificate and key, for both ports.
public final class Tls {
    private final SSLContext context;

    private Tls(SSLContext context) {
        this.context = context;
    }

    /// Reads PEM files: the chain with the server's own certificate first, and its key in PKCS #8.
    public static Tls read(Path certificates, Path key) {
        try {
            return new Tls(
                    ((JdkSslContext)
                                    SslContextBuilder.forServer(certificates.toFile(), key.toFile())
                                            .sslProvider(SslProvider.JDK)
                                            .build())
                            .context());
        } catch (IOException | IllegalArgumentException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot set up TLS. "
                            + failure.getMessage()
                            + ". Both files must be readable PEM, and the key must start with BEGIN PRIVATE KEY, as openssl pkey writes it",
                    failure);
        }
    }

    public SSLEngine newEngine() {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        return engine;
    }

    /// Shakes hands on an open connection.
    public Socket accept(Socket plain) throws IOException {
        SSLSocket secured =
                (SSLSocket)
                        context.getSocketFactory()
                                .createSocket(plain, InputStream.nullInputStream(), true);
        secured.startHandshake();
        return secured;
    }
}
