package io.coppice.capture.state;

import io.coppice.capture.value.Document;

/// How far a capture has come. It commits with the rows.
///
/// @param position where the stream continues
/// @param time of the last transaction, in microseconds since 1970
/// @param lastTableId the highest id that a table has had
public record Checkpoint(long position, long time, long lastTableId) {
    Document toDocument() {
        return new Document()
                .with("position", position)
                .with("time", time)
                .with("lastTableId", lastTableId);
    }

    static Checkpoint of(Document document) {
        return new Checkpoint(
                document.number("position"),
                document.number("time"),
                document.number("lastTableId"));
    }
}
