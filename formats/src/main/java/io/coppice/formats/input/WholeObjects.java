package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.JsonText;
import io.coppice.formats.text.Chunk;
import io.coppice.formats.text.TextDialect;
import java.util.stream.IntStream;

/// `JSONAsObject` and `JSONAsString`: each object of the input is the value of the one column.
final class WholeObjects {
    private WholeObjects() {}

    static void parse(TextDialect dialect, Chunk chunk, RowCollector rows) {
        int limit = chunk.start + chunk.size();
        JsonText json = new JsonText(chunk.bytes).endingAt(limit);
        for (int start = json.skipBlanks(chunk.start); start < limit; ) {
            int end = json.at(start) == '{' ? json.end(start) : JsonText.ABSENT;
            if (end == JsonText.ABSENT) {
                throw error(dialect, chunk, start, "this is not a valid JSON object");
            }
            if (!rows.fields.isEmpty()
                    && !rows.readers[0].read(chunk.bytes, start, end, rows.builders[0])) {
                throw error(
                        dialect,
                        chunk,
                        start,
                        requireNonNull(
                                rows.readers[0].refusal(chunk.bytes, start, end).getMessage()));
            }
            rows.endRow();
            start = json.skipBlanks(end);
        }
    }

    private static CoppiceException error(
            TextDialect dialect, Chunk chunk, int place, String problem) {
        long breaks =
                IntStream.range(chunk.start, place).filter(at -> chunk.bytes[at] == '\n').count();
        return dialect.error("line " + (chunk.firstLine + breaks), problem);
    }
}
