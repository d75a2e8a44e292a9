package io.coppice.server.tcp;

import io.coppice.core.task.MemoryBudget;
import io.coppice.engine.network.Listener;
import io.coppice.engine.session.EngineSession;

/// What the statements of one connection share, once its client has logged in.
///
/// @param memory the server's, for what is held outside a statement
record Conversation(
        Listener<?> listener,
        PacketSocket wire,
        Revision revision,
        Replies replies,
        EngineSession session,
        MemoryBudget memory) {}
