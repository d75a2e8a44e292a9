package io.coppice.cli.backend;

import io.coppice.capture.statement.CaptureExtension;
import io.coppice.cluster.peer.Node;
import io.coppice.cluster.replica.statement.ReplicationExtension;
import io.coppice.cluster.statement.ShardExtension;
import io.coppice.cluster.topology.Clusters;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.FileAccess;
import io.coppice.lake.LakeExtension;
import io.coppice.postgres.PostgresExtension;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/// The engine of a short-lived command, on a given directory or on a temporary one that goes with
/// it.
public final class Workspace implements AutoCloseable {
    private final Engine engine;
    private final boolean temporary;

    private Workspace(Path directory, boolean temporary) {
        this.engine =
                openEngine(
                        temporary ? LocalDisk.temporary() : new LocalDisk(),
                        directory,
                        Node.alone());
        this.temporary = temporary;
    }

    /// An engine with all the modules of the product.
    public static Engine openEngine(Path directory) {
        return openEngine(directory, Node.alone());
    }

    public static Engine openEngine(Path directory, Node node) {
        return openEngine(new LocalDisk(), directory, node);
    }

    private static Engine openEngine(Disk disk, Path directory, Node node) {
        // Opening tidies the directory, so a file that is too new is refused before.
        Clusters _ = new Clusters(directory);
        Engine engine = Engine.open(disk, directory);
        engine.extend(new PostgresExtension());
        engine.extend(new LakeExtension());
        engine.extend(new CaptureExtension(engine.services()));
        engine.extend(new ShardExtension(engine, node));
        engine.extend(new ReplicationExtension(engine.services(), node));
        return engine;
    }

    public static Workspace at(Path directory) {
        return new Workspace(directory, false);
    }

    public static Workspace temporary() {
        Path directory = temporaryDirectory();
        // A hook also runs after Ctrl-C.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(directory.toFile())));
        return new Workspace(directory, true);
    }

    public static Path temporaryDirectory() {
        try {
            return Files.createTempDirectory("coppice-");
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot create a temporary directory: " + failure + ". Give one with --path",
                    failure);
        }
    }

    public static void delete(java.io.File file) {
        for (java.io.File child :
                Objects.requireNonNullElse(file.listFiles(), new java.io.File[0])) {
            delete(child);
        }
        boolean _ = file.delete();
    }

    public Engine engine() {
        return engine;
    }

    public EngineSession newSession() {
        return engine.newSession(FileAccess.anywhere());
    }

    @Override
    public void close() {
        try (engine) {
            if (!temporary) {
                engine.settle();
            }
        } finally {
            if (temporary) {
                delete(engine.directory().toFile());
            }
        }
    }
}
