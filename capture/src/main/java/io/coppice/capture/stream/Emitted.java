package io.coppice.capture.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.TextBuffer;

/// What `pg_logical_emit_message` sent.
public record Emitted(boolean transactional, String prefix, String content) {
    public static Emitted read(Message message) {
        boolean transactional = (message.readByte() & 1) != 0;
        message.skip(Long.BYTES);
        String prefix = message.readName();
        int length = message.readInt();
        return new Emitted(
                transactional,
                prefix,
                new String(message.bytes(), message.position(), length, UTF_8));
    }

    void write(TextBuffer out) {
        out.append(Message.EMITTED).append((byte) (transactional ? 1 : 0));
        Message.writeLong(out, 0);
        Message.writeName(out, prefix);
        byte[] text = content.getBytes(UTF_8);
        Message.writeInt(out, text.length);
        out.append(text);
    }
}
