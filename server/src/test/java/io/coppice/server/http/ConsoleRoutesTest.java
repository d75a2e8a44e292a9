package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// What the browser tests do not reach: rights, limits, restarts and backups.
class ConsoleRoutesTest {
    private Path directory;
    private TestServer server;

    @BeforeEach
    void start(@TempDir Path temporary) {
        directory = temporary;
        server = new TestServer(directory);
        server.ask("CREATE USER ann");
        server.ask("CREATE USER bo");
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private String call(String user, String route, String body) {
        return server.send(
                        server.request()
                                .uri(
                                        URI.create(
                                                "http://127.0.0.1:"
                                                        + server.port()
                                                        + "/console/"
                                                        + route))
                                .header("X-ClickHouse-User", user)
                                .POST(HttpRequest.BodyPublishers.ofString(body)))
                .body();
    }

    private static String member(String json, String name) {
        Matcher found = Pattern.compile("\"" + name + "\":\"([^\"]*)\"").matcher(json);
        assertThat(found.find()).as(json).isTrue();
        return found.group(1);
    }

    private static String stamp(String saved) {
        return "?id=" + member(saved, "id") + "&revision=" + member(saved, "revision");
    }

    @Test
    void onlyItsOwnerChangesASavedItemAndOnlyFromTheLatestRevision() {
        call("ann", "saved/save", "hidden");
        String first = call("ann", "saved/save?shared=1", "common");
        assertThat(call("bo", "saved/list", "")).contains("common").doesNotContain("hidden");
        assertThat(call("nobody", "saved/list", "")).contains("AUTHENTICATION_FAILED");
        assertThat(call("bo", "saved/save" + stamp(first), "x")).contains("not yours");
        assertThat(call("bo", "saved/delete" + stamp(first), "")).contains("not yours");
        String second = call("ann", "saved/save" + stamp(first), "newer");
        assertThat(call("ann", "saved/save" + stamp(first), "stale")).contains("another window");
        assertThat(call("ann", "saved/save", "x".repeat(300_000))).contains("256 KiB");
        assertThat(call("ann", "saved/delete" + stamp(second), "")).isEqualTo("true");
        assertThat(call("ann", "saved/list", "")).contains("hidden").doesNotContain("newer");
    }

    @Test
    void savedItemsLastThroughARestartAndABackup() {
        String changed = call("ann", "saved/save", "early\ntext");
        String deleted = call("ann", "saved/save", "deleted");
        server.ask("BACKUP ALL TO File('all')");
        server.close();
        server = new TestServer(directory);
        call("ann", "saved/save" + stamp(changed), "late");
        call("ann", "saved/delete" + stamp(deleted), "");
        server.ask("RESTORE ALL FROM File('all')");
        assertThat(call("ann", "saved/list", "")).contains("early\\ntext", "late", "deleted");
    }

    @Test
    void aNewUserOfAnOldNameGetsNothingOfTheOldOne() {
        call("ann", "saved/save", "hidden");
        call("ann", "saved/save?shared=1", "common");
        server.ask("DROP USER ann");
        server.ask("CREATE USER ann");
        String listed = call("ann", "saved/list", "");
        assertThat(listed).contains("common").doesNotContain("hidden");
        assertThat(member(listed, "owner")).isEqualTo("default");
    }

    @Test
    void anUploadIsItsUsersAloneAndIsDeletedOnceImported() {
        server.ask("CREATE TABLE t (a Int32, b String)");
        assertThat(call("ann", "import/upload?name=t.csv", "")).contains("ACCESS_DENIED");
        server.ask("GRANT READ, WRITE ON default.* TO ann");
        String upload = call("ann", "import/upload?name=..%2F..%2Ft.csv", "b,a\nx,1\ny,z\n");
        String choices = "?table=t&exists=true&upload=" + member(upload, "upload");
        assertThat(call("bo", "import/inspect" + choices, "")).contains("FILE_DOESNT_EXIST");
        assertThat(call("ann", "import/inspect" + choices, "")).contains("\"badCount\":1");
        assertThat(call("ann", "import/run" + choices, "")).contains("line 3");
        assertThat(server.ask("SELECT count() FROM t")).isEqualTo("0");
        assertThat(call("ann", "import/run" + choices + "&leave_out=1", "")).contains("\"rows\":1");
        assertThat(server.ask("SELECT * FROM t")).isEqualTo("1\tx");
        assertThat(directory.resolve("uploads")).isEmptyDirectory();
    }

    @Test
    void columnsMaySwapTheirNames() {
        String upload = call("default", "import/upload?name=t.csv", "a,b\n1,x\n");
        String choices = "?table=t&exists=false&name.0=b&name.1=a&upload=";
        call("default", "import/run" + choices + member(upload, "upload"), "");
        assertThat(server.ask("SELECT a, b FROM t")).isEqualTo("x\t1");
    }

    @Test
    void aConfinedRequestReachesNoOtherMachineThroughAView() {
        String own = "url('http://127.0.0.1:" + server.port() + "/ping', LineAsString, 's String')";
        server.ask("CREATE VIEW v AS SELECT * FROM " + own);
        assertThat(server.post("SELECT (SELECT count() FROM v)", "confined", "1").body())
                .contains("cannot call url()");
        assertThat(server.post("SET max_threads = 1", "confined", "1").body())
                .contains("only SELECT");
    }
}
