package io.coppice.engine.tune;

import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.schema.TableDefinition;
import java.util.List;

/// One family of [Structure]s. To add one, list it where the [Tuner] is made, and have queries call
/// [Tuner#want] and [Tuner#credit].
public interface StructureKind {
    /// It is stored, and holds no blank.
    String name();

    Structure read(ByteSource source);

    /// Whether a file is of this kind. It is then deleted unless some structure has its name.
    boolean owns(SideFile file);

    /// Those that a table's definition asks for. They are built with each new part, and count
    /// against no budget.
    List<Structure> declared(TableDefinition table);
}
