/// The files of the web console, which is a client of the HTTP interface like any other.
@NullMarked
package io.coppice.server.console;

import org.jspecify.annotations.NullMarked;
