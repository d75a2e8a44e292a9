package io.coppice.cluster.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.cluster.peer.Account;
import io.coppice.cluster.peer.HttpPost;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.IntegerCondition;
import io.coppice.engine.source.StreamSource;
import io.coppice.engine.spi.InputContexts;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.formats.input.Input;
import io.coppice.formats.input.InputContext;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.input.InputLayout;
import io.coppice.formats.input.Inputs;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/// `remote()` and `remoteSecure()`: a table of another Coppice or ClickHouse server, read through
/// its HTTP port.
public final class RemoteTable extends StreamSource {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Pattern ADDRESS =
            Pattern.compile("([A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9a-fA-F:.]+])(:\\d{1,5})?");
    private static final List<Field> DESCRIPTION =
            Stream.of("name", "type", "default_type")
                    .map(name -> new Field(name, DataType.STRING))
                    .toList();

    private final Server server;
    private final String table;
    private final Set<String> computed;

    private RemoteTable(Server server, String table, List<Field> fields, Set<String> computed) {
        super("remote " + table, fields);
        this.server = server;
        this.table = table;
        this.computed = computed;
    }

    public static Table plain(List<Literal> arguments, PlanningContext context) {
        return of(arguments, false, null, context);
    }

    /// Over TLS, with `trust` in place of the certificates of Java.
    public static Table secure(
            List<Literal> arguments, @Nullable SSLSocketFactory trust, PlanningContext context) {
        return of(arguments, true, trust, context);
    }

    private static Table of(
            List<Literal> arguments,
            boolean secure,
            @Nullable SSLSocketFactory trust,
            PlanningContext context) {
        context.rights().require(Right.REMOTE, null);
        String usage =
                "remote('host:port', database.table | database, table [, user [, password]])";
        List<String> texts = new ArrayList<>(TableArguments.strings(arguments, 2, 5, usage));
        if (texts.get(1).contains(".")) {
            texts.addAll(1, List.of(texts.remove(1).split("\\.", 2)));
        } else if (texts.size() == 2) {
            texts.add(1, "default");
        }
        Matcher address = ADDRESS.matcher(texts.getFirst());
        if (!address.matches() || texts.size() > 5) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Write " + usage + ", with one server. For several, make a cluster");
        }
        Account account =
                new Account(
                        texts.size() > 3 ? texts.get(3) : "default",
                        texts.size() > 4 ? texts.get(4) : "");
        TableArguments.keepOutOfViews(account.password(), context);
        String port = address.group(2) != null ? "" : secure ? ":8443" : ":8123";
        Server server =
                new Server(
                        (secure ? "https://" : "http://") + address.group() + port,
                        trust,
                        account,
                        InputContexts.forFile(context));
        String table = Quoting.backticked(texts.get(1)) + "." + Quoting.backticked(texts.get(2));

        List<Field> fields = new ArrayList<>();
        Set<String> computed = new HashSet<>();
        server.ask(
                "DESCRIBE TABLE " + table,
                DESCRIPTION,
                input -> {
                    for (Input.Piece piece = input.next(); piece != null; piece = input.next()) {
                        piece.read(
                                Scratch.HEAP,
                                (rows, _) -> addColumns(rows.batch(), fields, computed));
                    }
                });
        return new RemoteTable(server, table, fields, computed);
    }

    private static void addColumns(Batch description, List<Field> fields, Set<String> computed) {
        List<BytesVector> texts =
                IntStream.range(0, DESCRIPTION.size())
                        .mapToObj(i -> description.column(i).asBytes(Scratch.HEAP))
                        .toList();
        for (int row = 0; row < description.rows(); row++) {
            String name = texts.get(0).string(row);
            String origin = texts.get(2).string(row);
            if (!origin.equals("EPHEMERAL")) {
                fields.add(new Field(name, InputContexts.type(texts.get(1).string(row))));
            }
            if (origin.equals("MATERIALIZED") || origin.equals("ALIAS")) {
                computed.add(name);
            }
        }
    }

    @Override
    protected boolean isHidden(Field field) {
        return computed.contains(field.name());
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        read(wanted, List.of(), context, sinks);
    }

    @Override
    protected void read(
            List<Integer> wanted,
            List<IntegerCondition> conditions,
            QueryContext context,
            Supplier<Sink> sinks) {
        IntFunction<String> names = i -> Quoting.backticked(fields().get(i).name());
        // Rows without columns cannot be sent.
        String columns =
                wanted.isEmpty()
                        ? "1 AS _one"
                        : wanted.stream().map(names::apply).collect(Collectors.joining(", "));
        server.ask(
                "SELECT " + columns + " FROM " + table + IntegerCondition.where(conditions, names),
                wanted.isEmpty()
                        ? List.of(new Field("_one", DataType.UINT8))
                        : wanted.stream().map(fields()::get).toList(),
                input ->
                        drain(
                                input,
                                context,
                                !wanted.isEmpty()
                                        ? sinks
                                        : () -> {
                                            Sink sink = sinks.get();
                                            return Sinks.project(
                                                    List.of(),
                                                    List.of(new Column(0, "_one", DataType.UINT8)),
                                                    sink);
                                        }));
    }

    private record Server(
            String address,
            @Nullable SSLSocketFactory trust,
            Account account,
            InputContext reading) {
        void ask(String query, List<Field> fields, Consumer<Input> taker) {
            try {
                HttpPost post =
                        new HttpPost(
                                new URI(address + "/"), trust, account, CONNECT_TIMEOUT, PATIENCE);
                try {
                    post.send((query + " FORMAT Native").getBytes(UTF_8));
                    try (Input input =
                            Inputs.open(
                                    post.answer(),
                                    "The answer of " + address,
                                    InputLayout.ofFile(InputFormat.named("Native"), fields),
                                    IntStream.range(0, fields.size()).boxed().toList(),
                                    reading)) {
                        taker.accept(input);
                    }
                } finally {
                    post.abort();
                }
            } catch (IOException | URISyntaxException | IllegalArgumentException failure) {
                throw new CoppiceException(
                        ErrorCode.NETWORK_ERROR,
                        "Cannot read from "
                                + address
                                + ", which must be a server's HTTP port: "
                                + failure.getMessage(),
                        failure);
            }
        }
    }
}
