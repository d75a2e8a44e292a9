package io.coppice.engine.querylog;

import io.coppice.engine.schedule.QueryContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/// The statements that are running.
public final class Processes {
    private final Map<Long, Running> running = new ConcurrentSkipListMap<>();
    private final AtomicLong started = new AtomicLong();

    /// One of them.
    ///
    /// @param number tells statements apart, which a query id that the client chose may not
    public record Running(
            long number, String queryId, String query, QueryContext context, String user) {}

    public Running add(String queryId, String query, QueryContext context, String user) {
        Running statement = new Running(started.incrementAndGet(), queryId, query, context, user);
        running.put(statement.number, statement);
        return statement;
    }

    public void remove(Running statement) {
        running.remove(statement.number);
    }

    public Optional<Running> find(long number) {
        return Optional.ofNullable(running.get(number));
    }

    public boolean isBusy() {
        return !running.isEmpty();
    }

    /// Oldest first.
    public List<Running> all() {
        return List.copyOf(running.values());
    }
}
