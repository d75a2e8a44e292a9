/// Splits a client's text into statements, and parses those about its connection.
@NullMarked
package io.coppice.postgres.script;

import org.jspecify.annotations.NullMarked;
