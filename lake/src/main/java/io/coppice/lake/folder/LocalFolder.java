package io.coppice.lake.folder;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.spi.FileAccess;
import io.coppice.io.LocalFile;
import io.coppice.io.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// This machine's files. Every path passes through the rules of `file()`.
public record LocalFolder(FileAccess access) implements TableFolder {
    /// A path, which may be written as a `file:` location.
    public static String path(String location) {
        return location.replaceFirst("^file:/+", "/");
    }

    @Override
    public Location file(String path) {
        return new LocalFile(resolve(path));
    }

    private Path resolve(String path) {
        try {
            return access.resolve(Path.of(path));
        } catch (InvalidPathException invalid) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "'" + path + "' is not a path: " + invalid.getReason(),
                    invalid);
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        Path real = resolve(folder);
        if (!Files.isDirectory(real)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(real)) {
            return files.map(file -> String.valueOf(file.getFileName())).toList();
        }
    }

    @Override
    public @Nullable String pathOf(String location) {
        String path = path(location);
        return path.startsWith("/") ? path : null;
    }

    @Override
    public String describe(String path) {
        return path;
    }
}
