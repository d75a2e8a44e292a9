/// The queries and dashboards that users save on the server.
@NullMarked
package io.coppice.engine.saved;

import org.jspecify.annotations.NullMarked;
