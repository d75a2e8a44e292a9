package io.coppice.cli;

import io.coppice.engine.session.Engine;
import io.coppice.testing.FaultyProxy;
import io.coppice.testing.Minio;
import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/// A database, and a real S3 server behind a proxy. Each test has a folder of its own in the
/// bucket.
abstract class BucketFixture {
    static Minio minio;

    @TempDir Path directory;
    FaultyProxy proxy;
    TestDatabase database;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("aws.region", "us-east-1");
        minio = new Minio(folder);
    }

    @AfterAll
    static void stop() {
        minio.close();
    }

    @BeforeEach
    void open() throws IOException {
        proxy = new FaultyProxy(minio.port);
        database = new TestDatabase(directory.resolve("data"), Engine::open);
    }

    @AfterEach
    void close() throws IOException {
        database.close();
        proxy.close();
    }

    String url(int port, String name) {
        return "http://127.0.0.1:"
                + port
                + "/"
                + Minio.BUCKET
                + "/"
                + directory.getFileName()
                + "/"
                + name;
    }

    String place(String name) {
        return "S3('"
                + url(proxy.port(), name)
                + "', '"
                + Minio.KEY_ID
                + "', '"
                + Minio.SECRET
                + "')";
    }
}
