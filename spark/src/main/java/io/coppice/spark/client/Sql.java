package io.coppice.spark.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/// Names and strings in Coppice's SQL. Whatever they hold stays text.
public final class Sql {
    private Sql() {}

    public static String name(String name) {
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
    }

    public static String table(String database, String table) {
        return name(database) + "." + name(table);
    }

    public static String string(String text) {
        return string(text.getBytes(UTF_8));
    }

    /// Spark's strings need not be UTF-8.
    public static String string(byte[] text) {
        StringBuilder out = new StringBuilder("'");
        for (byte next : text) {
            if (next < ' ') {
                out.append("\\x").append(HexFormat.of().toHexDigits(next));
            } else {
                out.append(next == '\'' || next == '\\' ? "\\" : "").append((char) next);
            }
        }
        return out.append('\'').toString();
    }
}
