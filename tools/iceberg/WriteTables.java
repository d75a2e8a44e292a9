import java.io.File;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.stream.Collectors;
import org.apache.iceberg.*;
import org.apache.iceberg.data.*;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.*;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.io.*;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.*;
import org.apache.iceberg.types.Types.*;

/// Writes tables with a random history through Iceberg's own library, for `IcebergTest`. Beside
/// each, `expected/ID.tsv` holds what the library reads at a snapshot, after a line of the columns'
/// names.
///
/// The class path needs iceberg-core, iceberg-data, iceberg-parquet and iceberg-orc 1.12,
/// parquet-hadoop, hadoop-client-api and hadoop-client-runtime:
///
/// ```
/// java -cp 'lib/*' tools/iceberg/WriteTables.java FOLDER FIRST_SEED COUNT
/// ```
///
/// The test reads `iceberg.zip`, a zip of seeds 0 to 5, or the folder in the property
/// `iceberg.tables`.
public class WriteTables {
    static final String WAREHOUSE = "s3://warehouse/";
    static final List<String> WORDS =
            List.of(
                    "",
                    "a",
                    "ab",
                    "abc",
                    "iceberg",
                    "ice",
                    "zebra",
                    "été",
                    "日本語のテキスト",
                    "😀x",
                    "a very long string that bounds cut short",
                    "a very long string that ends otherwise");
    static final List<Term> TERMS =
            List.of(
                    Expressions.bucket("id", 3),
                    Expressions.day("ts"),
                    Expressions.ref("s"),
                    Expressions.truncate("n", 10),
                    Expressions.month("day"),
                    Expressions.bucket("s", 2),
                    Expressions.truncate("s", 2),
                    Expressions.year("tz"),
                    Expressions.bucket("price", 2),
                    Expressions.bucket("u", 2),
                    Expressions.hour("ts"),
                    Expressions.truncate("price", 500),
                    Expressions.ref("flag"),
                    Expressions.ref("n"),
                    Expressions.bucket("ts", 2),
                    Expressions.ref("point.x"),
                    Expressions.ref("price"),
                    Expressions.ref("day"));
    static Path folder;

    final Random random;
    final int version;
    final Table table;
    final List<DataFile> files = new ArrayList<>();
    final Map<String, DeleteFile> vectors = new HashMap<>();
    final Map<String, Set<Long>> deleted = new HashMap<>();
    final List<NestedField> dropped = new ArrayList<>();
    final Path expected;
    int names;
    int era;

    public static void main(String[] arguments) throws Exception {
        folder = Path.of(arguments[0]);
        int first = Integer.parseInt(arguments[1]);
        for (int seed = first; seed < first + Integer.parseInt(arguments[2]); seed++) {
            new WriteTables(seed).write();
        }
    }

    WriteTables(int seed) throws Exception {
        random = new Random(seed * 7919L + 1);
        version = List.of(2, 3, 1).get(seed % 3);
        String name = "t" + seed;
        expected = Files.createDirectories(folder.resolve(name + "/expected"));
        Schema schema =
                new Schema(
                        NestedField.required(1, "id", IntegerType.get()),
                        NestedField.optional(2, "n", IntegerType.get()),
                        NestedField.optional(3, "s", StringType.get()),
                        NestedField.optional(4, "ts", TimestampType.withoutZone()),
                        NestedField.optional(5, "tz", TimestampType.withZone()),
                        NestedField.optional(6, "day", DateType.get()),
                        NestedField.optional(7, "price", DecimalType.of(9, 2)),
                        NestedField.optional(8, "f", FloatType.get()),
                        NestedField.optional(9, "u", UUIDType.get()),
                        NestedField.optional(10, "flag", BooleanType.get()),
                        NestedField.optional(
                                11,
                                "point",
                                StructType.of(
                                        NestedField.optional(20, "x", IntegerType.get()),
                                        NestedField.required(21, "y", StringType.get()))),
                        NestedField.optional(
                                12,
                                "items",
                                ListType.ofOptional(
                                        22,
                                        StructType.of(
                                                NestedField.optional(23, "a", IntegerType.get()),
                                                NestedField.optional(24, "b", StringType.get())))),
                        NestedField.optional(
                                13,
                                "tags",
                                MapType.ofOptional(25, 26, StringType.get(), IntegerType.get())),
                        NestedField.optional(14, "extra", BinaryType.get()));
        Operations operations = new Operations();
        operations.commit(
                null,
                TableMetadata.newTableMetadata(
                        schema,
                        PartitionSpec.unpartitioned(),
                        WAREHOUSE + name,
                        Map.of(
                                "format-version",
                                "" + version,
                                "write.metadata.compression-codec",
                                seed % 2 == 0 ? "none" : "gzip",
                                "write.avro.compression-codec",
                                List.of("gzip", "zstd", "snappy", "uncompressed").get(seed % 4),
                                "write.metadata.delete-after-commit.enabled",
                                "true",
                                "write.metadata.previous-versions-max",
                                "1")));
        table = new BaseTable(operations, name);
        if (seed % 8 != 7) {
            table.updateSpec().addField(TERMS.get(seed % TERMS.size())).commit();
        }
    }

    void write() throws Exception {
        for (int step = 0; step < 12; step++) {
            if (step > 0) {
                evolve();
            }
            int choice = step < 2 ? 0 : random.nextInt(version == 1 ? 5 : 12);
            switch (choice) {
                case 0, 1, 2 -> {
                    AppendFiles append = table.newFastAppend();
                    data().forEach(append::appendFile);
                    append.commit();
                }
                case 3 -> table.rewriteManifests().clusterBy(_ -> 0).commit();
                case 4 ->
                        table.newDelete()
                                .deleteFile(files.remove(random.nextInt(files.size())))
                                .commit();
                default -> {
                    RowDelta delta =
                            table.newRowDelta()
                                    .validateFromSnapshot(table.currentSnapshot().snapshotId());
                    if (random.nextBoolean()) {
                        data().forEach(delta::addRows);
                    }
                    if (choice < 9) {
                        deleteByPosition(delta);
                    }
                    if (choice > 6) {
                        deleteByKey(delta);
                    }
                    delta.commit();
                }
            }
            expect("" + table.currentSnapshot().snapshotId());
        }
        evolve();
        expect("0");
    }

    void evolve() {
        UpdateSchema schema = table.updateSchema();
        try {
            switch (random.nextInt(14)) {
                case 0 ->
                        schema.updateColumn("n", LongType.get())
                                .updateColumn("id", LongType.get())
                                .commit();
                case 1 ->
                        schema.updateColumn("f", DoubleType.get())
                                .updateColumn("price", DecimalType.of(20, 2))
                                .commit();
                case 2 -> {
                    dropped.add(
                            NestedField.from(table.schema().findField("extra"))
                                    .withName("old" + names++)
                                    .build());
                    schema.deleteColumn("extra").commit();
                    table.updateSchema().addColumn("extra", StringType.get()).commit();
                }
                case 3 ->
                        schema.renameColumn("tags", "labels")
                                .renameColumn("items.a", "c")
                                .moveFirst("s")
                                .commit();
                case 4 ->
                        schema.addColumn("point", "z", DoubleType.get())
                                .deleteColumn("items.b")
                                .updateColumn("tags.value", LongType.get())
                                .moveFirst("point.y")
                                .commit();
                case 5, 6 ->
                        (version == 3
                                        ? schema.addColumn(
                                                        "c" + names++,
                                                        StringType.get(),
                                                        Literal.of("before"))
                                                .addRequiredColumn(
                                                        "c" + names++,
                                                        DecimalType.of(9, 2),
                                                        Literal.of(new BigDecimal("1.50")))
                                                .addColumn(
                                                        "point",
                                                        "c" + names++,
                                                        IntegerType.get(),
                                                        Literal.of(7))
                                        : schema.addColumn("c" + names++, LongType.get()))
                                .commit();
                case 7, 8, 9 -> {
                    UpdatePartitionSpec spec = table.updateSpec();
                    table.spec().fields().stream()
                            .filter(_ -> random.nextInt(4) > 0)
                            .forEach(field -> spec.removeField(field.name()));
                    (random.nextInt(4) == 0
                                    ? spec
                                    : spec.addField(TERMS.get(random.nextInt(TERMS.size()))))
                            .commit();
                }
                default -> {}
            }
        } catch (IllegalArgumentException | org.apache.iceberg.exceptions.ValidationException _) {
            // The change does not fit those before it.
        }
    }

    /// The values of one commit lie close together, so that there is something to skip.
    Object value(Type type, boolean optional) {
        if (optional && random.nextInt(6) == 0) {
            return null;
        }
        int near = era * 3 + random.nextInt(3);
        LocalDateTime time =
                LocalDateTime.of(1969, 12, 31, 23, 0)
                        .plusDays(era * 200L)
                        .plusMinutes(random.nextInt(3) * 59L)
                        .plusNanos(random.nextInt(2) * 999_999_000L);
        return switch (type.typeId()) {
            case INTEGER -> near * 4;
            case LONG -> near * 4L;
            case FLOAT -> random.nextInt(9) == 0 ? Float.NaN : near / 4f;
            case DOUBLE -> random.nextInt(9) == 0 ? Double.NaN : near / 4d;
            case BOOLEAN -> random.nextBoolean();
            case STRING -> WORDS.get(Math.floorMod(near, WORDS.size()));
            case BINARY -> ByteBuffer.wrap(("b" + near).getBytes(StandardCharsets.UTF_8));
            case DECIMAL -> BigDecimal.valueOf(near * 225L, 2);
            case UUID -> new UUID(near * 0x3000_0000_0000_0001L, near);
            case DATE -> time.toLocalDate();
            case TIMESTAMP ->
                    ((TimestampType) type).shouldAdjustToUTC()
                            ? time.atOffset(ZoneOffset.UTC)
                            : time;
            case LIST -> {
                List<Object> list = new ArrayList<>();
                random.ints(random.nextInt(3))
                        .forEach(_ -> list.add(value(type.asListType().elementType(), true)));
                yield list;
            }
            case MAP -> {
                Map<Object, Object> map = new LinkedHashMap<>();
                random.ints(random.nextInt(3))
                        .forEach(_ ->
                                map.put(
                                        value(StringType.get(), false),
                                        value(type.asMapType().valueType(), true)));
                yield map;
            }
            default -> {
                Record record = GenericRecord.create(type.asStructType());
                type.asStructType()
                        .fields()
                        .forEach(field ->
                                record.setField(
                                        field.name(), value(field.type(), field.isOptional())));
                yield record;
            }
        };
    }

    OutputFile output() {
        return table.io().newOutputFile(table.location() + "/data/part " + names++ + "%3D.parquet");
    }

    List<DataFile> data() throws Exception {
        era = random.nextInt(5) - 2;
        Map<PartitionKey, List<Record>> partitions = new LinkedHashMap<>();
        for (int i = 0; i < 40; i++) {
            Record row = (Record) value(table.schema().asStruct(), false);
            PartitionKey key = new PartitionKey(table.spec(), table.schema());
            key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
            if (partitions.size() < 3 || partitions.containsKey(key)) {
                partitions.computeIfAbsent(key, _ -> new ArrayList<>()).add(row);
            }
        }
        List<DataFile> added = new ArrayList<>();
        for (Map.Entry<PartitionKey, List<Record>> partition : partitions.entrySet()) {
            // Without metrics, only the partition can skip the file.
            DataWriter<Record> writer =
                    Parquet.writeData(output())
                            .forTable(table)
                            .withPartition(partition.getKey())
                            .metricsConfig(
                                    MetricsConfig.fromProperties(
                                            Map.of(
                                                    "write.metadata.metrics.default",
                                                    random.nextBoolean()
                                                            ? "none"
                                                            : "truncate(16)")))
                            .set("write.parquet.page-row-limit", "5")
                            .set(
                                    "write.parquet.row-group-size-bytes",
                                    random.nextInt(4) == 0 ? "100" : "1000000")
                            .set("write.parquet.row-group-check-min-record-count", "8")
                            .set("write.parquet.bloom-filter-enabled.column.s", "true")
                            .set("write.parquet.bloom-filter-max-bytes", "64")
                            .createWriterFunc(GenericParquetWriter::create)
                            .build();
            partition.getValue().forEach(writer::write);
            writer.close();
            added.add(writer.toDataFile());
        }
        files.addAll(added);
        return added;
    }

    void deleteByPosition(RowDelta delta) throws Exception {
        DataFile first =
                files.get(random.nextBoolean() ? files.size() - 1 : random.nextInt(files.size()));
        PartitionSpec spec = table.specs().get(first.specId());
        List<DataFile> targets =
                files.stream()
                        .filter(file ->
                                file.specId() == first.specId()
                                        && file.partition()
                                                .toString()
                                                .equals(first.partition().toString()))
                        .sorted(Comparator.comparing(DataFile::location))
                        .toList();
        if (version == 3) {
            DVFileWriter writer =
                    new BaseDVFileWriter(
                            OutputFileFactory.builderFor(table, 1, names++)
                                    .format(FileFormat.PUFFIN)
                                    .build(),
                            _ -> null);
            for (DataFile file : targets) {
                Set<Long> positions =
                        deleted.computeIfAbsent(file.location(), _ -> new TreeSet<>());
                random.longs(3, 0, file.recordCount()).forEach(positions::add);
                positions.forEach(position ->
                        writer.delete(file.location(), position, spec, file.partition()));
            }
            writer.close();
            for (DeleteFile vector : writer.result().deleteFiles()) {
                delta.addDeletes(vector);
                Optional.ofNullable(vectors.put(vector.referencedDataFile(), vector))
                        .ifPresent(delta::removeDeletes);
            }
            return;
        }
        PositionDeleteWriter<Record> writer =
                Parquet.writeDeletes(output())
                        .withSpec(spec)
                        .withPartition(first.partition())
                        .buildPositionWriter();
        for (DataFile file : targets) {
            random.longs(3, 0, file.recordCount())
                    .sorted()
                    .forEach(position ->
                            writer.write(
                                    PositionDelete.<Record>create()
                                            .set(file.location(), position)));
        }
        writer.close();
        delta.addDeletes(writer.toDeleteFile());
    }

    void deleteByKey(RowDelta delta) throws Exception {
        List<String> columns =
                List.of(
                                List.of("id"),
                                List.of("n"),
                                List.of("s", "flag"),
                                List.of("price"),
                                List.of("u"),
                                List.of("extra"),
                                List.of("ts", "id"))
                        .get(random.nextInt(7));
        Schema keys = table.schema().select(columns);
        DataFile near = files.get(random.nextInt(files.size()));
        boolean global = random.nextBoolean();
        EqualityDeleteWriter<Record> writer =
                Parquet.writeDeletes(output())
                        .rowSchema(keys)
                        .withSpec(table.specs().get(global ? 0 : near.specId()))
                        .withPartition(global ? null : near.partition())
                        .equalityFieldIds(
                                keys.columns().stream().map(NestedField::fieldId).toList())
                        .createWriterFunc(GenericParquetWriter::create)
                        .buildEqualityWriter();
        for (int i = 0; i < 4; i++) {
            era = i < 2 ? era : random.nextInt(5) - 2;
            writer.write((Record) value(keys.asStruct(), false));
        }
        writer.close();
        delta.addDeletes(writer.toDeleteFile());
    }

    void expect(String name) throws Exception {
        List<String> lines = new ArrayList<>();
        List<NestedField> columns = table.schema().columns();
        lines.add(columns.stream().map(NestedField::name).collect(Collectors.joining("|")));
        // The library deletes by a dropped column only if it is asked to read it.
        Schema read = TypeUtil.join(table.schema(), new Schema(dropped));
        try (CloseableIterable<Record> rows = IcebergGenerics.read(table).project(read).build()) {
            rows.forEach(row ->
                    lines.add(
                            columns.stream()
                                    .map(column -> text(row.getField(column.name()), false))
                                    .collect(Collectors.joining("|"))));
        }
        Files.write(expected.resolve(name + ".tsv"), lines);
    }

    /// A value as TabSeparated prints it.
    static String text(Object value, boolean nested) {
        String quote = nested ? "'" : "";
        return switch (value) {
            case null -> nested ? "NULL" : "\\N";
            case Boolean truth -> truth.toString();
            case Number number ->
                    Double.isNaN(number.doubleValue())
                            ? "nan"
                            : new BigDecimal(number.toString())
                                    .stripTrailingZeros()
                                    .toPlainString();
            case OffsetDateTime time -> text(time.toLocalDateTime(), nested);
            case LocalDateTime time ->
                    quote
                            + time.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS"))
                            + quote;
            case ByteBuffer bytes ->
                    quote + StandardCharsets.UTF_8.decode(bytes.duplicate()) + quote;
            case List<?> list ->
                    list.stream()
                            .map(element -> text(element, true))
                            .collect(Collectors.joining(",", "[", "]"));
            case Map<?, ?> map ->
                    map.entrySet().stream()
                            .map(entry ->
                                    text(entry.getKey(), true) + ":" + text(entry.getValue(), true))
                            .collect(Collectors.joining(",", "{", "}"));
            case Record record ->
                    record.struct().fields().stream()
                            .map(field -> text(record.getField(field.name()), true))
                            .collect(Collectors.joining(",", "(", ")"));
            default -> quote + value + quote;
        };
    }

    /// A catalog of one table.
    static class Operations extends BaseMetastoreTableOperations {
        String current;

        @Override
        protected String tableName() {
            return "table";
        }

        @Override
        protected void doRefresh() {
            refreshFromMetadataLocation(current);
        }

        @Override
        protected void doCommit(TableMetadata base, TableMetadata next) {
            current = writeNewMetadata(next, currentVersion() + 1);
        }

        @Override
        public FileIO io() {
            return new Warehouse();
        }
    }

    /// Keeps the files of a bucket in the folder, so that every table is one that was copied.
    static class Warehouse implements FileIO {
        static File local(String location) {
            return folder.resolve(location.substring(WAREHOUSE.length())).toFile();
        }

        @Override
        public InputFile newInputFile(String location) {
            return new Stored(location);
        }

        @Override
        public OutputFile newOutputFile(String location) {
            return new Stored(location);
        }

        @Override
        public void deleteFile(String location) {
            local(location).delete();
        }
    }

    record Stored(String location) implements InputFile, OutputFile {
        @Override
        public long getLength() {
            return Warehouse.local(location).length();
        }

        @Override
        public SeekableInputStream newStream() {
            return org.apache.iceberg.Files.localInput(Warehouse.local(location)).newStream();
        }

        @Override
        public boolean exists() {
            return Warehouse.local(location).exists();
        }

        @Override
        public PositionOutputStream create() {
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            return org.apache.iceberg.Files.localOutput(Warehouse.local(location))
                    .createOrOverwrite();
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }
    }
}
