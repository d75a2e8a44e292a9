package io.coppice.io.s3;

import org.jspecify.annotations.Nullable;

/// How requests to a bucket are signed.
public sealed interface S3Login {
    /// With what the client finds: in the environment, a profile, or the machine's role.
    record Ambient() implements S3Login {}

    /// With a pair of keys, and the token of a session if they are temporary.
    record Keys(String id, String secret, @Nullable String sessionToken) implements S3Login {
        @Override
        public String toString() {
            return "(hidden)";
        }
    }
}
