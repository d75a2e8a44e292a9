package io.coppice.postgres.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.querylog.Outcome;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.reply.CommandTags;
import io.coppice.postgres.reply.DataRowSink;
import io.coppice.postgres.reply.ResultColumn;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.session.StatementClient;
import io.coppice.postgres.value.BinaryValues;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.value.ParameterReader;
import io.coppice.postgres.value.TextValues;
import io.coppice.postgres.wire.FormatCodes;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.Statement;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A statement with its parameters' values, which runs once and may stop between rows.
final class Portal extends StatementClient {
    /// When running also describes the result.
    enum Header {
        NEVER,
        OF_ROWS,
        ALWAYS
    }

    private final ConnectionState backend;
    private final Prepared prepared;
    private final List<byte @Nullable []> values;
    private final FormatCodes given;
    private final FormatCodes wanted;
    private Header header = Header.NEVER;
    private @Nullable List<ResultColumn> told;
    private @Nullable QueryCursor cursor;
    private @Nullable Function<List<Field>, ResultWriter> diverted;
    private boolean started;
    private boolean hasRows;
    private long rowsSent;

    Portal(
            ConnectionState backend,
            Prepared prepared,
            List<byte @Nullable []> values,
            FormatCodes given,
            FormatCodes wanted) {
        super(backend);
        this.backend = backend;
        this.prepared = prepared;
        this.values = values;
        this.given = given;
        this.wanted = wanted;
    }

    Prepared prepared() {
        return prepared;
    }

    boolean isFresh() {
        return !started;
    }

    void start() {
        if (started) {
            throw new SqlStateException(
                    "55000", "The portal has run already. Bind the statement again");
        }
        started = true;
    }

    /// @param others the columns of a statement that takes its rows from a cursor or another
    ///   statement
    void describe(Function<ConnectionStatement, @Nullable List<ResultColumn>> others) {
        told = told != null ? told : others.apply(prepared.action());
        if (told == null) {
            told = prepared.columns(backend, this::parameter);
        }
        prepared.tell(backend.replies(), told, wanted);
    }

    /// Runs the statement, or goes on with it.
    ///
    /// @param limit the most rows to send, or 0 for all
    void execute(ConnectionStatement.Run run, int limit, Header wantedHeader) {
        Statement statement = run.command().statement();
        rowsSent = 0;
        Outcome outcome = null;
        if (!hasRows) {
            start();
            header = wantedHeader;
            // A statement that writes must not stop half way.
            if (limit == 0 || backend.session().writes(statement)) {
                outcome = execute(run.command(), run.sql());
            } else {
                cursor =
                        new QueryCursor(backend.threads(), () -> execute(run.command(), run.sql()));
            }
        }
        if (cursor != null) {
            resumed();
            if (!cursor.fetch(limit == 0 ? Long.MAX_VALUE : limit)) {
                backend.replies().portalSuspended();
                return;
            }
        }
        if (!hasRows && header == Header.ALWAYS) {
            backend.replies().noData();
        }
        backend.replies()
                .commandComplete(
                        hasRows && !backend.session().writes(statement)
                                ? "SELECT " + rowsSent
                                : CommandTags.of(
                                        statement,
                                        run.sql(),
                                        outcome == null ? 0 : outcome.writtenRows()));
    }

    FormatCodes wanted() {
        return wanted;
    }

    /// Runs a query with this portal's parameters, and gives its rows to another.
    Outcome run(ConnectionStatement.Run query, Function<List<Field>, ResultWriter> taker) {
        diverted = taker;
        return execute(query.command(), query.sql());
    }

    void close() {
        if (cursor != null) {
            cursor.close();
        }
    }

    @Override
    public Literal parameter(int number, @Nullable DataType expected) {
        if (number > values.size()) {
            return super.parameter(number, expected);
        }
        try {
            Literal value =
                    ParameterReader.read(
                            prepared.type(number, expected),
                            values.get(number - 1),
                            given.isBinary(number - 1),
                            expected,
                            backend.session().settings().zone());
            return backend.session().settings().dialect().isStandard()
                    ? value
                    : ParameterReader.forClickHouse(value, backend.session().settings().zone());
        } catch (CoppiceException refused) {
            throw new CoppiceException(
                    refused.code(), "Parameter $" + number + ": " + refused.getMessage(), refused);
        }
    }

    @Override
    public boolean hasType(int number) {
        return prepared.hasType(number);
    }

    @Override
    public InputStream data() {
        return new ByteArrayInputStream(
                ((ConnectionStatement.Run) prepared.action()).values().getBytes(UTF_8));
    }

    @Override
    public ResultWriter result(List<Field> fields, FormatSettings settings) {
        if (diverted != null) {
            return diverted.apply(fields);
        }
        List<ResultColumn> actual = ResultColumn.of(fields, !values.isEmpty());
        wanted.check(actual.size());
        if (header != Header.NEVER) {
            told = actual;
            prepared.tell(backend.replies(), actual, wanted);
        }
        List<ResultColumn> columns =
                told != null ? told : Objects.requireNonNullElse(prepared.told(), actual);
        if (columns.isEmpty()) {
            // The client expects no rows, as from a statement whose columns only running it can
            // tell.
            return new ResultWriter() {
                @Override
                public void write(Batch batch) {}

                @Override
                public void finish(Duration elapsed, long rowsRead, long bytesRead) {}
            };
        }
        if (columns.size() != fields.size()
                || !IntStream.range(0, fields.size())
                        .allMatch(i -> columns.get(i).holds(fields.get(i).type()))) {
            throw SqlStateException.resultChanged();
        }
        hasRows = true;
        return new DataRowSink(
                backend.wire(),
                encoders(fields, columns, wanted, settings.zone()),
                this::beforeRow);
    }

    static List<Encoder> encoders(
            List<Field> fields, List<ResultColumn> told, FormatCodes formats, ZoneId zone) {
        return IntStream.range(0, fields.size())
                .mapToObj(i ->
                        formats.isBinary(i)
                                ? BinaryValues.of(fields.get(i).type(), told.get(i).type(), zone)
                                : TextValues.of(fields.get(i).type(), zone))
                .toList();
    }

    private void beforeRow() {
        if (cursor != null) {
            cursor.awaitDemand();
        }
        rowsSent++;
    }
}
