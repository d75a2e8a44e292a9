package io.coppice.capture.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.capture.source.SourceTable;
import io.coppice.capture.stream.Relation;
import io.coppice.capture.value.ValueCodec;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The difference between two descriptions of a table.
///
/// @param kept the followed columns before, and `keeps` those after
public record Evolution(
        SourceTable before,
        List<SourceTable.Attribute> kept,
        SourceTable after,
        List<SourceTable.Attribute> keeps,
        Observation observation) {
    /// Why the rows that are here no longer tell what the source has, if they do not.
    public Optional<String> reasonToCopy() {
        return Stream.of(
                        keeps.stream().map(this::columnProblem),
                        after.leaves().stream().map(this::leafProblem),
                        Stream.of(guesswork()))
                .flatMap(problems -> problems)
                .flatMap(Optional::stream)
                .findFirst();
    }

    /// The leaves whose rows have left the table.
    public Set<Long> removedLeaves() {
        return before.leaves().stream()
                .map(SourceTable.Leaf::oid)
                .filter(oid -> after.leaf(oid).isEmpty())
                .collect(Collectors.toSet());
    }

    /// Whether a column has lost its name, by a rename or a drop.
    public boolean vacates(String name) {
        return before.column(name)
                .filter(old ->
                        keeps.stream()
                                .noneMatch(column ->
                                        column.number() == old.number()
                                                && column.name().equals(name)))
                .isPresent();
    }

    public boolean keepsLeaves() {
        return after.hasLeavesOf(before);
    }

    private Optional<SourceTable.Attribute> earlier(SourceTable.Attribute column) {
        return kept.stream().filter(old -> old.number() == column.number()).findAny();
    }

    private Optional<String> columnProblem(SourceTable.Attribute column) {
        SourceTable.Attribute old = earlier(column).orElse(null);
        String subject = "the column " + column.name();
        if (old == null) {
            return problemIf(column.number() <= before.attributes(), subject + " is now followed")
                    .or(() ->
                            problemIf(
                                    !holdsMissing(column),
                                    subject
                                            + " was added with a default that its type cannot hold"));
        }
        return problemIf(!old.type().equals(column.type()), subject + " has a new type")
                .or(() ->
                        problemIf(
                                !column.labels().containsAll(old.labels()),
                                "a label of " + subject + " was renamed"));
    }

    private static boolean holdsMissing(SourceTable.Attribute column) {
        byte[] text = column.missing() == null ? null : column.missing().getBytes(UTF_8);
        return text == null
                || new ValueCodec(column.type())
                        .read(text, 0, text.length, new VectorBuilder(column.type().held(), 1));
    }

    private Optional<String> leafProblem(SourceTable.Leaf leaf) {
        SourceTable.Leaf old = before.leaf(leaf.oid()).orElse(null);
        if (old == null) {
            return problemIf(
                    !observation.empty().contains(leaf.oid()),
                    "the partition " + leaf.name() + " came with rows");
        }
        // Rows without a key are found by a hash of their values that are not NULL.
        boolean rehashes =
                dropsColumns()
                        || keeps.stream()
                                .anyMatch(column ->
                                        earlier(column).isEmpty() && column.missing() != null);
        return problemIf(
                        old.identity() != leaf.identity() || !old.key().equals(leaf.key()),
                        "the replica identity changed")
                .or(() ->
                        problemIf(
                                old.membership() != leaf.membership(),
                                leaf.name() + " was out of the publication"))
                .or(() ->
                        problemIf(
                                observation.origin() != Observation.Origin.TRIGGER
                                        && leaf.publication().isEmpty()
                                        && !old.name().equals(leaf.name()),
                                "wal2json does not tell when the table was renamed"))
                .or(() ->
                        problemIf(
                                leaf.identity() == SourceTable.Identity.ROW && rehashes,
                                "the columns of a table without a key changed"))
                .or(() ->
                        problemIf(
                                observation.origin() != Observation.Origin.TRIGGER
                                        && old.file() != leaf.file()
                                        && altersColumns(),
                                "the table was rewritten"));
    }

    /// After both an addition and a drop, changes in between may have had either set of columns.
    private Optional<String> guesswork() {
        long added =
                after.columns().stream()
                        .filter(column -> column.number() > before.attributes())
                        .count();
        boolean ambiguous =
                added != after.attributes() - before.attributes() || (added > 0 && dropsColumns());
        return problemIf(
                observation.origin() != Observation.Origin.TRIGGER && ambiguous,
                "columns were added and dropped between two readings of the catalog");
    }

    private boolean dropsColumns() {
        return kept.stream()
                .anyMatch(
                        old -> keeps.stream().noneMatch(column -> column.number() == old.number()));
    }

    private boolean altersColumns() {
        return keeps.stream()
                .anyMatch(column ->
                        earlier(column)
                                .filter(old -> old.version().equals(column.version()))
                                .isEmpty());
    }

    private static Optional<String> problemIf(boolean holds, String problem) {
        return holds ? Optional.of(problem) : Optional.empty();
    }

    /// Whether a relation of the stream has the columns of a description.
    public static boolean fits(Relation relation, SourceTable table) {
        boolean known =
                relation.columns().stream()
                        .allMatch(sent ->
                                table.column(sent.name())
                                        .filter(column ->
                                                column.declared() == sent.type()
                                                        && (relation.extent()
                                                                        != Relation.Extent.EXACT
                                                                || column.declaredModifier()
                                                                        == sent.modifier()))
                                        .isPresent());
        List<String> sent =
                relation.columns().stream()
                        .map(Relation.Attribute::name)
                        .filter(name ->
                                table.column(name)
                                        .filter(SourceTable.Attribute::generated)
                                        .isEmpty())
                        .toList();
        List<String> expected =
                table.columns().stream()
                        .filter(column -> !column.generated())
                        .map(SourceTable.Attribute::name)
                        .toList();
        return known
                && (relation.extent() == Relation.Extent.PARTIAL
                        || (table.partitioned()
                                ? sent.size() == expected.size()
                                : sent.equals(expected)));
    }
}
