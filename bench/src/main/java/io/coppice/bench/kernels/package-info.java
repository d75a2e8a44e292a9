/// JMH benchmarks of the inner loops.
@NullMarked
package io.coppice.bench.kernels;

import org.jspecify.annotations.NullMarked;
