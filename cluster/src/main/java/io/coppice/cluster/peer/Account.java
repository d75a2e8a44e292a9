package io.coppice.cluster.peer;

/// As whom one server calls another.
public record Account(String user, String password) {
    @Override
    public String toString() {
        return user;
    }
}
