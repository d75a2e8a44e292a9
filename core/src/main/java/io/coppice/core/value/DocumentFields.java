package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/// Takes documents of one [DocumentType] apart into the values of their paths, and makes them of
/// such values, for one thread.
public final class DocumentFields {
    private final DocumentType type;
    private final ZoneId zone;
    private final JsonTypes inferred;
    private final ValueReader parser;
    private final Map<DataType, JsonValueReader> readers = new HashMap<>();

    public DocumentFields(DocumentType type, ZoneId zone) {
        this.type = type;
        this.zone = zone;
        inferred = new JsonTypes(zone);
        parser = ValueReader.of(DataType.of(type), zone);
    }

    /// A document's values, in the order of their paths.
    public Map<String, DynamicValues.Typed> split(BytesVector documents, int row) {
        JsonText json =
                new JsonText(documents.bytes())
                        .endingAt(documents.isNull(row) ? 0 : documents.offsets()[row + 1]);
        Map<String, DynamicValues.Typed> fields = new LinkedHashMap<>();
        DocumentLeaves.of(json, documents.offsets()[row], type)
                .forEach((path, value) -> {
                    DataType declared = type.typed().get(path);
                    DataType own = declared != null ? declared : inferred.of(json, value);
                    VectorBuilder typed = new VectorBuilder(own, 1);
                    if (!readers.computeIfAbsent(own, _ -> new JsonValueReader(own, zone))
                            .read(json, value, typed)) {
                        throw ValueReader.of(own, zone)
                                .refusal(json.bytes(), value, json.end(value));
                    }
                    fields.put(path, new DynamicValues.Typed(own, typed.build()));
                });
        return fields;
    }

    /// Appends bytes that order as the document does: path by path, and there by type and value.
    public void key(BytesVector documents, int row, TextBuffer out) {
        split(documents, row)
                .forEach((path, value) ->
                        TaggedValues.writeValue(
                                value.type(),
                                value.value(),
                                0,
                                out.append(path)
                                        .append((byte) 0)
                                        .append(value.type().toString())
                                        .append((byte) 0)));
    }

    /// Appends the document that has these values.
    public void join(Map<String, DynamicValues.Typed> fields, VectorBuilder out) {
        TextBuffer text = new TextBuffer().append('{');
        fields.forEach((path, value) -> {
            JsonPrinter.quote(path.getBytes(UTF_8), text.size() > 1 ? text.append(',') : text);
            JsonValueWriter.held(value.type()).write(value.value(), 0, text.append(':'));
        });
        text.append('}');
        if (!parser.read(text.bytes(), 0, text.size(), out)) {
            throw parser.refusal(text.bytes(), 0, text.size());
        }
    }
}
