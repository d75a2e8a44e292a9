package io.coppice.storage.shred;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.ValueForm;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.List;

/// What one stream of a shredded column holds: the values of one form at one path. A map's path is
/// a key, and all its values have the form `OTHER`.
///
/// As bytes: the keys (list of bytes), and the form's ordinal (u8).
///
/// @param keys as in a [DocumentPath]
public record PathKey(List<String> keys, ValueForm form) {
    public static PathKey read(ByteSource source) {
        return new PathKey(
                source.readList(() -> DocumentPath.key(source.readBytes())),
                ValueForm.ALL.get(source.readByte()));
    }

    @SuppressWarnings("EnumOrdinal") // The ordinal is the stored tag.
    public void write(ByteSink sink) {
        sink.writeList(keys, key -> sink.writeBytes(key.getBytes(ISO_8859_1)));
        sink.writeByte(form.ordinal());
    }
}
