package io.coppice.engine.tune;

import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Objects;

/// What a table's parts have of a structure.
public final class Parts {
    private Parts() {}

    /// The parts that are files. A memtable has no structures.
    public static List<DiskPart> files(TableVersion table) {
        return table.parts().stream()
                .filter(DiskPart.class::isInstance)
                .map(DiskPart.class::cast)
                .toList();
    }

    static boolean has(DiskPart part, Structure structure) {
        SideFile file = part.sideFiles().find(structure.fileName());
        return file != null && !file.isDamaged();
    }

    public static long bytes(List<DiskPart> parts, Structure structure) {
        return parts.stream()
                .map(part -> part.sideFiles().find(structure.fileName()))
                .filter(Objects::nonNull)
                .mapToLong(SideFile::bytes)
                .sum();
    }
}
