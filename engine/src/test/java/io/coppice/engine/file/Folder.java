package io.coppice.engine.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.engine.session.Engine;
import io.coppice.engine.session.Request;
import io.coppice.engine.session.Session;
import io.coppice.engine.statement.Client;
import io.coppice.engine.statement.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// An engine whose files lie in one folder.
final class Folder implements AutoCloseable {
    final Path path;
    private final Engine engine;
    private final Session session;
    long rowsRead;

    Folder(Path root) throws IOException {
        path = Files.createDirectory(root.resolve("files"));
        engine = Engine.open(root.resolve("data"));
        session = engine.newSession(FileAccess.within(path));
    }

    byte[] run(String sql, String format, byte[] data) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Client client = Client.of(new ByteArrayInputStream(data), OutputFormat.named(format), out);
        rowsRead =
                session.execute(Request.of(Script.of(sql.getBytes(UTF_8)).next()), client)
                        .progress()
                        .rowsRead();
        return out.toByteArray();
    }

    String ask(String sql) {
        return new String(run(sql, "TSVRaw", new byte[0]), UTF_8).strip();
    }

    void export(String name, String sql, String format) throws IOException {
        write(name, run(sql, format, new byte[0]));
    }

    void write(String name, String text) throws IOException {
        write(name, text.getBytes(UTF_8));
    }

    void write(String name, byte[] bytes) throws IOException {
        Files.createDirectories(path.resolve(name).getParent());
        Files.write(path.resolve(name), bytes);
    }

    @Override
    public void close() {
        session.close();
        engine.close();
    }
}
