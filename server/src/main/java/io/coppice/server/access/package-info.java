/// What both ports share: where they listen, TLS, and the check of passwords.
@NullMarked
package io.coppice.server.access;

import org.jspecify.annotations.NullMarked;
