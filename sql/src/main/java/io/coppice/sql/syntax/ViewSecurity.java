package io.coppice.sql.syntax;

import org.jspecify.annotations.Nullable;

/// Whose rights a view's query has: `DEFINER = name SQL SECURITY DEFINER`.
///
/// @param definer null for those of whoever reads the view
public record ViewSecurity(@Nullable String definer) {
    public static final ViewSecurity INVOKER = new ViewSecurity(null);
    public static final ViewSecurity CREATOR = new ViewSecurity(NameChoice.CURRENT_USER);
}
