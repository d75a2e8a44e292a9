package io.coppice.formats.input;

import com.fasterxml.jackson.core.JsonToken;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueReader;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/// Reads the fields of JSON objects into the columns with their names.
final class JsonRowParser implements JsonRecords.Visitor {
    private final FormatSettings settings;
    private final ColumnMatcher matcher;
    private final RowCollector rows;
    private final Map<String, Integer> columns = new HashMap<>();
    private final IdentityHashMap<DataType, ValueReader> elementReaders = new IdentityHashMap<>();

    JsonRowParser(FormatSettings settings, ColumnMatcher matcher, RowCollector rows) {
        this.settings = settings;
        this.matcher = matcher;
        this.rows = rows;
    }

    @Override
    public void field(String name, JsonRecords records) throws IOException {
        Integer column = columns.get(name);
        if (column == null) {
            if (!settings.skipUnknownFields() && !matcher.knows(name)) {
                throw records.error(null, matcher.unknown(name));
            }
            column = matcher.target(name);
            columns.put(name, column);
        }
        if (column < 0) {
            records.parser.skipChildren();
        } else if (rows.isFilled(column)) {
            throw records.error(name, "the object has this field twice");
        } else if (records.parser.currentToken() != JsonToken.VALUE_NULL) {
            read(name, rows.readers[column], rows.builders[column], records);
        } else if (!rows.addNull(column)) {
            throw records.error(name, rows.nullRefusal(column));
        }
    }

    @Override
    public void endRow() {
        rows.endRow();
    }

    private void read(String name, ValueReader reader, VectorBuilder target, JsonRecords records)
            throws IOException {
        DataType type = target.type();
        JsonToken token = records.parser.currentToken();
        if (token == JsonToken.START_ARRAY && !type.elements().isEmpty()) {
            readElements(name, target, records);
        } else if (token == JsonToken.VALUE_NULL && (type.nullable() || settings.nullAsDefault())) {
            target.appendDefault();
        } else if (token.isBoolean() && type.isInteger()) {
            target.appendLong(token == JsonToken.VALUE_TRUE ? 1 : 0);
        } else {
            records.loadText();
            TextBuffer text = records.text;
            boolean taken =
                    token == JsonToken.VALUE_STRING
                            ? reader.readText(text.bytes(), 0, text.size(), target)
                            : token != JsonToken.VALUE_NULL
                                    && reader.read(text.bytes(), 0, text.size(), target);
            if (!taken) {
                throw records.error(name, Dialect.unreadable(text.bytes(), 0, text.size(), type));
            }
        }
    }

    private void readElements(String name, VectorBuilder target, JsonRecords records)
            throws IOException {
        boolean tuple = target.type().kind() == Kind.TUPLE;
        int width = target.type().elements().size();
        int count = 0;
        for (; records.parser.nextToken() != JsonToken.END_ARRAY; count++) {
            if (tuple && count == width) {
                throw records.error(name, "the array has too many elements for " + target.type());
            }
            VectorBuilder child = target.child(tuple ? count : 0);
            read(
                    name,
                    elementReaders.computeIfAbsent(
                            child.type(), type -> ValueReader.of(type, settings.zone())),
                    child,
                    records);
        }
        if (tuple && count < width) {
            throw records.error(name, "the array has too few elements for " + target.type());
        }
        target.endRow();
    }
}
