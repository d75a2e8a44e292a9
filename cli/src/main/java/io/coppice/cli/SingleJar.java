package io.coppice.cli;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipFile;

/// Packs a class path into one jar. The JVM keeps every jar open, and passes silently over one that
/// it cannot open, so the launcher runs this where the limit on open files is low. It needs no
/// other jar itself.
public final class SingleJar {
    private static final Pattern OF_ONE_JAR =
            Pattern.compile(
                    "module-info\\.class|META-INF/([^/]*\\.(MF|SF|DSA|RSA|EC)|INDEX\\.LIST)");

    private SingleJar() {}

    /// Takes the new jar, and then the jars in the class path's order.
    public static void main(String[] arguments) throws IOException {
        Path target = Path.of(arguments[0]);
        Path draft =
                target.resolveSibling(target.getFileName() + "." + ProcessHandle.current().pid());
        try {
            pack(List.of(arguments).subList(1, arguments.length), draft);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void pack(List<String> jars, Path target) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.IMPLEMENTATION_VERSION,
                        Objects.toString(SingleJar.class.getPackage().getImplementationVersion()));
        Set<String> packed = new HashSet<>();
        Map<String, ByteArrayOutputStream> services = new TreeMap<>();
        try (JarOutputStream output =
                new JarOutputStream(
                        new BufferedOutputStream(Files.newOutputStream(target)), manifest)) {
            output.setLevel(Deflater.NO_COMPRESSION);
            for (String name : jars) {
                try (JarFile jar =
                        new JarFile(
                                Path.of(name).toFile(),
                                false,
                                ZipFile.OPEN_READ,
                                Runtime.version())) {
                    for (JarEntry entry : jar.versionedStream().toList()) {
                        try (InputStream input = jar.getInputStream(entry)) {
                            if (entry.getName().startsWith("META-INF/services/")
                                    && !entry.isDirectory()) {
                                ByteArrayOutputStream providers =
                                        services.computeIfAbsent(
                                                entry.getName(), _ -> new ByteArrayOutputStream());
                                input.transferTo(providers);
                                providers.write('\n');
                            } else if (!OF_ONE_JAR.matcher(entry.getName()).matches()
                                    && packed.add(entry.getName())) {
                                output.putNextEntry(new JarEntry(entry.getName()));
                                input.transferTo(output);
                            }
                        }
                    }
                }
            }
            for (Map.Entry<String, ByteArrayOutputStream> service : services.entrySet()) {
                output.putNextEntry(new JarEntry(service.getKey()));
                service.getValue().writeTo(output);
            }
        }
    }
}
