package io.coppice.lake.folder;

import io.coppice.io.Location;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// This machine's files or a bucket, as far as the user may read them. A path has `/` between its
/// names.
public interface TableFolder {
    Location file(String path);

    /// The names of the files right in a folder. There are none if it does not exist.
    List<String> list(String folder) throws IOException;

    /// The path here of an absolute location, or `null` if it lies in another store.
    @Nullable String pathOf(String location);

    /// What messages call a path.
    String describe(String path);
}
