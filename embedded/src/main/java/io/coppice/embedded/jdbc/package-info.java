/// The JDBC driver, for URLs of the form `jdbc:coppice:DIRECTORY`.
@NullMarked
package io.coppice.embedded.jdbc;

import org.jspecify.annotations.NullMarked;
