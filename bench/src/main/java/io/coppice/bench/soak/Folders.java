package io.coppice.bench.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/// Folders that a running server may be changing.
final class Folders {
    private Folders() {}

    /// The sizes of the files below a folder. One that goes meanwhile counts as empty.
    static Stream<Long> sizes(Path folder) {
        return Stream.ofNullable(folder.toFile().listFiles())
                .flatMap(Arrays::stream)
                .flatMap(file ->
                        file.isDirectory() ? sizes(file.toPath()) : Stream.of(file.length()));
    }

    static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
