/// Builds and drops what lies beside the parts: what tables declare, and what queries would gain
/// by.
@NullMarked
package io.coppice.engine.tune;

import org.jspecify.annotations.NullMarked;
