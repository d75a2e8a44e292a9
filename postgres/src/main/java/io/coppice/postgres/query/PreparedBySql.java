package io.coppice.postgres.query;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.querylog.Outcome;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.reply.ResultColumn;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.PostgresTypes;
import io.coppice.postgres.value.TextValues;
import io.coppice.postgres.wire.FormatCodes;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Carries out PREPARE and EXECUTE. Such statements share their names with the protocol's.
final class PreparedBySql {
    private final ConnectionState backend;
    private final Named<Prepared> statements;

    PreparedBySql(ConnectionState backend, Named<Prepared> statements) {
        this.backend = backend;
        this.statements = statements;
    }

    void prepare(ConnectionStatement.Prepare prepare, String sql) {
        // A type that only the database knows, such as an enum, is found from the parameter's
        // place.
        List<Optional<PostgresType>> types =
                prepare.types().stream()
                        .map(type ->
                                Optional.ofNullable(PostgresTypes.named(type, _ -> null))
                                        .map(PostgresType::of))
                        .toList();
        Prepared prepared =
                new Prepared(
                        prepare.statement(),
                        types,
                        backend.variables(),
                        backend.session().settings().dialect());
        if (!(prepared.action() instanceof ConnectionStatement.Run)) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR,
                    "PREPARE takes a query, or a statement that changes rows");
        }
        List<ResultColumn> _ = prepared.analyse(backend);
        prepared.madeBy(sql);
        statements.put(prepare.name(), prepared, prepared.sql().length());
    }

    List<ResultColumn> columns(ConnectionStatement.Execute execute) {
        return statements.get(execute.name()).current(backend).analyse(backend);
    }

    /// The statement, with the values of the arguments as its parameters.
    Portal bound(ConnectionStatement.Execute execute, Portal outer) {
        Prepared prepared = statements.get(execute.name()).current(backend);
        if (prepared.parameters() != execute.arguments().size()) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR,
                    "The prepared statement "
                            + execute.name()
                            + " takes "
                            + prepared.parameters()
                            + " arguments, not "
                            + execute.arguments().size());
        }
        List<byte @Nullable []> values = new ArrayList<>();
        if (!execute.arguments().isEmpty()) {
            List<ExpressionSyntax> items =
                    IntStream.range(0, prepared.parameters())
                            .mapToObj(i ->
                                    converted(
                                            execute.arguments().get(i), prepared.type(i + 1, null)))
                            .toList();
            Command select =
                    new Command(
                            new Statement.Select(QuerySyntax.Select.of(items, null)),
                            List.of(),
                            null);
            Outcome _ =
                    outer.run(
                            new ConnectionStatement.Run(select, outer.prepared().sql(), ""),
                            fields -> texts(fields, values));
        }
        return new Portal(backend, prepared, values, FormatCodes.TEXT, outer.wanted());
    }

    private static ExpressionSyntax converted(ExpressionSyntax value, PostgresType type) {
        return type.base() == Base.ENUM || type.base() == Base.RECORD || type.base() == Base.BPCHAR
                ? value
                : new ExpressionSyntax.Cast(value, Parser.type(type.sqlName()), value.position());
    }

    private ResultWriter texts(List<Field> fields, List<byte @Nullable []> values) {
        return new ResultWriter() {
            @Override
            public void write(Batch batch) {
                for (int i = 0; batch.rows() > 0 && i < fields.size(); i++) {
                    Vector value = batch.column(i).flat(Scratch.HEAP);
                    TextBuffer text = new TextBuffer();
                    if (!value.isNull(0)) {
                        TextValues.of(fields.get(i).type(), backend.session().settings().zone())
                                .write(value, 0, text);
                    }
                    values.add(value.isNull(0) ? null : text.toByteArray());
                }
            }

            @Override
            public void finish(Duration elapsed, long rowsRead, long bytesRead) {}
        };
    }
}
