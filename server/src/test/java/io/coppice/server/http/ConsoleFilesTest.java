package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsoleFilesTest {
    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path directory) {
        server = new TestServer(directory);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    private static HttpResponse<String> get(String path, String accept) {
        return server.send(
                server.request()
                        .uri(URI.create("http://127.0.0.1:" + server.port() + path))
                        .header("Accept", accept));
    }

    @Test
    void servesThePageOnlyToWhoAsksForHtmlAndSendsNoQuery() {
        assertThat(get("/", "*/*").body()).isEqualTo("Ok.\n");
        assertThat(get("/ping", "text/html").body()).isEqualTo("Ok.\n");
        assertThat(get("/?query=SELECT+1", "text/html").body()).isEqualTo("1\n");
        HttpResponse<String> page = get("/", "text/html,*/*;q=0.8");
        assertThat(page.body()).startsWith("<!doctype html>");
        String policy = page.headers().firstValue("Content-Security-Policy").orElseThrow();
        assertThat(policy).startsWith("default-src 'none'").doesNotContain("unsafe");
        assertThat(get("/", "text/html").headers().firstValue("Content-Security-Policy"))
                .as("a new nonce")
                .get()
                .isNotEqualTo(policy);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/console/",
                "/console/missing.js",
                "/console/ConsoleFiles.class",
                "/console/index.html",
                "/console/%2E%2E/console/main.js"
            })
    void servesNothingElseFromTheJar(String path) {
        assertThat(get(path, "*/*").statusCode()).isEqualTo(404);
    }
}
