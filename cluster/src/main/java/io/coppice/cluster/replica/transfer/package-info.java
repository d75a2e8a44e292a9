/// How replicas ask each other for files.
@NullMarked
package io.coppice.cluster.replica.transfer;

import org.jspecify.annotations.NullMarked;
