/// PostgreSQL's dialect: how its text is cut into tokens, and what it means.
@NullMarked
package io.coppice.postgres.dialect;

import org.jspecify.annotations.NullMarked;
