/// From a query's or a client's rows to a table's.
@NullMarked
package io.coppice.engine.insert;

import org.jspecify.annotations.NullMarked;
