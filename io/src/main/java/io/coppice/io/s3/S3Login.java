package io.coppice.io.s3;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// How requests to a bucket are signed.
public sealed interface S3Login {
    /// From a key's id, its secret and perhaps a session's token, or without any the ambient one.
    static S3Login of(List<String> keys) {
        return keys.isEmpty()
                ? new Ambient()
                : new Keys(keys.get(0), keys.get(1), keys.size() > 2 ? keys.get(2) : null);
    }

    /// With what the client finds: in the environment, a profile, or the machine's role.
    record Ambient() implements S3Login {}

    /// Not at all, as for a public bucket.
    record Anonymous() implements S3Login {}

    /// With a pair of keys, and the token of a session if they are temporary.
    record Keys(String id, String secret, @Nullable String sessionToken) implements S3Login {
        public Keys {
            if (!Stream.of(id, secret, sessionToken)
                    .filter(Objects::nonNull)
                    .allMatch(key -> key.matches("[!-~][ -~]*"))) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "A key of S3 is empty, or has a character that no key can have, such as a line break");
            }
        }

        @Override
        public String toString() {
            return "(hidden)";
        }
    }
}
