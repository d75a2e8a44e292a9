package io.coppice.cli;

import static java.util.Objects.requireNonNull;

import io.coppice.cli.option.Options;
import io.coppice.cli.option.UsageException;
import io.coppice.cli.terminal.Console;
import io.coppice.cluster.replica.copy.Standing;
import io.coppice.cluster.topology.Clusters;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.UserFile;
import io.coppice.engine.catalog.RepairCatalog;
import io.coppice.engine.disk.DiskFile;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.LocalDisk;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.log.LogCopy;
import io.coppice.storage.repair.Finding;
import io.coppice.storage.repair.Repair;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// `coppice repair`: builds a new data directory from all that is intact in a damaged one, and
/// reports what is not.
final class RepairCommand {
    private static final String REPORT = "repair-report.txt";

    /// What the repair writes itself, and what is of no use to the new directory.
    private static final Set<String> NOT_CARRIED =
            Set.of(
                    "parts",
                    "spill",
                    "lock",
                    REPORT,
                    CommitLog.FILE_NAME,
                    CommitLog.FILE_NAME + ".new",
                    LogCopy.FILE_NAME,
                    LogCopy.FILE_NAME + ".new");

    private final Disk disk = new LocalDisk();
    private final Path source;
    private final Path target;
    private final List<Finding> findings = new ArrayList<>();

    private RepairCommand(Path source, Path target) {
        this.source = source;
        this.target = target;
    }

    static void run(Options options, Console console) {
        Path source =
                options.takePath("--path")
                        .orElseThrow(
                                () -> new UsageException("Give the damaged directory with --path."))
                        .toAbsolutePath()
                        .normalize();
        Path target =
                options.takePath("--to")
                        .orElse(Path.of(source + ".repaired"))
                        .toAbsolutePath()
                        .normalize();
        options.finish();
        try {
            console.print(new RepairCommand(source, target).run());
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot repair "
                            + source
                            + " into "
                            + target
                            + ": "
                            + failure
                            + ". The first is unchanged",
                    failure);
        }
    }

    private String run() throws IOException {
        checkPlaces();
        // Locking creates no file and changes none. Where nobody can write, nobody owns the
        // directory.
        Path lockFile = source.resolve("lock");
        try (Closeable lock = Files.isWritable(lockFile) ? disk.tryLock(lockFile) : () -> {}) {
            if (lock == null) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_OPEN_FILE,
                        "The directory "
                                + source
                                + " is in use by another process. Stop that one first");
            }
            createLike(source, target);
            try (ColdTier cold = new ColdTier(disk, source)) {
                new DiskFile(source).load(cold);
                return repair(new Repair(cold.files(), source, target, new RepairCatalog()));
            }
        }
    }

    private String repair(Repair repair) throws IOException {
        findings.addAll(repair.findings());
        carryOtherFiles(repair);
        checkReadable("users", () -> new UserFile(target).read());
        checkReadable("clusters", () -> new Clusters(target));
        findings.sort(Comparator.comparing(Finding::kind));
        String report = report(repair.contents(), repair.hasLostCommits());
        Files.writeString(target.resolve(REPORT), report);
        repair.finish(Standing.afterRepair(repair.contents()));
        return report;
    }

    private void checkPlaces() throws IOException {
        if (Stream.of(CommitLog.FILE_NAME, LogCopy.FILE_NAME, "parts")
                .noneMatch(name -> Files.exists(source.resolve(name)))) {
            throw new CoppiceException(
                    ErrorCode.FILE_DOESNT_EXIST,
                    source
                            + " is no data directory: it has neither "
                            + CommitLog.FILE_NAME
                            + " nor parts");
        }
        Path existing = target;
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (existing.toRealPath().startsWith(source.toRealPath())) {
            throw new UsageException(
                    "A repair changes nothing in place, so --to must lie outside " + source + ".");
        }
        if (existing.equals(target) && !disk.list(target).isEmpty()) {
            throw new UsageException(
                    target
                            + " is not empty, and a repair replaces nothing. Choose another with --to.");
        }
    }

    /// The new directory is no more open to others than the old.
    private void createLike(Path old, Path folder) throws IOException {
        disk.list(folder);
        Set<PosixFilePermission> permissions = new HashSet<>(Files.getPosixFilePermissions(old));
        permissions.add(PosixFilePermission.OWNER_WRITE);
        Files.setPosixFilePermissions(folder, permissions);
    }

    private void carryOtherFiles(Repair repair) throws IOException {
        for (String name : disk.list(source)) {
            if (name.equals("detached") && repair.hasLostCommits()) {
                carryDetached(repair.contents());
            } else if (!NOT_CARRIED.contains(name)) {
                carry(source.resolve(name), target.resolve(name));
            }
        }
    }

    /// Opening a directory deletes the detached parts of the tables that it does not have.
    private void carryDetached(Snapshot contents) throws IOException {
        for (String name : disk.list(source.resolve("detached"))) {
            boolean owned =
                    name.matches("[0-9]{1,18}") && contents.table(Long.parseLong(name)) != null;
            String place = owned ? "detached/" + name : "shadow/detached_" + name;
            carry(source.resolve("detached").resolve(name), target.resolve(place));
            if (!owned) {
                findings.add(
                        new Finding(
                                Finding.Kind.SET_ASIDE,
                                "detached/" + name,
                                0,
                                "no table is known for these parts. They are in " + place));
            }
        }
    }

    private void carry(Path from, Path to) throws IOException {
        if (Files.isDirectory(from, LinkOption.NOFOLLOW_LINKS)) {
            createLike(from, to);
            for (String name : disk.list(from)) {
                carry(from.resolve(name), to.resolve(name));
            }
            disk.syncDirectory(to);
        } else {
            // A file that cannot be copied ends the repair: without `users`, anybody could log in.
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
            if (Files.isRegularFile(to, LinkOption.NOFOLLOW_LINKS)) {
                try (FileChannel file = FileChannel.open(to)) {
                    file.force(true);
                }
            }
        }
    }

    private void checkReadable(String name, Supplier<?> reading) {
        try {
            Object _ = reading.get();
        } catch (CoppiceException failure) {
            findings.add(new Finding(Finding.Kind.LOST, name, 0, failure.getMessage()));
        }
    }

    private String report(Snapshot contents, boolean lacksCommits) {
        List<String> lines = new ArrayList<>();
        findings.forEach(finding -> lines.add(finding.toString()));
        for (TableVersion table : contents.tables()) {
            if (table.definition().isReplicated()
                    && contents.state().containsKey(Repair.markOf(table.id()))) {
                lines.add(
                        "note: "
                                + table.definition().qualifiedName()
                                + ": this replica answers no query until it has fetched what it lacks. If no other has that, run SYSTEM DROP LOST PARTS");
            }
        }
        List<TableVersion> tables =
                contents.tables().stream()
                        .filter(table -> !table.schema().columns().isEmpty())
                        .toList();
        boolean whole =
                findings.stream().allMatch(finding -> finding.kind() == Finding.Kind.MENDED);
        lines.add(
                whole
                        ? findings.isEmpty() ? "Nothing is damaged." : "Nothing was lost."
                        : (lacksCommits
                                        ? "Commits are lost, with an unknown number of rows. Other rows lost: "
                                        : "Rows lost: ")
                                + rows(Finding.Kind.LOST)
                                + ". Rows set aside: "
                                + rows(Finding.Kind.SET_ASIDE)
                                + ".");
        lines.add(
                "Wrote "
                        + target
                        + " (tables: "
                        + tables.size()
                        + ", rows: "
                        + tables.stream().mapToLong(TableVersion::liveRows).sum()
                        + "), with this report in "
                        + REPORT
                        + ". Use it in place of "
                        + source
                        + ", which is unchanged.");
        return String.join("\n", lines) + "\n";
    }

    private long rows(Finding.Kind kind) {
        return findings.stream()
                .filter(finding -> finding.kind() == kind)
                .mapToLong(Finding::rows)
                .sum();
    }
}
