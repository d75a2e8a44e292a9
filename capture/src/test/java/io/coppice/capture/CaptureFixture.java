package io.coppice.capture;

import io.coppice.capture.statement.CaptureExtension;
import io.coppice.engine.session.Engine;
import io.coppice.testing.Postgres;
import io.coppice.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// An empty database on the shared source, and an empty Coppice.
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class CaptureFixture {
    static final String CUSTOMERS =
            "CREATE TABLE customers (id int PRIMARY KEY, name text, is_active bool DEFAULT true); INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo')";

    @TempDir Path directory;
    Postgres.Database source;
    TestDatabase coppice;

    @BeforeEach
    void open() {
        source = Postgres.shared().newDatabase();
        coppice = new TestDatabase(directory.resolve("data"), CaptureFixture::engine);
    }

    static Engine engine(Path path) {
        Engine engine = Engine.open(path);
        engine.extend(new CaptureExtension(engine.services()));
        return engine;
    }

    @AfterEach
    void close() {
        coppice.close();
        source.close();
    }

    /// Puts another database in the place of the source.
    void use(Postgres.Database other) {
        source.close();
        source = other;
    }

    /// Runs statements on the source, and waits for them.
    void change(String... statements) {
        source.run(statements);
        coppice.sync();
    }

    /// The source's clock, as a literal.
    String now() {
        return "'" + source.value("SELECT clock_timestamp()") + "'";
    }

    /// Makes a role that is no superuser and owns the tables created from now on, and gives its
    /// URL.
    String ordinaryRole() {
        String role = "owner_of_" + source.name;
        source.run(
                "CREATE ROLE " + role + " LOGIN REPLICATION PASSWORD 's3cr3t/@:'",
                "GRANT CREATE ON DATABASE " + source.name + " TO " + role,
                "GRANT ALL ON SCHEMA public TO " + role,
                "SET ROLE " + role);
        return source.url(role + ":s3cr3t%2F@:");
    }

    String tableState(String table, String columns) {
        return coppice.value(
                "SELECT " + columns + " FROM system.capture_tables WHERE name = '" + table + "'");
    }
}
