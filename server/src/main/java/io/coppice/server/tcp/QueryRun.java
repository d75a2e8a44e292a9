package io.coppice.server.tcp;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Canceller;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.Failures;
import io.coppice.engine.spi.SentTable;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.output.ResultWriter;
import io.coppice.server.http.Frames;
import io.coppice.sql.parse.QueryParameters;
import io.coppice.sql.parse.Script;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Statement;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// One statement, from its packet to the end of its answer.
final class QueryRun implements Client {
    private static final List<String> QUIET_LEVELS = List.of("none", "fatal", "error");

    private final Conversation connection;
    private final EngineSession session;
    private final Replies replies;
    private final QueryPacket packet;
    private final Canceller canceller = new Canceller();
    private final Watch watch;
    private Map<String, SentTable> tables = Map.of();
    private @Nullable InputStream data;
    private @Nullable InsertTarget target;
    private BlockLayout layout = BlockLayout.FILE;
    private boolean tellsNotices;
    private boolean writes;

    /// Present once the client has been asked for blocks.
    private @Nullable DataPackets inserted;

    private volatile @Nullable QueryContext query;
    private volatile @Nullable ResultPackets result;
    private @Nullable Progress told;

    QueryRun(Conversation connection, QueryPacket packet) {
        this.connection = connection;
        this.packet = packet;
        session = connection.session();
        replies = connection.replies();
        watch = new Watch(connection.wire(), canceller, this::report);
    }

    void cancel() {
        canceller.cancel();
    }

    /// Throws only if the connection cannot go on.
    void run() {
        try (SentTables sent = new SentTables(connection.memory())) {
            receive(sent);
            Outcome outcome = execute();
            watch.stop();
            // After blocks, old clients expect nothing but the end.
            if (target == null || connection.revision().has(Revision.EVENTS_IN_INSERT)) {
                replies.progress(told, outcome.progress(), outcome.writtenRows());
                replies.events(outcome);
            }
            replies.end();
        } catch (RuntimeException | Error thrown) {
            watch.stop();
            fail(Failures.coded(thrown));
        } finally {
            watch.awaitEnd();
        }
    }

    private void fail(CoppiceException failure) {
        if (connection.wire().isLost()) {
            throw failure;
        }
        session.failBlock();
        // Clients take the end of a query that they have cancelled for no error. Of a change, they
        // must learn that it was not made.
        if (watch.isCancelled() && !writes && failure.code() == ErrorCode.QUERY_WAS_CANCELLED) {
            replies.end();
            return;
        }
        replies.error(failure);
        if (inserted != null && !inserted.hasEnded()) {
            try (DataPackets rest = packets("The data", connection.memory())) {
                rest.discard();
            }
        }
    }

    private DataPackets packets(String name, MemoryBudget memory) {
        return new DataPackets(
                connection.wire(), connection.revision(), packet.compressed(), name, memory);
    }

    private void receive(SentTables sent) {
        try (DataPackets packets = packets("An external table", connection.memory())) {
            try {
                for (DataPackets.Data next = packets.next(Field::type, () -> {});
                        next != null;
                        next = packets.next(Field::type, () -> {})) {
                    sent.add(next);
                }
            } finally {
                if (!connection.wire().isLost()) {
                    packets.discard();
                }
            }
        }
        tables = sent.build();
    }

    private Outcome execute() {
        if (!packet.whole()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Coppice cannot be one of several shards of a ClickHouse server, and run a part of its query");
        }
        Settings settings = session.settingsWith(packet.settings());
        follow(settings);
        TextBuffer text =
                QueryParameters.fill(
                        packet.text(),
                        session.parametersWith(packet.parameters(), settings.dialect()),
                        settings.dialect());
        Script.Entry entry = Script.single(text.bytes(), text.size(), true, settings.dialect());
        Command command = entry.command();
        writes = session.writes(command.statement());
        if (!isBlank(text.bytes(), entry.dataStart(), entry.dataEnd())) {
            data =
                    new ByteArrayInputStream(
                            text.bytes(), entry.dataStart(), entry.dataEnd() - entry.dataStart());
        } else if (command.statement() instanceof Statement.InsertData insert) {
            data = InputStream.nullInputStream();
            target = InsertTarget.of(insert, session, layout);
            command = target.pinned(command, insert);
        }
        if (target == null) {
            watch.start(connection.listener());
        }
        Outcome outcome =
                session.execute(
                        new Request(
                                command, entry.sql(), packet.id(), null, packet.settings(), null),
                        this);
        if (target != null && inserted == null) {
            // A repeated insert ends without a look at its rows, which the client still sends.
            try (DataPackets rows = askForRows(target, connection.memory())) {
                while (rows.next(Field::type, () -> {}) != null) {
                    replies.tookBlock();
                }
            }
        }
        return outcome;
    }

    private static boolean isBlank(byte[] text, int from, int to) {
        return IntStream.range(from, to).allMatch(i -> Character.isWhitespace(text[i]));
    }

    /// Takes up the settings that concern the protocol.
    private void follow(Settings settings) {
        layout = layout(settings.formats());
        boolean zstd = value(settings, "network_compression_method").equals("zstd");
        replies.compress(
                !packet.compressed() ? null : zstd ? Frames.Method.ZSTD : Frames.Method.LZ4);
        tellsNotices = !QUIET_LEVELS.contains(value(settings, "send_logs_level"));
    }

    private BlockLayout layout(FormatSettings settings) {
        return BlockLayout.of(settings.atRevision(connection.revision().number()));
    }

    private static String value(Settings settings, String name) {
        return settings.value(KnownSettings.named(name)).toLowerCase(Locale.ROOT);
    }

    private DataPackets askForRows(InsertTarget columns, MemoryBudget memory) {
        inserted = packets("The data", memory);
        replies.askForRows(columns, layout);
        return inserted;
    }

    private void report() {
        ResultPackets rows = result;
        if (rows != null) {
            rows.sendPending();
        }
        QueryContext running = query;
        if (running != null) {
            Progress now = running.progress();
            replies.progress(told, now, 0);
            told = now;
        }
        replies.send();
    }

    @Override
    public void started(QueryContext started) {
        query = started;
        canceller.started(started);
    }

    @Override
    public InputStream data() {
        if (data == null) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Only a plain INSERT takes blocks. Put the data after the statement, or use HTTP");
        }
        return data;
    }

    @Override
    public @Nullable SuppliedRows rows() {
        QueryContext running = requireNonNull(query);
        return target == null
                ? null
                : new InsertedBlocks(
                        target.fields(), askForRows(target, running.memory()), replies, running);
    }

    @Override
    public @Nullable SentTable table(String name) {
        return tables.get(name);
    }

    @Override
    public ResultWriter result(List<Field> fields, FormatSettings settings) {
        ResultPackets packets = new ResultPackets(fields, layout(settings), replies);
        result = packets;
        return packets;
    }

    @Override
    public void notice(String text) {
        if (tellsNotices) {
            replies.log(packet.id(), text);
        }
    }
}
