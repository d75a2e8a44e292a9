package io.coppice.cli.backend;

import io.coppice.core.type.Field;
import io.coppice.engine.file.Notices;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.ClientScript;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A session of an engine in this process.
public final class LocalBackend implements Backend {
    private static final int NOTICE_CHARACTERS = 8000;

    private final EngineSession session;
    private final Notices notices = new Notices(NOTICE_CHARACTERS);
    private volatile @Nullable QueryContext running;

    public LocalBackend(EngineSession session) {
        this.session = session;
    }

    @Override
    public Outcome run(
            ClientScript.Step step,
            @Nullable InputStream data,
            OutputFormat format,
            OutputStream result) {
        List<String> _ = notices.take();
        try {
            return session.execute(
                    Request.of(step.entry()),
                    new Client() {
                        @Override
                        public void started(QueryContext query) {
                            running = query;
                        }

                        @Override
                        public void notice(String text) {
                            notices.add(text);
                        }

                        @Override
                        public InputStream data() {
                            return data == null ? step.data() : data;
                        }

                        @Override
                        public ResultWriter result(List<Field> fields, FormatSettings settings) {
                            String named = step.entry().command().format();
                            return (named == null ? format : OutputFormat.named(named))
                                    .open(fields, result, settings);
                        }
                    });
        } finally {
            running = null;
        }
    }

    @Override
    public Dialect dialect() {
        return session.settings().dialect();
    }

    @Override
    public Optional<Progress> progress() {
        return Optional.ofNullable(running).map(QueryContext::progress);
    }

    @Override
    public List<String> takeNotices() {
        return notices.take();
    }

    @Override
    public void cancel() {
        Optional.ofNullable(running).ifPresent(QueryContext::cancel);
    }

    @Override
    public void close() {
        session.close();
    }
}
