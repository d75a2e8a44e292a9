/// Coppice as PostgreSQL's clients see it: types, `pg_catalog`, `information_schema` and their
/// functions.
@NullMarked
package io.coppice.postgres.catalog;

import org.jspecify.annotations.NullMarked;
