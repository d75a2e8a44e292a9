package io.coppice.core.vector;

import io.coppice.core.text.DocumentPath;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import org.jspecify.annotations.Nullable;

/// Maps as a part holds them, with the values of their common keys apart. As a vector they are
/// flat, but whoever knows of this can read one key's values, and the maps are then never put
/// together.
///
/// It is good only as long as its batch.
public interface ShreddedMaps {
    /// Whether parts hold a type so.
    static boolean suits(DataType type) {
        return type.kind() == Kind.MAP
                && type.element().elements().getFirst().kind() == Kind.STRING
                && !type.element().elements().getFirst().isProvided()
                && !type.element().elements().getLast().isComposite();
    }

    /// What a vector was made of, if its maps have not been put together yet.
    static @Nullable ShreddedMaps of(Vector vector) {
        return vector instanceof ListVector maps ? maps.shredded() : null;
    }

    /// The values that lie apart for a path of one key, with NULL in the other rows, or `null` if
    /// none do.
    @Nullable Vector values(DocumentPath key, Scratch scratch);

    /// Maps that are right about the key in those other rows, or `null` if none of them has it.
    @Nullable Vector remainder(DocumentPath key, Scratch scratch);

    /// The maps, in arrays of their own.
    ListVector whole();

    ShreddedMaps gather(int[] rows, int count, Scratch scratch);
}
