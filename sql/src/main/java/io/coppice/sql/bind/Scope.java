package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The columns that names can mean, in the order of the FROM clause.
///
/// @param tables how many tables were joined to give them
record Scope(List<Entry> entries, int tables) {
    static final Scope EMPTY = new Scope(List.of(), 0);

    enum Visibility {
        NORMAL,
        /// Left out of `*`.
        HIDDEN,
        /// One side's column of a USING: only `table.name` and `table.*` reach it.
        QUALIFIED,
        /// What the name of a table means as a value, if that is more than its columns in a tuple.
        ROW
    }

    /// @param qualifiers each way to name the column's table, the shortest first
    /// @param isKey whether it is part of its table's primary key
    record Entry(
            List<List<String>> qualifiers,
            String name,
            Column column,
            Visibility visibility,
            boolean isKey) {
        Entry(List<List<String>> qualifiers, String name, Column column, Visibility visibility) {
            this(qualifiers, name, column, visibility, false);
        }

        boolean belongsTo(List<String> qualifier, boolean exactly) {
            if (visibility == Visibility.ROW || qualifier.isEmpty()) {
                return visibility == Visibility.NORMAL || visibility == Visibility.HIDDEN;
            }
            for (List<String> own : qualifiers) {
                boolean same = own.size() == qualifier.size();
                for (int i = 0; same && i < own.size(); i++) {
                    same = matches(own.get(i), qualifier.get(i), exactly);
                }
                if (same) {
                    return true;
                }
            }
            return false;
        }

        String qualifiedName() {
            return qualifiers.isEmpty()
                    ? name
                    : String.join(".", qualifiers.getFirst()) + "." + name;
        }

        Entry with(Column other, Visibility otherVisibility) {
            return new Entry(qualifiers, name, other, otherVisibility, isKey);
        }
    }

    static Scope of(List<Column> columns) {
        return new Scope(
                columns.stream()
                        .map(column ->
                                new Entry(List.of(), column.name(), column, Visibility.NORMAL))
                        .toList(),
                1);
    }

    /// A table's own name, where it has an alias. It counts only if nothing else has that name, so
    /// it is kept in a form that cannot be written.
    static List<String> behindAlias(List<String> name) {
        return Plans.concat(List.of(""), name);
    }

    private static boolean matches(String known, String written, boolean exactly) {
        return exactly ? known.equals(written) : known.equalsIgnoreCase(written);
    }

    /// The same with new names for the first columns.
    Scope renamed(List<String> names, Position position) {
        Iterator<String> unused = names.iterator();
        List<Entry> changed = new ArrayList<>();
        for (Entry entry : entries) {
            changed.add(
                    entry.visibility == Visibility.NORMAL && unused.hasNext()
                            ? new Entry(
                                    entry.qualifiers,
                                    unused.next(),
                                    entry.column,
                                    entry.visibility,
                                    entry.isKey)
                            : entry);
        }
        if (unused.hasNext()) {
            throw position.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "There is no column left to name " + unused.next() + ".");
        }
        return new Scope(changed, tables);
    }

    Scope join(Scope right) {
        return new Scope(
                Stream.concat(entries.stream(), right.entries.stream()).toList(),
                tables + right.tables);
    }

    /// The column that a name means. Of two joined tables that both have it, the left one wins, as
    /// in ClickHouse, unless names are strict.
    @Nullable Entry find(ExpressionSyntax.Name name, boolean exactly, boolean strict) {
        List<String> qualifier = name.parts().subList(0, name.parts().size() - 1);
        String dotted = String.join(".", name.parts());
        List<Entry> found = new ArrayList<>();
        for (Entry entry : entries) {
            if ((matches(entry.name(), name.last(), exactly) && entry.belongsTo(qualifier, exactly))
                    || (!qualifier.isEmpty()
                            && entry.name().contains(".")
                            && isDottedName(entry, name.parts(), exactly))) {
                found.add(entry);
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        Entry first = found.getFirst();
        boolean oneSpelling = found.stream().allMatch(entry -> entry.name().equals(first.name()));
        boolean oneTable =
                found.stream().allMatch(entry -> entry.qualifiers().equals(first.qualifiers()));
        if (!oneSpelling || (strict && found.size() > 1) || (tables > 2 && !oneTable)) {
            String choices =
                    found.stream().map(Entry::qualifiedName).collect(Collectors.joining(" or "));
            throw name.position()
                    .error(
                            ErrorCode.AMBIGUOUS_IDENTIFIER,
                            "The name " + dotted + " is ambiguous. Write " + choices + ".");
        }
        return first;
    }

    /// Whether some parts are the column's name, which has a dot, perhaps behind its table's.
    private static boolean isDottedName(Entry entry, List<String> parts, boolean exactly) {
        return IntStream.range(0, parts.size() - 1)
                .anyMatch(table ->
                        matches(
                                        entry.name(),
                                        String.join(".", parts.subList(table, parts.size())),
                                        exactly)
                                && entry.belongsTo(parts.subList(0, table), exactly));
    }

    /// The columns of a star's table, before any transformer.
    List<Entry> expand(ExpressionSyntax.Star star) {
        List<Entry> found = ofTable(star.qualifier(), true);
        if (found.isEmpty()) {
            found = ofTable(star.qualifier(), false);
        }
        if (found.isEmpty() && !star.qualifier().isEmpty()) {
            found = ofTable(behindAlias(star.qualifier()), true);
        }
        if (found.isEmpty() && (tables == 0 || !star.qualifier().isEmpty())) {
            throw star.position()
                    .error(
                            ErrorCode.UNKNOWN_IDENTIFIER,
                            star.qualifier().isEmpty()
                                    ? "* needs a FROM clause."
                                    : "No table in FROM is named "
                                            + String.join(".", star.qualifier())
                                            + ".");
        }
        return found;
    }

    /// The entry for a table's name as a value, if it has one.
    @Nullable Entry row(List<String> qualifier) {
        return entries.stream()
                .filter(entry ->
                        entry.visibility() == Visibility.ROW
                                && entry.qualifiers().contains(qualifier))
                .findFirst()
                .orElse(null);
    }

    List<Entry> ofTable(List<String> qualifier, boolean exactly) {
        return entries.stream()
                .filter(entry ->
                        entry.visibility() != Visibility.HIDDEN
                                && entry.belongsTo(qualifier, exactly))
                .toList();
    }

    /// The name of a column in a result: with its table, if a table further left has that name too.
    String resultName(Entry entry) {
        if (tables < 2) {
            return entry.name();
        }
        Entry first =
                entries.stream()
                        .filter(other -> other.name().equals(entry.name()))
                        .findFirst()
                        .orElse(entry);
        return first.qualifiers().equals(entry.qualifiers())
                        || entry.visibility() == Visibility.QUALIFIED
                ? entry.name()
                : entry.qualifiedName();
    }

    List<String> names() {
        return entries.stream().map(Entry::name).toList();
    }

    /// The other columns of the tables whose whole primary key is among some values.
    List<Column> determinedBy(List<Expression> values) {
        Map<List<List<String>>, Boolean> keyed = new HashMap<>();
        entries.stream()
                .filter(Entry::isKey)
                .forEach(entry ->
                        keyed.merge(
                                entry.qualifiers(),
                                values.contains(entry.column()),
                                Boolean::logicalAnd));
        return entries.stream()
                .filter(entry -> keyed.getOrDefault(entry.qualifiers(), false))
                .map(Entry::column)
                .filter(column -> !values.contains(column) && !column.type().isState())
                .toList();
    }
}
