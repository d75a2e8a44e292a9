package io.coppice.engine.network;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;

/// The server's certificate and key, for all its ports.
public final class Tls {
    private final SSLContext context;

    public Tls(SSLContext context) {
        this.context = context;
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
