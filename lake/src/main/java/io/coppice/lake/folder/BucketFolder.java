package io.coppice.lake.folder;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.Location;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.S3Address;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One bucket. Its keys are never sent to another, whatever a table's metadata names.
public record BucketFolder(Bucket bucket, S3Address address) implements TableFolder {
    @Override
    public Location file(String path) {
        // A server, or a proxy in front of it, may take these as steps out of the bucket.
        if (Arrays.asList(path.split("/", -1)).contains("..")) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The key " + path + " has '..' in it, and may lead out of the bucket");
        }
        return bucket.object(path);
    }

    @Override
    public List<String> list(String folder) throws IOException {
        String prefix = folder + "/";
        return bucket.list(prefix).keySet().stream()
                .map(key -> key.substring(prefix.length()))
                .filter(name -> !name.contains("/"))
                .toList();
    }

    @Override
    public @Nullable String pathOf(String location) {
        String prefix = "s3://" + address.bucket() + "/";
        return location.startsWith(prefix) ? location.substring(prefix.length()) : null;
    }

    @Override
    public String describe(String path) {
        return address.at(path).toString();
    }
}
