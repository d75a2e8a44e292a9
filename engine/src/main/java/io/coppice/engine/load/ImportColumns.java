package io.coppice.engine.load;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.sql.syntax.Quoting;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// How the columns of some files go into a table, as pieces of SQL.
///
/// @param structure the files' columns with the table's types, so that text is read once and
///   exactly
/// @param required those of them that the table does not let be NULL. The structure does, so that
///   an empty cell gets the default.
record ImportColumns(String structure, String sources, String targets, String required) {
    /// Matches by name, or by place if the files have no names.
    ///
    /// @param mayDrop whether a column that the table lacks is left out, or refused
    /// @param typed whether the files state their types
    static ImportColumns match(
            List<Field> found,
            List<Field> table,
            String tableName,
            boolean mayDrop,
            boolean typed) {
        boolean byPlace =
                areUnnamed(found) && found.size() == table.size() && named(table, "c1") == null;
        StringJoiner structure = new StringJoiner(", ");
        StringJoiner sources = new StringJoiner(", ");
        StringJoiner targets = new StringJoiner(", ");
        StringJoiner required = new StringJoiner(",");
        for (Field source : byPlace ? table : found) {
            Field target = named(table, source.name());
            String name = Quoting.backticked(source.name());
            if (target == null && (!mayDrop || !shareName(found, table))) {
                throw new CoppiceException(
                        ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                        "The table "
                                + tableName
                                + " has no column "
                                + source.name()
                                + "."
                                + Suggestions.hint(
                                        source.name(), table.stream().map(Field::name).toList())
                                + (areUnnamed(found)
                                        ? " If the first row is a header, give --format CSVWithNames or TSVWithNames"
                                        : " To leave it out, give --input_format_skip_unknown_fields=1"));
            }
            // Whether a fraction is rounded for an integer column is for the INSERT to say.
            boolean own =
                    target == null
                            ? !source.type().elements().isEmpty()
                            : typed && source.type().isNumber() && target.type().isInteger();
            DataType type =
                    own ? source.type() : target == null ? DataType.STRING : target.type().bare();
            structure.add(name + " " + type.withNullable(!type.isState()));
            if (target != null) {
                sources.add(name);
                if (!target.type().nullable()) {
                    required.add(source.name());
                }
                targets.add(Quoting.backticked(target.name()));
            }
        }
        return new ImportColumns(
                structure.toString(), sources.toString(), targets.toString(), required.toString());
    }

    static boolean shareName(List<Field> found, List<Field> table) {
        return found.stream().anyMatch(column -> named(table, column.name()) != null);
    }

    private static @Nullable Field named(List<Field> columns, String name) {
        List<Field> alike =
                columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).toList();
        return alike.size() == 1
                ? alike.getFirst()
                : alike.stream()
                        .filter(column -> column.name().equals(name))
                        .findFirst()
                        .orElse(null);
    }

    static boolean areUnnamed(List<Field> columns) {
        return IntStream.range(0, columns.size())
                .allMatch(i -> columns.get(i).name().equals("c" + (i + 1)));
    }

    /// The first timestamp, else the first date, else an empty string. The key's syntax gives some
    /// characters a meaning, so a name with one of them is passed over.
    static String eventTime(List<Field> columns) {
        return Stream.concat(
                        columns.stream().filter(column -> column.type().isDateTime()),
                        columns.stream().filter(column -> column.type().isDate()))
                .map(Field::name)
                .filter(name -> name.matches("[^,:\"]+"))
                .findFirst()
                .orElse("");
    }
}
