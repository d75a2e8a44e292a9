/// Opens a data directory and runs statements on it. The server and the command line start here. No
/// public Java API is promised yet: any release may change these classes.
@NullMarked
package io.coppice.engine.session;

import org.jspecify.annotations.NullMarked;
