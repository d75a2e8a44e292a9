package io.coppice.lake.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.RangedInput;
import io.coppice.io.ReadErrors;
import io.coppice.lake.folder.TableFiles;
import io.coppice.lake.folder.TableFolder;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/// Finds a table's current metadata file without a catalog, and reads it.
///
/// A table without a catalog commits by creating `vN.metadata.json`, so the highest is current even
/// if `version-hint.text` lags. A catalog's files are named `NNNNN-uuid.metadata.json`. A commit
/// that failed may leave one behind, so wherever the folder shows a sign of that, the user must
/// name the file.
public final class MetadataFiles {
    static final ObjectMapper JSON = new ObjectMapper();

    static final int MOST_BYTES = 512 << 20;
    private static final String HINT = "version-hint.text";
    private static final String ENDING = "(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?";
    private static final Pattern VERSIONED = Pattern.compile("(v?)(\\d{1,18})(?:-[^.]+)?" + ENDING);
    private static final Pattern IN_TABLE = Pattern.compile("(?s)(|.*/)metadata/[^/]+");

    private final TableFolder folder;
    private final String root;
    private final String metadata;

    private MetadataFiles(TableFolder folder, String root) {
        this.folder = folder;
        this.root = root;
        metadata = TableFiles.join(root, "metadata");
    }

    /// Reads a table's metadata.
    ///
    /// @param path of a table's folder, or of one of its metadata files
    public static TableMetadata open(TableFolder folder, String path) {
        String file = path;
        String root = path;
        if (path.matches("(?s).*\\.json(\\.gz)?")) {
            Matcher inTable = IN_TABLE.matcher(path);
            root = inTable.matches() ? inTable.group(1) : null;
        } else {
            file = new MetadataFiles(folder, path).current();
        }
        JsonNode json = json(folder, file);
        try {
            return new TableMetadata(folder.describe(file), json, folder, root);
        } catch (IOException | RuntimeException failure) {
            throw IcebergErrors.reading(folder.describe(file), failure);
        }
    }

    private String current() {
        List<String> names;
        try {
            names = folder.list(metadata);
        } catch (IOException failure) {
            throw ReadErrors.unreadable(folder.describe(metadata), failure);
        }
        NavigableMap<Long, List<String>> versions = new TreeMap<>();
        Map<String, String> kinds = new TreeMap<>();
        for (String name : names.stream().sorted().toList()) {
            Matcher parts = VERSIONED.matcher(name);
            if (parts.matches()) {
                versions.computeIfAbsent(Long.parseLong(parts.group(2)), _ -> new ArrayList<>())
                        .add(name);
                kinds.put(parts.group(1), name);
            }
        }
        String hint =
                names.contains(HINT)
                        ? new String(bytes(folder, path(HINT)), UTF_8).replace("\uFEFF", "").strip()
                        : "";
        List<String> hinted =
                names.stream()
                        .filter(name ->
                                name.equals(hint) || name.matches(Pattern.quote(hint) + ENDING))
                        .toList();
        if (versions.isEmpty()) {
            if (hinted.size() == 1) {
                return path(hinted.getFirst());
            }
            throw new CoppiceException(
                    ErrorCode.FILE_DOESNT_EXIST,
                    folder.describe(root)
                            + " is no Iceberg table: it has no metadata/v1.metadata.json or the like. Name the folder that holds metadata/, or a metadata file");
        }
        if (kinds.size() > 1) {
            throw ambiguous("it has files of two series, " + String.join(" and ", kinds.values()));
        }
        List<String> last = requireNonNull(versions.lastEntry()).getValue();
        if (hinted.size() == 1 && last.contains(hinted.getFirst())) {
            return path(hinted.getFirst());
        }
        if (last.size() > 1) {
            throw ambiguous(String.join(" and ", last) + " have the same version");
        }
        long hintedVersion =
                hint.matches("v?\\d{1,18}") ? Long.parseLong(hint.replace("v", "")) : -1;
        if (hintedVersion > versions.lastKey()
                || (!hint.isEmpty()
                        && !kinds.containsKey("v")
                        && hintedVersion != versions.lastKey())) {
            throw ambiguous(HINT + " does not name the last file, " + last.getFirst());
        }
        checkOneTable(versions);
        return path(last.getFirst());
    }

    /// A table that is dropped and made again counts from 0, beside the higher numbers of the old
    /// one.
    private void checkOneTable(NavigableMap<Long, List<String>> versions) {
        versions.descendingMap().values().stream()
                .filter(names -> names.size() > 1)
                .findFirst()
                .ifPresent(names -> {
                    if (names.stream()
                                    .map(name -> json(folder, path(name)).path("table-uuid"))
                                    .distinct()
                                    .count()
                            > 1) {
                        throw ambiguous(
                                String.join(" and ", names) + " belong to different tables");
                    }
                });
    }

    private String path(String name) {
        return TableFiles.join(metadata, name);
    }

    private CoppiceException ambiguous(String cause) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "The current metadata file in "
                        + folder.describe(metadata)
                        + " is not certain: "
                        + cause
                        + ". Give iceberg() the path of the file that the table's catalog names");
    }

    private static JsonNode json(TableFolder folder, String path) {
        InputStream stored = new ByteArrayInputStream(bytes(folder, path));
        try (InputStream text =
                path.endsWith(".gz") || path.endsWith(".gz.metadata.json")
                        ? new GZIPInputStream(stored)
                        : stored) {
            return JSON.readTree(checked(text.readNBytes(MOST_BYTES + 1), folder.describe(path)));
        } catch (IOException failure) {
            throw IcebergErrors.reading(folder.describe(path), failure);
        }
    }

    /// A whole file of metadata.
    static byte[] bytes(TableFolder folder, String path) {
        try (RangedInput file = folder.file(path).open()) {
            checkSize(file.size(), folder.describe(path));
            byte[] bytes = new byte[(int) file.size()];
            new DataInputStream(file.from(0)).readFully(bytes);
            return bytes;
        } catch (IOException failure) {
            throw ReadErrors.unreadable(folder.describe(path), failure);
        }
    }

    private static byte[] checked(byte[] bytes, String name) {
        checkSize(bytes.length, name);
        return bytes;
    }

    private static void checkSize(long size, String name) {
        if (size > MOST_BYTES) {
            throw IcebergErrors.unsupported(name, "a file of metadata above the limit of 512 MiB");
        }
    }
}
