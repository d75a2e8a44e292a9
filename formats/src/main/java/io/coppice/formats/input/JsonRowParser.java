package io.coppice.formats.input;

import com.fasterxml.jackson.core.JsonToken;
import io.coppice.core.error.Suggestions;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.spelling.RespelledValue;
import io.coppice.formats.spelling.SpelledColumn;
import io.coppice.formats.text.TextDialect;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/// Reads JSON rows into columns: the fields of an object by name, and the elements of an array by
/// place. The field `b` of an object `a` fills a column named `a.b`.
final class JsonRowParser implements JsonRecords.Visitor {

    private static final String NULL_STRING = "ᴺᵁᴸᴸ";

    private final boolean strings;
    private final List<Integer> targets;
    private final List<SpelledColumn> spellings;
    private final RespelledValue respelled;
    private final FormatSettings settings;
    private final ColumnMatcher matcher;
    private final RowCollector rows;
    private final KeyedFields fields;
    private final boolean hasParents;
    private final Map<String, Boolean> parents = new HashMap<>();
    private final IdentityHashMap<DataType, ValueReader> elementReaders = new IdentityHashMap<>();
    private final IdentityHashMap<DataType, List<String>> fieldNames = new IdentityHashMap<>();

    /// @param strings whether the format spells NULL as a string
    /// @param targets for each element of an array, the column that it fills, or -1
    JsonRowParser(
            FormatSettings settings,
            boolean strings,
            ColumnMatcher matcher,
            List<Integer> targets,
            List<SpelledColumn> spellings,
            RowCollector rows) {
        this.spellings = spellings;
        this.strings = strings;
        this.targets = targets;
        this.settings = settings;
        this.matcher = matcher;
        this.rows = rows;
        respelled = new RespelledValue(settings.firstYear());
        fields = new KeyedFields(matcher, rows);
        hasParents = matcher.fields().stream().anyMatch(field -> field.name().contains("."));
    }

    @Override
    public void field(String name, JsonRecords records) throws IOException {
        if (!hasParents || !parents.computeIfAbsent(name, this::isParent)) {
            fill(fields.column(name, records.errors), name, records);
        } else if (records.parser.currentToken() == JsonToken.START_OBJECT) {
            while (records.parser.nextToken() == JsonToken.FIELD_NAME) {
                String inner = name + "." + records.parser.currentName();
                records.parser.nextToken();
                field(inner, records);
            }
        } else if (records.parser.currentToken() != JsonToken.VALUE_NULL) {
            fill(fields.column(name, records.errors), name, records);
        }
    }

    private boolean isParent(String name) {
        return !matcher.knows(name)
                && matcher.fields().stream()
                        .anyMatch(field ->
                                field.name()
                                        .regionMatches(true, 0, name + ".", 0, name.length() + 1));
    }

    @Override
    public void element(int index, JsonRecords records) throws IOException {
        int column = targets.get(index);
        fill(column, column < 0 ? "" : rows.fields.get(column).name(), records);
    }

    private void fill(int column, String name, JsonRecords records) throws IOException {
        if (column < 0) {
            records.parser.skipChildren();
        } else if (rows.isFilled(column)) {
            throw records.error(name, "the object has this field twice");
        } else if (records.parser.currentToken() != JsonToken.VALUE_NULL
                && !(strings && records.parser.getText().equals(NULL_STRING))) {
            if (!readSpelled(column, records)) {
                read(name, rows.readers[column], rows.builders[column], records);
            }
        } else if (!rows.addNull(column)) {
            throw records.error(name, rows.nullRefusal(column));
        }
    }

    @Override
    public void endRow(JsonRecords records) {
        fields.endRow(records.errors);
    }

    private void read(String name, ValueReader reader, VectorBuilder target, JsonRecords records)
            throws IOException {
        DataType type = target.type();
        JsonToken token = records.parser.currentToken();
        if (token == JsonToken.START_ARRAY && !type.elements().isEmpty()) {
            readElements(name, target, records);
        } else if (token == JsonToken.START_OBJECT && type.kind() == Kind.MAP) {
            readEntries(name, target, records);
        } else if (token == JsonToken.START_OBJECT
                && type.kind() == Kind.TUPLE
                && !type.fieldNames().isEmpty()) {
            readFields(name, target, records);
        } else if (token == JsonToken.VALUE_NULL && (type.nullable() || settings.nullAsDefault())) {
            target.appendDefault();
        } else if (token.isBoolean() && type.isInteger()) {
            target.appendLong(token == JsonToken.VALUE_TRUE ? 1 : 0);
        } else {
            records.loadText();
            TextBuffer text = records.text;
            boolean string = token == JsonToken.VALUE_STRING;
            boolean taken =
                    !(type.isDateTime()
                                    && SpelledColumn.isTooFewSeconds(
                                            text.bytes(), 0, text.size(), string, respelled))
                            && (string
                                    ? reader.readString(text.bytes(), 0, text.size(), target)
                                    : token != JsonToken.VALUE_NULL
                                            && reader.read(text.bytes(), 0, text.size(), target));
            if (!taken) {
                String advice =
                        type.isAnyNumber()
                                ? ""
                                : new SpelledColumn(new Field(name, type), null, settings)
                                        .advice(text.bytes(), 0, text.size(), respelled);
                throw records.error(
                        name, TextDialect.unreadable(text.bytes(), 0, text.size(), type) + advice);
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
            read(name, readerOf(child), child, records);
        }
        if (tuple && count < width) {
            throw records.error(name, "the array has too few elements for " + target.type());
        }
        target.endRow();
    }

    private void readFields(String name, VectorBuilder tuple, JsonRecords records)
            throws IOException {
        List<String> names = fieldNames.computeIfAbsent(tuple.type(), DataType::fieldNames);
        BitSet filled = new BitSet();
        while (records.parser.nextToken() == JsonToken.FIELD_NAME) {
            String key = records.parser.currentName();
            int field = names.indexOf(key);
            records.parser.nextToken();
            if (field < 0 ? matcher.refusesUnknowns() : filled.get(field)) {
                throw records.error(
                        name,
                        field < 0
                                ? tuple.type()
                                        + " has no field "
                                        + key
                                        + "."
                                        + Suggestions.hint(key, names)
                                        + ColumnMatcher.SKIP_ADVICE
                                : "the object has the field " + key + " twice");
            }
            if (field < 0) {
                records.parser.skipChildren();
            } else {
                filled.set(field);
                read(name, readerOf(tuple.child(field)), tuple.child(field), records);
            }
        }
        for (int field = filled.nextClearBit(0);
                field < names.size();
                field = filled.nextClearBit(field + 1)) {
            tuple.child(field).appendDefault();
        }
        tuple.endRow();
    }

    private void readEntries(String name, VectorBuilder map, JsonRecords records)
            throws IOException {
        VectorBuilder entries = map.child(0);
        while (records.parser.nextToken() == JsonToken.FIELD_NAME) {
            read(name, readerOf(entries.child(0)), entries.child(0), records);
            records.parser.nextToken();
            read(name, readerOf(entries.child(1)), entries.child(1), records);
            entries.endRow();
        }
        map.endRow();
    }

    private ValueReader readerOf(VectorBuilder child) {
        return elementReaders.computeIfAbsent(
                child.type(), type -> ValueReader.of(type, settings.zone()));
    }

    /// Reads a string that is a date in a local spelling, or a word for a missing number or time.
    private boolean readSpelled(int column, JsonRecords records) throws IOException {
        SpelledColumn spelling = spellings.get(column);
        if (records.parser.currentToken() != JsonToken.VALUE_STRING
                || !(spelling.hasLocalDates() || spelling.takesNullWords())) {
            return false;
        }
        records.loadText();
        TextBuffer text = records.text;
        return spelling.hasLocalDates()
                ? spelling.read(
                        text.bytes(),
                        0,
                        text.size(),
                        rows.readers[column],
                        rows.builders[column],
                        respelled)
                : spelling.readNullWord(text.bytes(), 0, text.size(), rows.builders[column]);
    }
}
