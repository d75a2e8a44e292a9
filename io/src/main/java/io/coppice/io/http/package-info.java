/// Reads files from web servers.
@NullMarked
package io.coppice.io.http;

import org.jspecify.annotations.NullMarked;
