/// Jazzer's targets: the readers of SQL, files, parts and the network.
@NullMarked
package io.coppice.bench.fuzz;

import org.jspecify.annotations.NullMarked;
