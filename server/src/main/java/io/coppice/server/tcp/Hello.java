package io.coppice.server.tcp;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.access.Users;
import io.coppice.engine.network.Logins;
import io.coppice.formats.block.BinaryStream;
import java.io.IOException;
import java.net.InetAddress;

/// A client's first packet: its name, its version's two numbers, its revision, the database, the
/// user and the password.
record Hello(Revision revision, String database, String user, String password) {
    /// A client that is not logged in may send only little.
    private static final int LONGEST_FIELD = 4096;

    static Hello read(BinaryStream stream) throws IOException {
        String _ = field(stream);
        long _ = stream.count();
        long _ = stream.count();
        long revision = stream.count();
        String database = field(stream);
        String user = field(stream);
        String password = field(stream);
        if (revision < Revision.OLDEST) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The client speaks revision "
                            + revision
                            + " of the protocol. Take one that speaks "
                            + Revision.OLDEST
                            + " or later");
        }
        return new Hello(
                new Revision((int) Math.min(revision, Revision.OWN)),
                database,
                user.isEmpty() ? Users.DEFAULT : user,
                password);
    }

    static String field(BinaryStream stream) throws IOException {
        return PacketSocket.text(stream, LONGEST_FIELD, "A name, an id or a password");
    }

    User authenticate(Logins logins, InetAddress client) {
        User open = logins.users().withoutPassword(user);
        return open != null ? open : logins.byPassword(user, password, client);
    }

    @Override
    public String toString() {
        return user;
    }
}
