package io.coppice.engine.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.value.ValueReader;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Reads columns from folders that are named `key=value`.
public final class HiveFolders {
    public static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    private HiveFolders() {}

    /// The keys in a file's path, outermost first, with their values.
    static Map<String, String> of(String path) {
        Map<String, String> values = new LinkedHashMap<>();
        Path folders = Path.of(path).getParent();
        for (Path folder : folders == null ? List.<Path>of() : folders) {
            String name = folder.toString();
            int equals = name.indexOf('=');
            if (equals > 0) {
                values.put(decoded(name.substring(0, equals)), decoded(name.substring(equals + 1)));
            }
        }
        return values;
    }

    private static String decoded(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return text;
        }
    }

    /// The type that holds all of a key's values and prints them as they are spelled: `month=01`
    /// stays text.
    static DataType type(List<String> values) {
        return Stream.of(DataType.INT64, DataType.DATE32)
                .filter(type ->
                        values.stream()
                                .allMatch(value -> value.equals(NULL) || printsBack(value, type)))
                .findFirst()
                .orElse(DataType.STRING)
                .withNullable(true);
    }

    private static boolean printsBack(String value, DataType type) {
        VectorBuilder parsed = new VectorBuilder(type, 1);
        byte[] bytes = value.getBytes(UTF_8);
        TextBuffer printed = new TextBuffer();
        if (ValueReader.of(type, ZoneOffset.UTC).read(bytes, 0, bytes.length, parsed)) {
            ValueWriter.of(type, ZoneOffset.UTC).write(parsed.build(), 0, printed);
        }
        return printed.size() > 0 && printed.toString().equals(value);
    }

    /// A folder's value as a vector of one row.
    static Vector value(String text, Field field, String path, ZoneId zone) {
        VectorBuilder value = new VectorBuilder(field.type(), 1);
        byte[] bytes = text.getBytes(UTF_8);
        if (text.equals(NULL)) {
            value.appendDefault();
        } else if (!ValueReader.of(field.type(), zone).readText(bytes, 0, bytes.length, value)) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    path
                            + ", folder of "
                            + field.name()
                            + ": cannot read '"
                            + text
                            + "' as "
                            + field.type().bare());
        }
        return value.build();
    }
}
