package io.coppice.capture.follow;

import io.coppice.capture.change.Mapping;
import io.coppice.capture.change.RowShape;
import io.coppice.capture.schema.Evolution;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.StreamRelation;
import java.util.Optional;

/// Which followed table a relation of the stream belongs to.
///
/// @param fits whether the relation has the columns of the table's description
record TableBinding(Tracked tracked, SourceTable.Leaf leaf, Mapping mapping, boolean fits) {
    static Optional<TableBinding> of(StreamRelation relation, Tracked tracked) {
        FollowedTable table = tracked.table();
        return table.source().leaves().stream()
                .filter(leaf ->
                        tracked.isFollowed()
                                && (relation.extent() == StreamRelation.Extent.EXACT
                                        ? leaf.oid() == relation.id()
                                        : leaf.name().equals(relation.name())))
                .findAny()
                .map(leaf -> {
                    boolean fits =
                            relation.columns().isEmpty()
                                    || Evolution.fits(relation, table.source(), leaf);
                    return new TableBinding(
                            tracked,
                            leaf,
                            new Mapping(
                                    relation, fits ? table.shape() : strangeShape(relation, table)),
                            fits);
                });
    }

    /// Where columns are left out, an unknown one may be one of those under a new name, and stays
    /// out of the log too.
    private static RowShape strangeShape(StreamRelation relation, FollowedTable table) {
        return RowShape.of(
                table.id(),
                table.source().name(),
                relation,
                name ->
                        table.source()
                                .column(name)
                                .map(table.choice()::stores)
                                .orElse(table.choice().names().isEmpty()));
    }
}
