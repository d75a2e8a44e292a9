/// Reads Iceberg's metadata: schemas, snapshots, partitions and manifests.
@NullMarked
package io.coppice.lake.metadata;

import org.jspecify.annotations.NullMarked;
