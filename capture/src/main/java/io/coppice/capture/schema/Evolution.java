package io.coppice.capture.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.stream.StreamRelation;
import io.coppice.capture.value.ValueCodec;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
        Observation observation,
        Plugin plugin,
        Activity activity) {
    /// Why the rows that are here no longer tell what the source has, if they do not.
    public Optional<String> reasonToCopy() {
        return Stream.of(
                        keeps.stream().map(this::columnProblem),
                        after.leaves().stream().map(this::leafProblem),
                        Stream.of(
                                guesswork(),
                                problemIf(
                                        ColumnLayout.keyingOf(before)
                                                != ColumnLayout.keyingOf(after),
                                        "the tables that inherit from it changed")))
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
                                            + " was added with a default that its type cannot hold"))
                    .or(() ->
                            problemIf(
                                    before.leaves().stream()
                                            .anyMatch(
                                                    leaf -> leaf.extras().contains(column.name())),
                                    subject + " has values in a table that inherits it"));
        }
        return problemIf(
                        !column.labels().containsAll(old.labels()),
                        "a label of " + subject + " was renamed")
                .or(() ->
                        problemIf(
                                !old.type().continuesAs(column.type()),
                                subject + " has a new type"));
    }

    private static boolean holdsMissing(SourceTable.Attribute column) {
        byte[] text = column.missing() == null ? null : column.missing().getBytes(UTF_8);
        // A byte that is not UTF-8 does not come through a description.
        return text == null
                || (!requireNonNull(column.missing()).contains("\uFFFD")
                        && new ValueCodec(column.type())
                                .read(
                                        text,
                                        0,
                                        text.length,
                                        new VectorBuilder(column.type().held(), 1)));
    }

    private Optional<String> leafProblem(SourceTable.Leaf leaf) {
        SourceTable.Leaf old = before.leaf(leaf.oid()).orElse(null);
        if (old == null) {
            return problemIf(
                    !observation.showsEmpty(leaf, activity),
                    "the partition " + leaf.name() + " came with rows");
        }
        // Rows without a key are found by a hash of their values that are not NULL.
        boolean rehashes =
                dropsColumns()
                        || keeps.stream()
                                .anyMatch(column ->
                                        earlier(column).isEmpty() && column.missing() != null);
        return new LeafChange(old, leaf, plugin, observation.isExact(), activity)
                .problem()
                .or(() ->
                        problemIf(
                                leaf.identity() == SourceTable.Identity.ROW && rehashes,
                                "the columns of a table without a key changed"))
                .or(() ->
                        problemIf(
                                !observation.isExact()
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
                !observation.isExact() && ambiguous,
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

    static Optional<String> problemIf(boolean holds, String problem) {
        return holds ? Optional.of(problem) : Optional.empty();
    }

    /// Whether a relation of the stream has the columns of a description.
    public static boolean fits(StreamRelation relation, SourceTable table, SourceTable.Leaf leaf) {
        List<StreamRelation.Attribute> inherited =
                relation.columns().stream()
                        .filter(sent -> !leaf.extras().contains(sent.name()))
                        .toList();
        boolean known =
                inherited.stream()
                        .allMatch(sent ->
                                table.column(sent.name())
                                        .filter(column ->
                                                (sent.type() == 0
                                                                || column.declared() == sent.type())
                                                        && (relation.extent()
                                                                        != StreamRelation.Extent
                                                                                .EXACT
                                                                || column.declaredModifier()
                                                                        == sent.modifier()))
                                        .isPresent());
        List<String> sent =
                inherited.stream()
                        .map(StreamRelation.Attribute::name)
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
                && (relation.extent() == StreamRelation.Extent.PARTIAL
                        || (leaf.oid() == table.oid()
                                ? sent.equals(expected)
                                : sent.size() == expected.size()));
    }

    /// Whether a reading shows nothing that the event trigger should have told.
    public static boolean agrees(SourceTable known, SourceTable read, Plugin plugin) {
        Function<SourceTable, List<List<?>>> gist =
                table ->
                        Stream.<List<?>>concat(
                                        table.columns().stream()
                                                .map(column ->
                                                        List.of(
                                                                column.number(),
                                                                column.name(),
                                                                column.generated())),
                                        table.leaves().stream()
                                                .map(leaf ->
                                                        List.of(
                                                                leaf.oid(),
                                                                leaf.name(),
                                                                leaf.identity(),
                                                                leaf.key(),
                                                                plugin.publishes()
                                                                        ? leaf.membership()
                                                                        : 0)))
                                .toList();
        return gist.apply(known).equals(gist.apply(read))
                && known.columns().stream()
                        .allMatch(column ->
                                column.type()
                                        .continuesAs(
                                                read.column(column.number()).orElseThrow().type()));
    }
}
