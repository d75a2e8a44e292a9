package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// What CREATE USER or ALTER USER says about a user. What is absent stays as it is.
///
/// @param password empty for none
/// @param superuser whether the user holds ADMIN on all databases
public record UserOptions(
        @Nullable String password,
        List<Setting> limits,
        @Nullable Boolean superuser,
        @Nullable NameChoice defaultRoles) {
    public boolean isOnlyNewPassword() {
        return password != null
                && !password.isEmpty()
                && limits.isEmpty()
                && superuser == null
                && defaultRoles == null;
    }

    @Override
    public String toString() {
        return "(hidden)";
    }
}
