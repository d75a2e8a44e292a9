package io.coppice.cluster.shard;

import io.coppice.cluster.wire.Answer;
import io.coppice.cluster.wire.Envelope;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.history.Outcome;
import io.coppice.engine.session.Engine;
import io.coppice.engine.statement.PeerService;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/// Runs a statement, whose data follows the envelope. The END tells whether replication carries its
/// effect to the shard's other replicas.
public record StatementService(Engine engine) implements PeerService {
    public static final String NAME = "statement";

    /// An entry among the envelope's settings: the token of an insert if its table is replicated.
    public static final String REPLICATED_TOKEN = "replicated token";

    @Override
    public void serve(Call call) throws IOException {
        ShardSession received = ShardSession.of(engine, call);
        Answer.give(
                call.answer(),
                _ -> {
                    Envelope envelope = received.envelope();
                    Command command = Parser.command(envelope.text());
                    boolean replicated =
                            isReplicated(command.statement(), envelope.database(), received.user());
                    Map<String, String> settings = new HashMap<>(envelope.settings());
                    String token = settings.remove(REPLICATED_TOKEN);
                    if (replicated && token != null) {
                        settings.put("insert_deduplication_token", token);
                    }
                    ShardSession session =
                            new ShardSession(
                                    engine,
                                    call,
                                    received.user(),
                                    new Envelope(
                                            envelope.text(),
                                            envelope.database(),
                                            settings,
                                            envelope.shard()));
                    // The caller's current database need not exist here.
                    boolean known =
                            engine.services()
                                    .store()
                                    .peek()
                                    .databases()
                                    .contains(envelope.database());
                    if (!known && !isQualified(command.statement())) {
                        throw new CoppiceException(
                                ErrorCode.UNKNOWN_DATABASE,
                                "The current database "
                                        + envelope.database()
                                        + " does not exist here. Create it with ON CLUSTER, or USE another");
                    }
                    Outcome _ =
                            session.open()
                                    .execute(
                                            session.request(
                                                    command, known ? envelope.database() : null),
                                            session);
                    return sink -> sink.writeBoolean(replicated);
                });
    }

    private static boolean isQualified(Statement statement) {
        return statement instanceof Statement.InsertData
                || statement instanceof Statement.CreateDatabase
                || statement instanceof Statement.DropDatabase
                || statement instanceof Statement.CreateCluster;
    }

    private boolean isReplicated(Statement statement, String database, User user) {
        TableName changed =
                switch (statement) {
                    case Statement.InsertData insert -> insert.table();
                    case Statement.AlterTable alter -> alter.table();
                    case Statement.Update update -> update.table();
                    case Statement.Delete delete -> delete.table();
                    case Statement.TruncateTable truncate -> truncate.name();
                    case Statement.Optimize optimize -> optimize.table();
                    default -> null;
                };
        Optional<TableDefinition> table =
                Optional.ofNullable(changed)
                        .flatMap(
                                new Catalog(
                                                engine.services().store().peek(),
                                                database,
                                                user.rights())
                                        ::find)
                        .map(TableVersion::definition);
        if (statement instanceof Statement.InsertData && table.filter(Sharding::isOf).isPresent()) {
            throw Sharding.refusal(table.get(), "cannot be a shard's table");
        }
        return table.filter(found -> !Declarations.isView(found))
                .map(found -> Declarations.syntax(found).engine())
                .filter(kind -> kind.name().startsWith("Replicated"))
                .isPresent();
    }
}
