package io.coppice.postgres.session;

import io.coppice.engine.session.EngineSession;
import io.coppice.postgres.catalog.ConnectedClient;
import io.coppice.postgres.reply.Replies;
import io.coppice.postgres.wire.MessageSocket;
import io.coppice.postgres.wire.ServerLimits;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/// What all parts of one logged-in connection share.
public record ConnectionState(
        EngineSession session,
        MessageSocket wire,
        Replies replies,
        Variables variables,
        Cancellation cancellation,
        ServerLimits limits,
        Executor threads,
        Supplier<List<ConnectedClient.OpenCursor>> cursors,
        Supplier<List<ConnectedClient.PreparedStatement>> preparedStatements) {}
