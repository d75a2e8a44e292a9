/// Parts whose bytes lie in a bucket, while their statistics stay here.
@NullMarked
package io.coppice.storage.cold;

import org.jspecify.annotations.NullMarked;
