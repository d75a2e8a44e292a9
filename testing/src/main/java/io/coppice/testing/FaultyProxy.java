package io.coppice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Stands before an HTTP server on loopback, and spoils the requests that a test chooses. Each
/// connection carries one request.
public final class FaultyProxy implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *([0-9]+)");

    public enum Fault {
        NONE,
        /// The server never sees the request.
        CUT_REQUEST,
        /// The server does the work, and the client hears nothing.
        LOSE_ANSWER,
        /// The answer lacks its last bytes.
        CUT_ANSWER,
        SLOW,
        THROTTLE,
        DENY
    }

    /// The first line of each request so far.
    public final List<String> requests = new CopyOnWriteArrayList<>();

    public final AtomicLong answeredBytes = new AtomicLong();

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final int serverPort;
    private volatile Function<String, Fault> plan = _ -> Fault.NONE;

    public FaultyProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        Thread.ofPlatform()
                .daemon()
                .start(() -> {
                    while (!listener.isClosed()) {
                        try {
                            Socket client = listener.accept();
                            Thread.ofPlatform().daemon().start(() -> serve(client));
                        } catch (IOException _) {
                            return;
                        }
                    }
                });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /// From now on asks this, with its first line, what becomes of each request.
    public void spoil(Function<String, Fault> faults) {
        plan = faults;
    }

    private void serve(Socket client) {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            OutputStream out = client.getOutputStream();
            String head = readHead(in);
            String line = head.lines().findFirst().orElseThrow();
            requests.add(line);
            Fault fault = plan.apply(line);
            if (fault == Fault.CUT_REQUEST) {
                return;
            }
            String withoutExpect = head.replaceAll("(?im)^expect:.*\r\n", "");
            if (!withoutExpect.equals(head)) {
                out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
            }
            Matcher length = LENGTH.matcher(head);
            byte[] body = in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
            byte[] answer =
                    switch (fault) {
                        case THROTTLE -> error(503, "SlowDown", head);
                        case DENY -> error(403, "AccessDenied", head);
                        default -> ask(withoutExpect, body);
                    };
            answeredBytes.addAndGet(answer.length);
            if (fault == Fault.SLOW) {
                LockSupport.parkNanos(200_000_000);
            }
            out.write(
                    answer,
                    0,
                    switch (fault) {
                        case LOSE_ANSWER -> 0;
                        case CUT_ANSWER -> answer.length - 10;
                        default -> answer.length;
                    });
        } catch (IOException _) {
            // The client has gone, and will say why.
        }
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("no request");
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private byte[] ask(String head, byte[] body) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            server.getOutputStream()
                    .write(
                            head.replaceAll("(?im)^connection:.*\r\n", "")
                                    .replaceFirst("\r\n", "\r\nConnection: close\r\n")
                                    .getBytes(ISO_8859_1));
            ByteArrayOutputStream answer = new ByteArrayOutputStream();
            try {
                server.getOutputStream().write(body);
            } catch (IOException _) {
                // The server may answer before it has read all.
            }
            try {
                server.getInputStream().transferTo(answer);
            } catch (IOException _) {
                // Then it resets the connection.
            }
            return answer.toByteArray();
        }
    }

    /// As some stores do, it repeats the request's signature.
    private static byte[] error(int status, String code, String head) {
        String body =
                "<Error><Code>"
                        + code
                        + "</Code><Message><![CDATA["
                        + head
                        + "]]></Message></Error>";
        return ("HTTP/1.1 "
                        + status
                        + " "
                        + code
                        + "\r\nConnection: close\r\nContent-Length: "
                        + body.length()
                        + "\r\n\r\n"
                        + body)
                .getBytes(ISO_8859_1);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
