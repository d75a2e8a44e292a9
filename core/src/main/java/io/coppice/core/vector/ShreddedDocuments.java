package io.coppice.core.vector;

import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// JSON documents as a part holds them, with their paths apart. As a vector they are flat, but
/// whoever knows of this can read one path, and the documents are then never put together.
///
/// Only the thread that made it may use it, and only as long as its batch.
public interface ShreddedDocuments {
    /// What a vector was made of, if its documents have not been put together yet.
    static @Nullable ShreddedDocuments of(Vector vector) {
        return vector instanceof BytesVector documents ? documents.shredded() : null;
    }

    /// The values at a path, by their form. A row is NULL in all of them but one at most. The
    /// answer is `null` if some lie elsewhere, or have a form that is not among the `wanted`.
    @Nullable Map<ValueForm, Vector> values(
            DocumentPath path, Set<ValueForm> wanted, Scratch scratch);

    /// The JSON text at a path, and NULL where there is none.
    Vector texts(DocumentPath path, Scratch scratch);

    /// The documents, in arrays of their own.
    BytesVector whole();

    ShreddedDocuments gather(int[] rows, int count, Scratch scratch);

    /// The JSON text at a path of documents that are text, and NULL where there is none.
    ///
    /// @param hasHoles whether they have [holes][JsonText#HOLE]
    static BytesVector textsAt(
            DocumentPath path, BytesVector documents, boolean hasHoles, Scratch scratch) {
        DocumentPath.Finder finder = path.new Finder();
        JsonText json =
                hasHoles
                        ? new JsonText(documents.bytes()).withHoles()
                        : new JsonText(documents.bytes());
        VectorBuilder texts = new VectorBuilder(DataType.STRING, documents.size(), scratch);
        int[] offsets = documents.offsets();
        for (int row = 0; row < documents.size(); row++) {
            int value =
                    documents.isNull(row)
                            ? JsonText.ABSENT
                            : finder.find(json.endingAt(offsets[row + 1]), offsets[row]);
            int end = value == JsonText.ABSENT ? value : json.end(value);
            if (end == JsonText.ABSENT) {
                texts.appendNull();
            } else {
                texts.appendBytes(json.bytes(), value, end - value);
            }
        }
        return (BytesVector) texts.build();
    }
}
