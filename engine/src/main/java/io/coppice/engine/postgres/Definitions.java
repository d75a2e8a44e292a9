package io.coppice.engine.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Reads a resource of SQL definitions. Each is a name at the start of a line, a colon, and text
/// that goes on over the indented lines below.
final class Definitions {
    private Definitions() {}

    static Map<String, String> read(String resource) {
        try (InputStream stream = requireNonNull(Definitions.class.getResourceAsStream(resource))) {
            return Pattern.compile("\\R(?=\\S)")
                    .splitAsStream(new String(stream.readAllBytes(), UTF_8))
                    .filter(block -> !block.startsWith("--"))
                    .map(block -> block.split("(?<=[^:]):\\s", 2))
                    .collect(
                            Collectors.toUnmodifiableMap(
                                    parts -> parts[0], parts -> parts[1].strip()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
