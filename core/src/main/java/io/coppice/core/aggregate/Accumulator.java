package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The states of one aggregate call for all groups, numbered from 0, for one thread.
public interface Accumulator {
    /// Makes room for this many groups. New ones are empty.
    void grow(int groups);

    /// Adds row `i` to group `groups[i]`. The arguments are in any form, without NULLs.
    void add(int[] groups, Vector[] arguments, int rows, Scratch scratch);

    /// Adds the rows that have no NULL and whose bit is set, if there are bits.
    default void addWhere(
            long @Nullable [] wanted,
            int[] groups,
            List<Vector> arguments,
            int rows,
            Scratch scratch) {
        if (wanted == null) {
            States.addValues(this, groups, arguments, rows, scratch);
        } else {
            States.addWhere(this, wanted, groups, arguments, rows, scratch);
        }
    }

    /// Adds all rows to one group.
    default void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
        int[] groups = scratch.ints(rows);
        Arrays.fill(groups, 0, rows, group);
        add(groups, arguments, rows, scratch);
    }

    /// Adds a zone by its statistics, if [BoundAggregate#summaryNeed()] allows it.
    default void addSummary(int group, Summary summary) {
        throw new UnsupportedOperationException("needs the rows");
    }

    /// Adds group `i` of another accumulator of the same call to group `targets[i]`, for its first
    /// `count` groups. The other is not used again.
    void merge(Accumulator other, int[] targets, int count);

    /// The columns that make up a group's state. Tables store them, so they never change.
    List<DataType> stateTypes();

    /// The states of the groups `from` to `from + count`, which stay as they are.
    List<Vector> states(int from, int count, Scratch scratch);

    /// Adds row `i` of some [#states] of the same call to group `groups[i]`, as if that state's
    /// rows came now.
    void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch);

    /// The results of the groups `from` to `from + count`.
    Vector finish(int from, int count, Scratch scratch);

    /// About how much memory the states take.
    long byteSize();
}
