package io.coppice.cluster.replica.keeper;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.Optional;

/// The value of `--zookeeper`: `[user:password@]host:port[,host:port...][/root]`.
///
/// @param credentials `user:password`
public record Ensemble(String hosts, Optional<String> credentials) {
    private static final String HOST = "([\\w.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?";

    public static Ensemble of(String text) {
        int at = text.lastIndexOf('@');
        Ensemble ensemble =
                new Ensemble(
                        text.substring(at + 1),
                        at < 0 ? Optional.empty() : Optional.of(text.substring(0, at)));
        if (!ensemble.hosts.matches(HOST + "(," + HOST + ")*(/\\w[\\w.-]*)*")
                || !ensemble.credentials.orElse("a:b").matches("[^:]+:.+")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "--zookeeper takes [user:password@]host:port[,host:port...][/root]");
        }
        return ensemble;
    }

    @Override
    public String toString() {
        return hosts;
    }
}
