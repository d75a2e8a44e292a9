package io.coppice.server.postgres;

import io.coppice.engine.session.Session;
import java.util.concurrent.Executor;

/// What all parts of one logged-in connection share.
record Backend(
        Session session,
        Wire wire,
        Replies replies,
        Variables variables,
        Cancellation cancellation,
        ServerLimits limits,
        Executor threads) {}
