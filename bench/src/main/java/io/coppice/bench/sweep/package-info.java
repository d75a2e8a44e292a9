/// Times every function and aggregate beside ClickHouse, with calls that are made from their
/// declarations.
@NullMarked
package io.coppice.bench.sweep;

import org.jspecify.annotations.NullMarked;
