/// ClickHouse's HTTP interface. One event loop moves bytes, and each statement runs on a thread of
/// its own.
@NullMarked
package io.coppice.server.http;

import org.jspecify.annotations.NullMarked;
