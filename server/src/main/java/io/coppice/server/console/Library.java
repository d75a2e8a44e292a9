package io.coppice.server.console;

import java.util.List;

/// An npm package that the console imports, as it lies in its WebJar.
///
/// @param module the ES module within the package
record Library(String name, String module) {
    static final List<Library> ALL =
            List.of(
                    new Library("@codemirror/autocomplete", "dist/index.js"),
                    new Library("@codemirror/commands", "dist/index.js"),
                    new Library("@codemirror/language", "dist/index.js"),
                    new Library("@codemirror/state", "dist/index.js"),
                    new Library("@codemirror/view", "dist/index.js"),
                    new Library("@lezer/common", "dist/index.js"),
                    new Library("@lezer/highlight", "dist/index.js"),
                    new Library("@marijn/find-cluster-break", "src/index.js"),
                    new Library("crelt", "index.js"),
                    new Library("style-mod", "src/style-mod.js"),
                    new Library("w3c-keyname", "index.js"));

    private static final String VERSION = "version=";

    private String artifact() {
        return name.replace("@", "").replace("/", "__");
    }

    private String version() {
        return Resources.get("/META-INF/maven/org.webjars.npm/" + artifact() + "/pom.properties")
                .lines()
                .filter(line -> line.startsWith(VERSION))
                .findFirst()
                .orElseThrow()
                .substring(VERSION.length())
                .strip();
    }

    /// It names the version, so a browser may keep the file for good.
    String fileName() {
        return artifact() + "-" + version() + ".js";
    }

    String text() {
        return Resources.get(
                "/META-INF/resources/webjars/" + artifact() + "/" + version() + "/" + module);
    }
}
