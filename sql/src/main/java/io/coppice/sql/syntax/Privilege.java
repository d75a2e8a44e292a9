package io.coppice.sql.syntax;

import java.util.List;

/// A right as GRANT names it, such as `SELECT(name, city)`. No columns means all of them.
public record Privilege(Right right, List<String> columns) {}
