package io.coppice.engine.spi;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// Which files `file()` may read.
@FunctionalInterface
public interface FileAccess {
    /// The file that a path means, or an error if it is out of bounds.
    Path resolve(Path path);

    /// Any file, relative to the working directory.
    static FileAccess anywhere() {
        return new FileAccess() {
            @Override
            public Path resolve(Path path) {
                return path;
            }

            @Override
            public boolean reachesAnywhere() {
                return true;
            }
        };
    }

    /// Whether the session may name any path, as for a backup.
    default boolean reachesAnywhere() {
        return false;
    }

    /// Whether the only file is one that the user has sent. Reading it then takes no right.
    default boolean isUpload() {
        return false;
    }

    /// The file in a folder of its own. Whoever asks for this access chooses the session's
    /// statements, and its file for bad rows.
    static FileAccess ofUpload(Path directory) {
        FileAccess inside = within(directory);
        return new FileAccess() {
            @Override
            public Path resolve(Path path) {
                return inside.resolve(path);
            }

            @Override
            public boolean isUpload() {
                return true;
            }
        };
    }

    /// Only files that really lie in this directory, wherever `..` and symbolic links lead.
    static FileAccess within(Path directory) {
        return path -> {
            try {
                Path root = directory.toRealPath();
                // Only what exists has a real path. The check must not tell whether a file outside
                // does.
                Path wanted = root.resolve(path);
                Path existing = wanted;
                while (!Files.exists(existing)) {
                    existing = requireNonNull(existing.getParent());
                }
                Path real = existing.toRealPath();
                boolean found = existing.equals(wanted);
                if (!real.startsWith(root)
                        || (!found
                                && (Files.isSymbolicLink(wanted)
                                        || !wanted.normalize().startsWith(root)))) {
                    throw new CoppiceException(
                            ErrorCode.DATABASE_ACCESS_DENIED,
                            "The file "
                                    + path
                                    + " is not inside "
                                    + root
                                    + ", the only folder that file() reads on a server");
                }
                if (!found) {
                    throw new CoppiceException(
                            ErrorCode.FILE_DOESNT_EXIST,
                            "The file " + path + " does not exist in " + root);
                }
                return real;
            } catch (IOException failure) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_OPEN_FILE,
                        "Cannot look for " + path + " in " + directory + ": " + failure,
                        failure);
            }
        };
    }
}
