package io.coppice.formats.input;

import io.coppice.core.error.Suggestions;
import io.coppice.core.type.Field;
import io.coppice.formats.FormatSettings;
import java.util.List;

/// Matches the names in an input to columns: exactly, else in any letter case where that is
/// unambiguous.
///
/// @param wanted the indexes of the fields that are to be read
record ColumnMatcher(List<Field> fields, List<Integer> wanted) {
    /// The index of the field with this name, or -1.
    int field(String name) {
        int found = -1;
        int alike = 0;
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).name().equals(name)) {
                return i;
            }
            if (fields.get(i).name().equalsIgnoreCase(name)) {
                found = i;
                alike++;
            }
        }
        return alike == 1 ? found : -1;
    }

    boolean knows(String name) {
        return field(name) >= 0;
    }

    /// The place among the wanted columns of the one with this name, or -1.
    int target(String name) {
        return wanted.indexOf(field(name));
    }

    String unknown(String name) {
        return "there is no column "
                + name
                + "."
                + Suggestions.hint(name, fields.stream().map(Field::name).toList());
    }

    List<Field> wantedFields() {
        return wanted.stream().map(fields::get).toList();
    }

    /// For each name of a header, its place among the wanted columns, or -1.
    List<Integer> targets(List<String> header, String input, FormatSettings settings) {
        for (String name : header) {
            if (!knows(name)
                    && (!settings.skipUnknownFields() || header.stream().noneMatch(this::knows))) {
                throw Dialect.error(input, "header", unknown(name));
            }
        }
        List<Integer> columns = header.stream().map(this::target).toList();
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i) >= 0 && columns.indexOf(columns.get(i)) < i) {
                throw Dialect.error(
                        input, "header", "the column " + header.get(i) + " is named twice");
            }
        }
        return columns;
    }
}
