package io.coppice.embedded.jdbc;

import static java.util.Objects.requireNonNull;

import io.coppice.core.function.system.Release;
import io.coppice.embedded.Database;
import io.coppice.embedded.Session;
import io.coppice.sql.syntax.Quoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/// Opens `jdbc:coppice:DIRECTORY`. The connections to one directory share it, and the last to close
/// releases it.
public final class CoppiceDriver implements Driver {
    private static final String PREFIX = "jdbc:coppice:";
    private static final Map<Path, Shared> OPEN = new HashMap<>();

    private static final class Shared {
        final Database database;
        int connections;

        Shared(Path directory) {
            database = Database.open(directory);
        }
    }

    static {
        try {
            DriverManager.registerDriver(new CoppiceDriver());
        } catch (SQLException failure) {
            throw new ExceptionInInitializerError(failure);
        }
    }

    /// Connects. The properties are settings, but for `user` and `password`: whoever can open the
    /// directory may do anything.
    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties)
            throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        if (url.equals(PREFIX)) {
            throw new SQLException("Give the data directory, as in " + PREFIX + "/var/db");
        }
        Path directory;
        try {
            directory =
                    Files.createDirectories(Path.of(url.substring(PREFIX.length()))).toRealPath();
        } catch (IOException | InvalidPathException failure) {
            throw new SQLException("Cannot open " + url + ": " + failure, "08001", failure);
        }
        Runnable release = () -> release(directory);
        JdbcConnection connection =
                Completion.of(
                        JdbcConnection.class,
                        JdbcObject.translating(() -> acquire(directory)),
                        url,
                        release);
        try {
            for (String name :
                    properties == null ? Set.<String>of() : properties.stringPropertyNames()) {
                if (!name.equals("user") && !name.equals("password")) {
                    connection.run(
                            "SET "
                                    + Quoting.backticked(name)
                                    + " = "
                                    + Quoting.string(requireNonNull(properties).getProperty(name)));
                }
            }
        } catch (SQLException refused) {
            connection.close();
            throw refused;
        }
        return connection;
    }

    private static Session acquire(Path directory) {
        synchronized (OPEN) {
            Shared shared = OPEN.computeIfAbsent(directory, Shared::new);
            shared.connections++;
            return shared.database.newSession();
        }
    }

    private static void release(Path directory) {
        synchronized (OPEN) {
            if (--requireNonNull(OPEN.get(directory)).connections == 0) {
                OPEN.remove(directory).database.close();
            }
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return versionPart(0);
    }

    @Override
    public int getMinorVersion() {
        return versionPart(1);
    }

    static int versionPart(int place) {
        return Integer.parseInt(Release.VERSION.split("\\.", -1)[place]);
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getLogger("io.coppice");
    }
}
