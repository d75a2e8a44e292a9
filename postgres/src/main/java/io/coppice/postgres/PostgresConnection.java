package io.coppice.postgres;

import io.coppice.core.error.CoppiceException;
import io.coppice.engine.access.User;
import io.coppice.engine.network.Listener;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.Failures;
import io.coppice.postgres.dialect.PostgresDialect;
import io.coppice.postgres.login.Authentication;
import io.coppice.postgres.login.Startup;
import io.coppice.postgres.query.Conversation;
import io.coppice.postgres.reply.Replies;
import io.coppice.postgres.session.Cancellation;
import io.coppice.postgres.session.Variables;
import io.coppice.postgres.wire.MessageSocket;
import java.security.SecureRandom;

/// One client, from its first message to its last.
final class PostgresConnection implements Listener.Connection {
    private static final SecureRandom SECRETS = new SecureRandom();

    private final PostgresServer server;
    private final MessageSocket wire;
    private final Replies replies;
    private final int id;
    private final int secret = SECRETS.nextInt();
    private final Cancellation cancellation = new Cancellation();

    PostgresConnection(PostgresServer server, MessageSocket wire, int id) {
        this.server = server;
        this.wire = wire;
        this.replies = new Replies(wire);
        this.id = id;
    }

    @Override
    public void run() {
        try {
            switch (Startup.read(wire, replies)) {
                case Startup.Cancel cancel -> server.cancel(cancel.id(), cancel.secret());
                case Startup.Login login -> serve(login);
            }
        } catch (RuntimeException | Error thrown) {
            farewell(Failures.coded(thrown));
        } finally {
            wire.close();
        }
    }

    private void serve(Startup.Login login) {
        User user =
                Authentication.authenticate(
                        login.user(), server.listener().logins(), wire, replies);
        server.listener().inSession(user, session -> serve(login, user, session));
    }

    private void serve(Startup.Login login, User user, EngineSession session) {
        session.setDialect(PostgresDialect.POSTGRESQL);
        // Clients that were given no database ask for one of these.
        boolean unnamed =
                login.database().equals(login.user()) || login.database().equals("postgres");
        if (!unnamed || session.databases().contains(login.database())) {
            session.use(login.database());
        }
        Variables variables = new Variables(session, server.limits(), user, id, login.variables());
        replies.cancelKey(id, secret);
        wire.loggedIn();
        new Conversation(
                        session,
                        wire,
                        replies,
                        variables,
                        cancellation,
                        server.limits(),
                        server.listener().threads())
                .run();
    }

    private void farewell(CoppiceException failure) {
        try {
            replies.error(failure, true, null);
        } catch (CoppiceException _) {
            // The client has gone.
        }
    }

    void cancel(int claimed) {
        if (claimed == secret) {
            cancellation.cancel();
        }
    }

    @Override
    public boolean isOverdue() {
        return wire.isOverdue();
    }

    @Override
    public void abort() {
        wire.close();
        cancellation.cancelAll();
    }
}
