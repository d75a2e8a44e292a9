/// The syntax of the SQL/JSON path language.
@NullMarked
package io.coppice.postgres.jsonpath;

import org.jspecify.annotations.NullMarked;
