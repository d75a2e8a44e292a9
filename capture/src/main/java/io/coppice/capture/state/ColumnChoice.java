package io.coppice.capture.state;

import io.coppice.capture.source.SourceTable;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.sql.bind.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The columns of a table that are followed: only these, or all `except` these.
public record ColumnChoice(List<String> names, boolean except) {
    public static final ColumnChoice ALL = new ColumnChoice(List.of(), true);

    public boolean keeps(String column) {
        return names.contains(column) != except;
    }

    /// Whether a column's values are stored. A generated column could give away one that is left
    /// out, so it is stored only if none is. Otherwise queries compute it.
    public boolean stores(SourceTable.Attribute column) {
        return column.generated() ? column.streamed() && equals(ALL) : keeps(column.name());
    }

    public List<SourceTable.Attribute> of(SourceTable table) {
        return table.columns().stream().filter(this::stores).toList();
    }

    /// The generated columns that queries compute.
    public List<SourceTable.Attribute> computedOf(SourceTable table) {
        return table.columns().stream()
                .filter(column -> column.generated() && keeps(column.name()) && !stores(column))
                .toList();
    }

    /// This choice with the names that a table's columns have exactly. It refuses names that it
    /// does not have, and a part of a key.
    public ColumnChoice checkedAgainst(SourceTable table) {
        List<String> existing = table.columns().stream().map(SourceTable.Attribute::name).toList();
        ColumnChoice exact =
                new ColumnChoice(
                        names.stream()
                                .map(name ->
                                        Names.match(name, existing)
                                                .orElseThrow(() ->
                                                        new CoppiceException(
                                                                ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                                                                "The table "
                                                                        + table.name()
                                                                        + " has no column "
                                                                        + name
                                                                        + "."
                                                                        + Suggestions.hint(
                                                                                name, existing))))
                                .toList(),
                        except);
        exact.checkKeepsKey(table);
        return exact;
    }

    public Optional<String> keyColumnLeftOut(SourceTable table) {
        return table.columns().stream()
                .filter(column ->
                        !keeps(column.name())
                                && table.leaves().stream()
                                        .anyMatch(leaf -> leaf.key().contains(column.number())))
                .map(SourceTable.Attribute::name)
                .findAny();
    }

    public void checkKeepsKey(SourceTable table) {
        keyColumnLeftOut(table)
                .ifPresent(column -> {
                    throw new CoppiceException(
                            ErrorCode.BAD_ARGUMENTS,
                            "The column "
                                    + column
                                    + " of "
                                    + table.name()
                                    + " cannot be left out, since it identifies rows. Name it in ALTER CAPTURE ... ADD TABLE, or give the table another replica identity");
                });
    }

    /// Follows renamed columns. A name that was left out stays so, should another column take it.
    public ColumnChoice across(SourceTable before, SourceTable after) {
        Stream<String> renamed =
                names.stream()
                        .map(name ->
                                before.column(name)
                                        .flatMap(column -> after.column(column.number()))
                                        .map(SourceTable.Attribute::name)
                                        .orElse(name));
        Stream<String> vacated =
                names.stream()
                        .filter(name ->
                                except
                                        && after.column(name)
                                                .flatMap(column -> before.column(column.number()))
                                                .isEmpty());
        return new ColumnChoice(Stream.concat(renamed, vacated).distinct().toList(), except);
    }

    Document toDocument() {
        return new Document().with("names", names).with("except", except);
    }

    static ColumnChoice from(Document document) {
        return new ColumnChoice(document.texts("names"), document.flag("except"));
    }
}
