package io.coppice.server.console;

import io.coppice.engine.access.User;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.spi.FileAccess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/// One user's file on the server, and the statement that reads it.
final class Upload {
    /// The folder that holds the file, and nothing else.
    static final String FILES = "files";

    /// So many characters fit a file system's 255 bytes.
    private static final int LONGEST_NAME = 60;

    interface Use extends AutoCloseable {
        @Override
        void close();
    }

    private final long userId;
    private final Path folder;
    private final String name;
    private final Semaphore turn = new Semaphore(1);
    private volatile long usedAt = System.nanoTime();
    private volatile @Nullable QueryContext reader;

    /// @param given the file's name. Its end tells the format, and errors show it.
    Upload(User user, Path folder, String given) {
        this.userId = user.id();
        this.folder = folder;
        String plain = given.replaceAll("[^\\p{L}\\p{N} ._()-]", "_");
        int excess = plain.codePointCount(0, plain.length()) - LONGEST_NAME;
        String kept = plain.substring(plain.offsetByCodePoints(0, Math.max(0, excess)));
        // The file system may take only ASCII, as under the C locale.
        boolean takesAny = "UTF-8".equals(System.getProperty("sun.jnu.encoding"));
        name =
                (takesAny ? kept : kept.replaceAll("\\P{ASCII}", "_"))
                        .replaceFirst("^(?=\\.|$)", "file");
    }

    boolean isOf(User user) {
        return user.id() == userId;
    }

    Path folder() {
        return folder;
    }

    String name() {
        return name;
    }

    Path file() {
        return folder.resolve(FILES).resolve(name);
    }

    Path badRows() {
        return folder.resolve("bad-rows.jsonl");
    }

    FileAccess access() {
        return FileAccess.ofUpload(folder.resolve(FILES));
    }

    /// Waits until no other request uses it.
    Use use() {
        turn.acquireUninterruptibly();
        return () -> {
            reader = null;
            usedAt = System.nanoTime();
            turn.release();
        };
    }

    boolean isInUse() {
        return turn.availablePermits() == 0;
    }

    Duration idleFor() {
        return Duration.ofNanos(System.nanoTime() - usedAt);
    }

    void readBy(QueryContext query) {
        reader = query;
    }

    @Nullable QueryContext reader() {
        return reader;
    }
}
