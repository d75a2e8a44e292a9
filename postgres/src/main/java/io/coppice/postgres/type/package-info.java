/// PostgreSQL's types, and which of them each of Coppice's is.
@NullMarked
package io.coppice.postgres.type;

import org.jspecify.annotations.NullMarked;
