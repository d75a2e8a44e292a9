package io.coppice.server.postgres;

/// Decides who a client is. The server listens on loopback and has one user, so any name stands for
/// that one.
final class Authentication {
    private static final String USER = "default";

    private Authentication() {}

    /// Gives the user whom the session acts for, or throws.
    static String authenticate(Replies replies) {
        replies.authenticated();
        return USER;
    }
}
