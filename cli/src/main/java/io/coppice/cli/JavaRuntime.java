package io.coppice.cli;

import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import java.util.List;

/// What the JVM does on a second core while a command starts.
final class JavaRuntime {
    private JavaRuntime() {}

    static void prepare() {
        Thread.ofPlatform()
                .daemon()
                .name("prepare")
                .start(() -> {
                    // The grammar's classes need none of ours, so no two threads can wait for each
                    // other's.
                    var _ = List.of(SqlLexer._ATN, SqlParser._ATN);
                    openAllJars();
                });
    }

    /// The class loader opens a jar when it first needs it, and then keeps it open. So once it has
    /// searched them all, a rebuild can replace the files without harm to this process.
    private static void openAllJars() {
        var _ = ClassLoader.getSystemResource("in-no-jar");
    }
}
