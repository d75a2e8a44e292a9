/// A real S3 server on loopback, and a link to it that is as slow as a network.
@NullMarked
package io.coppice.bench.bucket;

import org.jspecify.annotations.NullMarked;
