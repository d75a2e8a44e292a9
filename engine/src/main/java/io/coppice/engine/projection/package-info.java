/// Answering queries from projections, and finding those that a query would gain by.
@NullMarked
package io.coppice.engine.projection;

import org.jspecify.annotations.NullMarked;
