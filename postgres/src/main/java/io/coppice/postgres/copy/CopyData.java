package io.coppice.postgres.copy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.postgres.wire.FrontendMessage;
import io.coppice.postgres.wire.MessageSocket;
import io.coppice.postgres.wire.SqlStateException;

/// The bytes of COPY FROM STDIN, across the messages that bring them. Only CopyDone ends them: a
/// connection that breaks is an error.
final class CopyData {
    static final int END = -1;

    private final MessageSocket wire;
    private byte[] bytes = {};
    private int at;
    private boolean done;

    CopyData(MessageSocket wire) {
        this.wire = wire;
    }

    int peek() {
        while (at == bytes.length) {
            if (done) {
                return END;
            }
            receive();
        }
        return bytes[at] & 0xFF;
    }

    int take() {
        int next = peek();
        at += next == END ? 0 : 1;
        return next;
    }

    /// Appends so many bytes, and says whether there were as many.
    boolean take(int count, TextBuffer out) {
        int left = count;
        while (left > 0 && peek() != END) {
            int piece = Math.min(left, bytes.length - at);
            out.append(bytes, at, at + piece);
            at += piece;
            left -= piece;
        }
        return left == 0;
    }

    void skipRest() {
        while (peek() != END) {
            at = bytes.length;
        }
    }

    private void receive() {
        FrontendMessage message = wire.read();
        switch (message.type()) {
            case 'd' -> {
                bytes = message.body();
                at = 0;
            }
            case 'c' -> done = true;
            case 'f' ->
                    throw new CoppiceException(
                            ErrorCode.QUERY_WAS_CANCELLED,
                            "The client gave up the COPY: " + message.string());
            case 'H', 'S' -> {
                // Drivers send these after any statement.
            }
            default ->
                    throw SqlStateException.violation(
                            "A message of type " + (int) message.type() + " came during COPY");
        }
    }
}
