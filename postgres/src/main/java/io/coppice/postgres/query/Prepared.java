package io.coppice.postgres.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.reply.Replies;
import io.coppice.postgres.reply.ResultColumn;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.script.PostgresScript;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.session.StatementClient;
import io.coppice.postgres.session.Variables;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.value.ParameterReader;
import io.coppice.postgres.wire.FormatCodes;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.Statement;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A parsed statement, with what the client has said and been told of its types.
final class Prepared {
    private static final int UNKNOWN_OID = 705;

    private final PostgresScript.@Nullable Entry source;
    private final ConnectionStatement action;
    private final Dialect dialect;
    private final List<Optional<PostgresType>> types;
    private @Nullable List<ResultColumn> told;
    private @Nullable String madeBy;

    /// The numbers of the enums among the parameters' types, by the parameters' own.
    private final Map<Integer, Integer> enums = new HashMap<>();

    /// @param source null for an empty text
    Prepared(
            PostgresScript.@Nullable Entry source,
            List<Optional<PostgresType>> declared,
            Variables variables,
            Dialect dialect) {
        this.source = source;
        this.dialect = dialect;
        this.action =
                source == null
                        ? new ConnectionStatement.Nothing()
                        : PostgresScript.parse(source, variables::spelling, dialect);
        this.types = new ArrayList<>(declared);
        while (source != null
                && !(action instanceof ConnectionStatement.Prepare)
                && types.size() < source.parameters()) {
            types.add(Optional.empty());
        }
    }

    static Optional<PostgresType> declared(int oid) {
        return oid == 0 || oid == UNKNOWN_OID
                ? Optional.empty()
                : Optional.of(
                        PostgresType.withOid(oid)
                                .orElseThrow(() ->
                                        SqlStateException.unsupported(
                                                "A parameter cannot have the type with the OID "
                                                        + Integer.toUnsignedString(oid)
                                                        + ". Send it as text")));
    }

    PostgresScript.@Nullable Entry source() {
        return source;
    }

    /// The statement as the session reads it now, which after `SET dialect` is anew.
    Prepared current(ConnectionState backend) {
        Dialect now = backend.session().settings().dialect();
        return now.equals(dialect) ? this : new Prepared(source, types, backend.variables(), now);
    }

    String sql() {
        return source == null ? "" : source.sql();
    }

    /// Notes the PREPARE that made it.
    void madeBy(String prepare) {
        madeBy = prepare;
    }

    boolean isFromSql() {
        return madeBy != null;
    }

    String definition() {
        return madeBy != null ? madeBy : sql();
    }

    ConnectionStatement action() {
        return action;
    }

    int parameters() {
        return types.size();
    }

    /// A parameter's type: the one that is settled, else the one for its place.
    PostgresType type(int number, @Nullable DataType expected) {
        return types.get(number - 1)
                .orElseGet(() -> expected == null ? PostgresType.TEXT : PostgresType.of(expected));
    }

    List<Integer> parameterOids() {
        return IntStream.rangeClosed(1, types.size())
                .mapToObj(number -> {
                    PostgresType type = type(number, null);
                    return type.base() == PostgresType.Base.ENUM
                            ? enums.getOrDefault(
                                    number,
                                    new PostgresType(PostgresType.Base.TEXT, type.array()).oid())
                            : type.oid();
                })
                .toList();
    }

    /// Whether a parameter's type is settled. Only its place tells which enum it is.
    boolean hasType(int number) {
        return number > types.size()
                || types.get(number - 1)
                        .filter(type -> type.base() != PostgresType.Base.ENUM)
                        .isPresent();
    }

    /// The columns that the client was last told of, by which it will read rows. They are empty for
    /// a statement without rows.
    @Nullable List<ResultColumn> told() {
        return told;
    }

    /// Whether the types must be settled before the statement runs. Otherwise each value finds its
    /// type when it is bound, which the values of an INSERT never are.
    boolean needsTypes(FormatCodes given) {
        boolean inserts =
                action instanceof ConnectionStatement.Run run
                        && (run.command().statement() instanceof Statement.InsertData
                                || run.command().statement() instanceof Statement.InsertSelect);
        return IntStream.range(0, types.size())
                .anyMatch(i -> types.get(i).isEmpty() && (inserts || given.isBinary(i)));
    }

    /// Gives each parameter without a type that of its place, or text.
    void inferTypes(ConnectionState backend) {
        if (!types.contains(Optional.empty())) {
            return;
        }
        Map<Integer, PostgresType> inferred = new HashMap<>();
        columns(
                backend,
                (number, expected) -> {
                    if (expected != null) {
                        inferred.put(number, PostgresType.of(expected));
                        if (PostgresType.of(expected).base() == PostgresType.Base.ENUM) {
                            enums.put(number, PostgresType.oidOf(expected));
                        }
                    }
                    return ParameterReader.sample(
                            types.get(number - 1)
                                    .orElse(inferred.getOrDefault(number, PostgresType.TEXT)),
                            expected);
                });
        for (int i = 0; i < types.size(); i++) {
            types.set(
                    i,
                    Optional.of(
                            types.get(i).orElse(inferred.getOrDefault(i + 1, PostgresType.TEXT))));
        }
    }

    /// Binds the statement, so that a fault in it is found now, and gives the columns of its
    /// result.
    List<ResultColumn> analyse(ConnectionState backend) {
        inferTypes(backend);
        return columns(
                backend,
                (number, expected) -> ParameterReader.sample(type(number, expected), expected));
    }

    /// @param given the columns, if they are another statement's or a cursor's
    void describe(ConnectionState backend, @Nullable List<ResultColumn> given) {
        List<ResultColumn> columns = given != null ? given : analyse(backend);
        backend.replies().parameterDescription(parameterOids());
        tell(backend.replies(), columns, FormatCodes.TEXT);
    }

    void tell(Replies replies, List<ResultColumn> columns, FormatCodes formats) {
        if (columns.isEmpty()) {
            replies.noData();
        } else {
            formats.check(columns.size());
            replies.rowDescription(columns, formats);
        }
        told = columns;
    }

    /// The values of parameters, by number.
    interface Values {
        Literal get(int number, @Nullable DataType expected);
    }

    /// The columns of the result, found without running the statement.
    List<ResultColumn> columns(ConnectionState backend, Values values) {
        List<ResultColumn> columns = new ArrayList<>();
        if ((action instanceof ConnectionStatement.Declare cursor ? cursor.query() : action)
                        instanceof ConnectionStatement.Run run
                && (run.values().isEmpty() || !types.isEmpty())) {
            backend.session()
                    .describe(
                            run.command(),
                            new StatementClient(backend) {
                                @Override
                                public Literal parameter(int number, @Nullable DataType expected) {
                                    Literal value = values.get(number, expected);
                                    return dialect.isStandard()
                                            ? value
                                            : ParameterReader.forClickHouse(
                                                    value, backend.session().settings().zone());
                                }

                                @Override
                                public boolean hasType(int number) {
                                    return Prepared.this.hasType(number);
                                }

                                @Override
                                public InputStream data() {
                                    return new ByteArrayInputStream(run.values().getBytes(UTF_8));
                                }

                                @Override
                                public ResultWriter result(
                                        List<Field> fields, FormatSettings settings) {
                                    columns.addAll(ResultColumn.of(fields, !types.isEmpty()));
                                    throw new Enough();
                                }
                            });
        }
        return action instanceof ConnectionStatement.Declare ? List.of() : columns;
    }
}
