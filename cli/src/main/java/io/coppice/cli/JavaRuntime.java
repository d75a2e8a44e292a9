package io.coppice.cli;

/// What has to happen in the JVM before any command runs.
final class JavaRuntime {
    private JavaRuntime() {}

    static void prepare() {
        openAllJars();
    }

    /// The class loader opens a jar when it first needs it, and then keeps it open. So once it has
    /// searched them all, a rebuild can replace the files without harm to this process.
    private static void openAllJars() {
        var _ = ClassLoader.getSystemResource("in-no-jar");
    }
}
