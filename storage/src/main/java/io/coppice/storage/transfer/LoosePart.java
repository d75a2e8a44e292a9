package io.coppice.storage.transfer;

import io.coppice.core.expression.Evaluator;
import io.coppice.core.sort.Sorter;
import io.coppice.core.task.Tasks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.Folders;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Marks;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.PartSummary;
import io.coppice.storage.part.PartWriter;
import io.coppice.storage.scan.Runs;
import io.coppice.storage.schema.SchemaCodec;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/// A part outside any table: its file, and a note with what the commit log knew about it.
///
/// ```
/// NAME.part   the part, a hard link where possible
/// NAME.note   a header (see FileKind) and one section: the table's schema, the part's entry, and its marks
/// ```
public record LoosePart(Path folder, String name) {
    static final String NOTE_SUFFIX = ".note";

    /// A loose part, open. The caller closes the file.
    public record Opened(TableSchema schema, DiskPart part) {}

    /// The parts in a folder, in the order that they were made.
    static List<LoosePart> in(Disk disk, Path folder) {
        return new Folders(disk)
                .list(folder).stream()
                        .filter(file -> file.endsWith(PartEntry.SUFFIX))
                        .map(file ->
                                new LoosePart(
                                        folder,
                                        file.substring(
                                                0, file.length() - PartEntry.SUFFIX.length())))
                        .sorted(
                                Comparator.comparingInt((LoosePart part) -> part.name.length())
                                        .thenComparing(LoosePart::name))
                        .toList();
    }

    public Path file() {
        return folder.resolve(name + PartEntry.SUFFIX);
    }

    Path note() {
        return folder.resolve(name + NOTE_SUFFIX);
    }

    public String partitionId() {
        return name.split("_", -1)[0];
    }

    /// Writes a table's part here. The files are synced, and their names are not yet.
    void write(Disk disk, TableVersion table, Part part, Runnable checkCancelled) {
        PartEntry entry = part.entry();
        switch (part) {
            case DiskPart stored -> Folders.writing(file(), () -> disk.link(stored.path(), file()));
            case MemoryPart _ -> {
                try (PartWriter writer =
                        new PartWriter(
                                disk, file(), table.schema(), part.partition(), Tasks.SERIAL)) {
                    BatchBuilder rows = new BatchBuilder(table.schema().storedTypes(), 0);
                    Runs.drain(
                            Runs.of(
                                    table,
                                    part,
                                    table.schema().storedColumns(),
                                    List.of(),
                                    checkCancelled),
                            batch -> rows.append(batch, Scratch.HEAP));
                    // The table may have got another order since the memtable was begun.
                    Batch keys =
                            new Evaluator(
                                            table.schema().sortExpressions(),
                                            table.schema().storedColumns())
                                    .evaluate(rows.build(), Scratch.HEAP);
                    writer.appendOrdered(
                            rows.build(),
                            Sorter.sort(
                                    table.schema().sortOrders(),
                                    keys.columns(),
                                    rows.rows(),
                                    Scratch.HEAP));
                    PartSummary _ = writer.finish();
                    entry =
                            new PartEntry(
                                    entry.id(),
                                    entry.partitionId(),
                                    entry.arrival(),
                                    0,
                                    writer.rows(),
                                    writer.bytes(),
                                    entry.written());
                }
            }
        }
        ByteSink section = new ByteSink();
        SchemaCodec.write(table.schema(), section);
        entry.write(section);
        Marks.write(part.hidden().bitmap(entry.rows()), section);
        section.seal(0);
        try (FileAppender note = new FileAppender(disk, note(), FileKind.PART_NOTE)) {
            note.append(section);
            note.finish(true);
        }
    }

    public Opened open(Disk disk) {
        try (SectionReader note = SectionReader.open(disk, note(), FileKind.PART_NOTE)) {
            ByteSource source =
                    note.read(
                            FileKind.HEADER_BYTES,
                            note.size() - FileKind.HEADER_BYTES,
                            Scratch.HEAP);
            TableSchema schema = SchemaCodec.read(source);
            PartEntry entry = PartEntry.read(source);
            return new Opened(
                    schema,
                    new DiskPart(entry, disk, file(), null)
                            .withMarks(Marks.read(source), entry.written()));
        }
    }
}
