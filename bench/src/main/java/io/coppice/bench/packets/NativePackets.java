package io.coppice.bench.packets;

import io.coppice.core.text.TextBuffer;
import io.coppice.formats.block.BinaryText;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockWriter;
import io.coppice.sql.syntax.Quoting;
import java.util.List;
import java.util.Map;

/// A client's packets, without compression.
public final class NativePackets {
    public static final BlockLayout LAYOUT = new BlockLayout(54460, true);

    private NativePackets() {}

    /// Logs in as `default`, and adds the key of no quota.
    public static byte[] hello() {
        return fields(0, "coppice", 1, 0, LAYOUT.revision(), "", "", "", "");
    }

    /// A statement, which its external tables and then an [#end] must follow.
    public static byte[] query(
            String sql, Map<String, String> settings, Map<String, String> parameters) {
        // The eight zeros are its start time, and the other fields tell of the client.
        TextBuffer out =
                new TextBuffer()
                        .append(fields(1, "", 1, "", "", "127.0.0.1:0"))
                        .append(new byte[Long.BYTES])
                        .append(
                                fields(
                                        1,
                                        "",
                                        "",
                                        "coppice",
                                        1,
                                        0,
                                        LAYOUT.revision(),
                                        "",
                                        0,
                                        0,
                                        0,
                                        0,
                                        0,
                                        0));
        settings.forEach((name, value) -> out.append(fields(name, 1, value)));
        out.append(fields("", "", 2, 0, sql));
        parameters.forEach((name, value) -> out.append(fields(name, 2, Quoting.string(value))));
        return out.append(fields("")).toByteArray();
    }

    /// What comes before a block.
    ///
    /// @param table empty for the rows of an INSERT
    public static byte[] data(String table) {
        return fields(2, table);
    }

    /// The block that ends the external tables, or the rows of an INSERT.
    public static byte[] end() {
        TextBuffer out = new TextBuffer().append(data(""));
        new BlockWriter(List.of(), LAYOUT).drainTo(out);
        return out.toByteArray();
    }

    private static byte[] fields(Object... fields) {
        TextBuffer out = new TextBuffer();
        for (Object field : fields) {
            if (field instanceof Integer number) {
                BinaryText.count(out, number);
            } else {
                BinaryText.string(out, field.toString());
            }
        }
        return out.toByteArray();
    }
}
