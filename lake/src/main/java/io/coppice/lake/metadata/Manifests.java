package io.coppice.lake.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.coppice.io.ByteRange;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/// Reads manifest lists and manifests, which are Avro files. Several threads may use it.
public final class Manifests {
    private static final int DELETED = 2;

    static {
        // A program that embeds Coppice may have the library's own, and write with it.
        if (CodecFactory.snappyCodec() == null) {
            CodecFactory.addCodec(DataFileConstants.SNAPPY_CODEC, AvroSnappy.FACTORY);
        }
    }

    private final TableMetadata table;

    public Manifests(TableMetadata table) {
        this.table = table;
    }

    /// The manifests of a snapshot.
    public List<Manifest> of(Snapshot snapshot) {
        JsonNode json = snapshot.json();
        if (json.hasNonNull("key-id")) {
            throw IcebergErrors.unsupported(table.name(), "encrypted tables");
        }
        List<Manifest> manifests = new ArrayList<>();
        if (json.hasNonNull("manifest-list")) {
            read(json.get("manifest-list").asText(), (_, entry) -> manifests.add(manifest(entry)));
        } else if (json.hasNonNull("manifests")) {
            // Version 1 may list them itself. Each then states its own spec.
            json.get("manifests")
                    .forEach(location ->
                            manifests.add(
                                    new Manifest(location.asText(), -1, false, 0, -1, List.of())));
        } else if (!json.isMissingNode()) {
            throw IcebergErrors.invalid(table.name(), snapshot.description() + " has no manifests");
        }
        return manifests;
    }

    /// The fields that a manifest's summaries are of.
    public List<PartitionField> summarised(Manifest manifest) {
        List<PartitionField> spec =
                manifest.summaries().isEmpty() ? List.of() : table.spec(manifest.specId());
        return spec.size() == manifest.summaries().size() ? spec : List.of();
    }

    private Manifest manifest(GenericRecord entry) {
        String location = required(entry, "manifest_path").toString();
        if (optional(entry, "key_metadata") != null) {
            throw IcebergErrors.unsupported(location, "encrypted manifests");
        }
        long added =
                number(entry, "added_files_count", number(entry, "added_data_files_count", -1));
        long existing =
                number(
                        entry,
                        "existing_files_count",
                        number(entry, "existing_data_files_count", -1));
        return new Manifest(
                location,
                ((Number) required(entry, "partition_spec_id")).intValue(),
                number(entry, "content", 0) != 0,
                number(entry, "sequence_number", 0),
                added < 0 || existing < 0 ? -1 : added + existing,
                list(entry, "partitions").stream()
                        .map(GenericRecord.class::cast)
                        .map(field ->
                                new Manifest.Summary(
                                        (Boolean) required(field, "contains_null"),
                                        !Boolean.FALSE.equals(optional(field, "contains_nan")),
                                        (ByteBuffer) optional(field, "lower_bound"),
                                        (ByteBuffer) optional(field, "upper_bound")))
                        .toList());
    }

    /// The files of a manifest that are part of its snapshot.
    ///
    /// @param measured the columns whose metrics are wanted, besides those by which a file deletes
    public List<ContentFile> files(Manifest manifest, Set<Integer> measured) {
        List<ContentFile> files = new ArrayList<>();
        read(
                manifest.location(),
                (header, entry) -> {
                    if (((Number) required(entry, "status")).intValue() != DELETED) {
                        int specId =
                                manifest.specId() >= 0
                                        ? manifest.specId()
                                        : Integer.parseInt(
                                                Objects.requireNonNullElse(
                                                        header.getMetaString("partition-spec-id"),
                                                        "0"));
                        ContentFile file =
                                file(
                                        (GenericRecord) required(entry, "data_file"),
                                        specId,
                                        number(entry, "sequence_number", manifest.sequence()),
                                        measured);
                        if (manifest.ofDeletes() == (file.content() == ContentFile.Content.DATA)) {
                            throw new IllegalArgumentException(
                                    "it mixes data files and delete files");
                        }
                        files.add(file);
                    }
                });
        if (files.isEmpty() && manifest.liveFiles() > 0) {
            throw IcebergErrors.invalid(
                    table.files().name(manifest.location()),
                    "it lists none of its " + manifest.liveFiles() + " files");
        }
        return files;
    }

    private ContentFile file(GenericRecord file, int specId, long sequence, Set<Integer> measured) {
        List<Integer> equalityIds =
                list(file, "equality_ids").stream().map(id -> ((Number) id).intValue()).toList();
        ContentFile.Content content =
                switch ((int) number(file, "content", 0)) {
                    case 0 -> ContentFile.Content.DATA;
                    case 1 -> ContentFile.Content.POSITION_DELETES;
                    case 2 -> ContentFile.Content.EQUALITY_DELETES;
                    default ->
                            throw new IllegalArgumentException(
                                    "it lists a file of an unknown content");
                };
        Map<Integer, ColumnMetrics> metrics = new HashMap<>();
        for (int id :
                switch (content) {
                    case DATA -> measured;
                    case POSITION_DELETES -> List.of(ContentFile.DELETED_FILE.id());
                    case EQUALITY_DELETES -> equalityIds;
                }) {
            metrics.put(
                    id,
                    new ColumnMetrics(
                            (Long) metric(file, "value_counts", id),
                            (Long) metric(file, "null_value_counts", id),
                            (Long) metric(file, "nan_value_counts", id),
                            (ByteBuffer) metric(file, "lower_bounds", id),
                            (ByteBuffer) metric(file, "upper_bounds", id)));
        }
        long offset = number(file, "content_offset", -1);
        return new ContentFile(
                content,
                required(file, "file_path").toString(),
                required(file, "file_format").toString().toUpperCase(Locale.ROOT),
                optional(file, "key_metadata") != null,
                partition(specId, (GenericRecord) optional(file, "partition")),
                sequence,
                ((Number) required(file, "record_count")).longValue(),
                metrics,
                equalityIds,
                Objects.toString(optional(file, "referenced_data_file"), null),
                offset < 0
                        ? null
                        : new ByteRange(offset, offset + number(file, "content_size_in_bytes", 0)));
    }

    private static @Nullable Object metric(GenericRecord file, String name, int column) {
        for (Object pair : list(file, name)) {
            if (((Number) ((GenericRecord) pair).get(0)).intValue() == column) {
                return ((GenericRecord) pair).get(1);
            }
        }
        return null;
    }

    private Partition partition(int specId, @Nullable GenericRecord tuple) {
        List<PartitionField> spec = table.spec(specId);
        List<Optional<Object>> values =
                tuple == null
                        ? List.of()
                        : tuple.getSchema().getFields().stream()
                                .map(field ->
                                        Optional.ofNullable(tuple.get(field.pos()))
                                                .map(value -> single(value, field.schema())))
                                .toList();
        if (values.size() != spec.size()) {
            throw new IllegalArgumentException("a partition does not fit the spec " + specId);
        }
        return new Partition(specId, spec, values);
    }

    /// An Avro value as one of the [SingleValues].
    private static Object single(Object value, Schema schema) {
        List<String> logical =
                (schema.isUnion() ? schema.getTypes() : List.of(schema))
                        .stream().map(type -> String.valueOf(type.getProp("logicalType"))).toList();
        return switch (value) {
            case Boolean truth -> truth ? 1L : 0L;
            case Float number -> number.doubleValue();
            case Double number -> number;
            case Number number -> number.longValue();
            case CharSequence text when logical.contains("uuid") ->
                    ByteBuffer.wrap(HexFormat.of().parseHex(text.toString().replace("-", "")));
            case CharSequence text -> ByteBuffer.wrap(text.toString().getBytes(UTF_8));
            case GenericFixed fixed -> single(ByteBuffer.wrap(fixed.bytes()), schema);
            case ByteBuffer bytes ->
                    logical.contains("decimal") ? new BigInteger(SingleValues.array(bytes)) : bytes;
            default -> throw new IllegalArgumentException("a partition's value is nested");
        };
    }

    private void read(
            String location, BiConsumer<DataFileReader<GenericRecord>, GenericRecord> taker) {
        byte[] bytes = MetadataFiles.bytes(table.files().folder(), table.files().path(location));
        // Unlike the fast reader, the plain one never loads a class that the file names.
        GenericData model = new GenericData().setFastReaderEnabled(false);
        try (DataFileReader<GenericRecord> reader =
                new DataFileReader<>(
                        new SeekableByteArrayInput(bytes),
                        new GenericDatumReader<>(null, null, model))) {
            while (reader.hasNext()) {
                taker.accept(reader, reader.next());
            }
            // The library takes a block that is cut for the end of the file.
            if (reader.previousSync() != bytes.length) {
                throw new EOFException();
            }
        } catch (IOException | RuntimeException failure) {
            throw IcebergErrors.reading(table.files().name(location), failure);
        }
    }

    private static @Nullable Object optional(GenericRecord record, String name) {
        return record.hasField(name) ? record.get(name) : null;
    }

    private static Object required(GenericRecord record, String name) {
        return requireNonNull(optional(record, name), () -> "an entry has no " + name);
    }

    private static long number(GenericRecord record, String name, long otherwise) {
        return optional(record, name) instanceof Number number ? number.longValue() : otherwise;
    }

    private static List<?> list(GenericRecord record, String name) {
        return optional(record, name) instanceof List<?> list ? list : List.of();
    }
}
