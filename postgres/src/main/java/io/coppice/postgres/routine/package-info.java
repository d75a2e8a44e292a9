/// How PostgreSQL's functions, operators, casts and aggregates are declared.
@NullMarked
package io.coppice.postgres.routine;

import org.jspecify.annotations.NullMarked;
