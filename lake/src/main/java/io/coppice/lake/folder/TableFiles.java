package io.coppice.lake.folder;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.Location;
import org.jspecify.annotations.Nullable;

/// Finds the files that a table's metadata names.
///
/// The metadata holds absolute locations. One below the table's recorded location is looked for
/// below the place where the table is now, so a copied table never reads the original's files.
///
/// @param root where the table is now, if that is known
public record TableFiles(TableFolder folder, @Nullable String root, String recorded) {
    /// The path of a file in the [#folder].
    public String path(String location) {
        String wanted = canonical(location);
        String home = canonical(recorded).replaceFirst("/+$", "") + "/";
        if (root != null && wanted.startsWith(home)) {
            return join(root, wanted.substring(home.length()));
        }
        String path = folder.pathOf(wanted);
        if (path == null) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The Iceberg table names the file "
                            + location
                            + ", which is neither below its location "
                            + recorded
                            + " nor in the store that the table is read from");
        }
        return path;
    }

    public static String join(String folder, String name) {
        return folder.isEmpty() || folder.endsWith("/") ? folder + name : folder + "/" + name;
    }

    /// Writers spell one location in several ways.
    private static String canonical(String location) {
        return LocalFolder.path(location).replaceFirst("^s3[an]://", "s3://");
    }

    public Location open(String location) {
        return folder.file(path(location));
    }

    /// What messages call a file.
    public String name(String location) {
        return folder.describe(path(location));
    }
}
