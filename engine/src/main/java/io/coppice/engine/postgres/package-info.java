/// Coppice as PostgreSQL's clients see it: types, `pg_catalog`, `information_schema` and their
/// functions.
@NullMarked
package io.coppice.engine.postgres;

import org.jspecify.annotations.NullMarked;
