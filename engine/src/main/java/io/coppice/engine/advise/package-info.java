/// Tries other layouts for a table on a sample of its rows, and says which would let its queries
/// read less. Start at `Advisor`.
@NullMarked
package io.coppice.engine.advise;

import org.jspecify.annotations.NullMarked;
