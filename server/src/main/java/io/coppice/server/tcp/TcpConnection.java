package io.coppice.server.tcp;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.text.TextBuffer;
import io.coppice.engine.network.Listener;
import io.coppice.engine.spi.Failures;
import io.coppice.formats.block.BinaryStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One client, from its hello to its last packet.
final class TcpConnection implements Listener.Connection {
    private static final int MOST_ASKED_TABLES = 1000;
    private static final String WRONG_PORT =
            "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks the native protocol. Use the one that --http-port names.\r\n";

    private final Listener<?> listener;
    private final PacketSocket wire;
    private final MemoryBudget memory;
    private volatile @Nullable QueryRun running;

    TcpConnection(Listener<?> listener, PacketSocket wire, MemoryBudget memory) {
        this.listener = listener;
        this.wire = wire;
        this.memory = memory;
    }

    @Override
    public void run() {
        try {
            wire.open();
            int type = wire.peek(wire.limits().login());
            if (type == PacketSocket.HELLO) {
                logIn(wire.read(Hello::read));
            } else if (type == 'G' || type == 'P') {
                wire.write(new TextBuffer().append(WRONG_PORT), wire.output());
                wire.flush();
                wire.linger();
            } else {
                throw wire.unexpected(type, wire.limits().login());
            }
        } catch (RuntimeException | Error thrown) {
            farewell(Failures.coded(thrown));
        } finally {
            wire.close();
        }
    }

    private void logIn(Hello hello) {
        Revision revision = hello.revision();
        Replies replies = new Replies(wire, revision);
        listener.inSession(
                hello.authenticate(listener.logins(), wire.client()),
                session -> {
                    if (!hello.database().isEmpty()) {
                        session.use(hello.database());
                    }
                    replies.hello(session.settings().formats().zone());
                    if (revision.has(Revision.ADDENDUM)) {
                        // The key of a quota, of which Coppice has none.
                        String _ = wire.readUntyped(Hello::field);
                    }
                    wire.deadlines().loggedIn();
                    serve(new Conversation(listener, wire, revision, replies, session, memory));
                });
    }

    private void serve(Conversation conversation) {
        while (!wire.isLost()) {
            Duration patience =
                    conversation.session().inBlock()
                            ? wire.limits().patience()
                            : wire.limits().idle();
            int type = wire.peek(patience);
            switch (type) {
                case PacketSocket.END -> {
                    return;
                }
                case PacketSocket.QUERY -> {
                    QueryRun run =
                            new QueryRun(
                                    conversation,
                                    wire.read(stream ->
                                            QueryPacket.read(stream, conversation.revision())));
                    running = run;
                    if (wire.isLost()) {
                        return;
                    }
                    run.run();
                    running = null;
                }
                case PacketSocket.TABLES_STATUS ->
                        conversation.replies().tablesStatus(wire.read(TcpConnection::tableNames));
                case PacketSocket.PING -> {
                    wire.skip();
                    conversation.replies().pong();
                }
                // A request to cancel may cross the end of its statement.
                case PacketSocket.CANCEL, PacketSocket.KEEP_ALIVE -> wire.skip();
                default -> throw wire.unexpected(type, patience);
            }
        }
    }

    /// A database and a table in turn.
    private static List<String> tableNames(BinaryStream stream) throws IOException {
        long count = stream.count();
        if (count > MOST_ASKED_TABLES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                    "A request may ask about " + MOST_ASKED_TABLES + " tables");
        }
        List<String> names = new ArrayList<>();
        while (names.size() < 2 * count) {
            names.add(Hello.field(stream));
        }
        return names;
    }

    private void farewell(CoppiceException failure) {
        try {
            new Replies(wire, new Revision(Revision.OLDEST)).error(failure);
            wire.linger();
        } catch (CoppiceException _) {
            // The client has gone.
        }
    }

    @Override
    public boolean isOverdue() {
        return wire.deadlines().isOverdue();
    }

    @Override
    public void abort() {
        wire.close();
        QueryRun run = running;
        if (run != null) {
            run.cancel();
        }
    }
}
