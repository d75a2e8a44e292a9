package io.coppice.cli;

/// What has to happen in the JVM before any command runs.
final class JavaRuntime {
    private JavaRuntime() {}

    static void prepare() {
        loadVectorModule();
        openAllJars();
    }

    /// `--add-modules` would do the same, but prints a warning that no flag turns off.
    private static void loadVectorModule() {
        try {
            Class.forName("jdk.internal.module.Modules")
                    .getMethod("loadModule", String.class)
                    .invoke(null, "jdk.incubator.vector");
        } catch (ReflectiveOperationException notExported) {
            // The JVM was not started by the launcher. Without the module, the plain kernels run.
        }
    }

    /// The class loader opens a jar when it first needs it, and then keeps it open. So once it has
    /// searched them all, a rebuild can replace the files without harm to this process.
    private static void openAllJars() {
        var _ = ClassLoader.getSystemResource("in-no-jar");
    }
}
