package io.coppice.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/// Reads text from the jars.
final class Resources {
    private Resources() {}

    static Optional<String> find(String name) {
        try (InputStream in = Resources.class.getResourceAsStream(name)) {
            return in == null
                    ? Optional.empty()
                    : Optional.of(new String(in.readAllBytes(), UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static String get(String name) {
        return find(name)
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.CANNOT_OPEN_FILE,
                                "This build lacks the console's file " + name));
    }
}
