package io.coppice.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/// Reads a resource of SQL definitions. Each is a name at the start of a line, a colon, and text
/// that goes on over the indented lines below.
final class Definitions {
    private Definitions() {}

    static Map<String, String> read(String resource) {
        try (InputStream stream = requireNonNull(Definitions.class.getResourceAsStream(resource))) {
            // Plain loops, since the first function call of any process comes here.
            Map<String, String> definitions = new HashMap<>();
            String name = "";
            for (String line : new String(stream.readAllBytes(), UTF_8).split("\n", -1)) {
                if (line.startsWith(" ")) {
                    definitions.put(name, requireNonNull(definitions.get(name)).concat(line));
                } else if (!line.isBlank() && !line.startsWith("--")) {
                    name = line.substring(0, line.indexOf(':', 2));
                    definitions.put(name, line.substring(name.length() + 1));
                }
            }
            return Map.copyOf(definitions);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
