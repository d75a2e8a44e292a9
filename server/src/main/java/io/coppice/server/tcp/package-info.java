/// ClickHouse's native protocol. `docs/native-protocol.md` says what clients can count on.
@NullMarked
package io.coppice.server.tcp;

import org.jspecify.annotations.NullMarked;
