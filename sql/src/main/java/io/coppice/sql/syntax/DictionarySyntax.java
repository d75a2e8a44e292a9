package io.coppice.sql.syntax;

import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What CREATE DICTIONARY says.
///
/// @param attributes all columns, the keys among them
/// @param source the kind of source in upper case, such as `CLICKHOUSE`
/// @param options the source's, by their names in upper case
/// @param layout in upper case
/// @param lifetime the seconds after which it is loaded again, or 0 for never
public record DictionarySyntax(
        List<TableSyntax.ColumnDefinition> attributes,
        List<String> key,
        String source,
        SequencedMap<String, String> options,
        String layout,
        long lifetime,
        @Nullable String comment) {
    /// The statement that creates it, as canonical text.
    public String createStatement(TableName name) {
        return "CREATE DICTIONARY "
                + name
                + "\n(\n    "
                + attributes.stream().map(SqlText::column).collect(Collectors.joining(",\n    "))
                + "\n)\nPRIMARY KEY "
                + SqlText.joined(key, Quoting::name)
                + "\nSOURCE("
                + source
                + options.entrySet().stream()
                        .map(option -> option.getKey() + " " + Quoting.string(option.getValue()))
                        .collect(Collectors.joining(" ", "(", "))"))
                + "\nLIFETIME(MIN 0 MAX "
                + lifetime
                + ")\nLAYOUT("
                + layout
                + "())"
                + (comment == null ? "" : "\nCOMMENT " + Quoting.string(comment));
    }
}
