package io.coppice.sql.parse;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.UserOptions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/// Builds the statements about users and their rights. No error quotes what may be a password.
final class UserBuilder {
    private static final Set<String> PASSWORD_METHODS =
            Set.of(
                    "sha256_password",
                    "scram_sha256_password",
                    "plaintext_password",
                    "bcrypt_password",
                    "double_sha1_password");

    private UserBuilder() {}

    static Statement create(SqlParser.CreateUserContext create) {
        if (create.ROLE() != null
                && create.userOption().stream()
                        .noneMatch(option -> option.getText().equalsIgnoreCase("LOGIN"))) {
            throw unsupported(
                    create, "There are users, and no roles that group them. Write CREATE USER.");
        }
        return new Statement.CreateUser(
                name(create.userName()),
                create.ifNotExists() != null,
                options(create.userOption()));
    }

    static Statement alter(SqlParser.AlterUserContext alter) {
        return new Statement.AlterUser(
                name(alter.userName()), alter.ifExists() != null, options(alter.userOption()));
    }

    static Statement drop(SqlParser.DropUserContext drop) {
        return new Statement.DropUser(names(drop.userNames()), drop.ifExists() != null);
    }

    static Statement grant(SqlParser.GrantContext grant) {
        Set<Right> rights = rights(grant.privileges(), grant.grantScope(), true);
        if (grant.OPTION() != null && !rights.contains(Right.ADMIN)) {
            throw unsupported(
                    grant, "Only ADMIN lets a user grant rights. Leave WITH GRANT OPTION out.");
        }
        return new Statement.Grant(rights, database(grant.grantScope()), names(grant.userNames()));
    }

    static Statement revoke(SqlParser.RevokeContext revoke) {
        return new Statement.Revoke(
                rights(revoke.privileges(), revoke.grantScope(), false),
                database(revoke.grantScope()),
                names(revoke.userNames()));
    }

    static Statement show(SqlParser.ShowGrantsContext show) {
        return new Statement.ShowGrants(show.userName() == null ? null : name(show.userName()));
    }

    private static String name(SqlParser.UserNameContext name) {
        return name.STRING() != null
                ? Lexemes.text(name.STRING())
                : Lexemes.name(name.identifier());
    }

    private static List<String> names(SqlParser.UserNamesContext names) {
        return names.userName().stream().map(UserBuilder::name).toList();
    }

    private static UserOptions options(List<SqlParser.UserOptionContext> options) {
        String password = null;
        Boolean superuser = null;
        List<Setting> limits = new ArrayList<>();
        for (SqlParser.UserOptionContext option : options) {
            if (option.settings() != null) {
                limits.addAll(QueryBuilder.settings(option.settings().setting()));
            } else if (option.attribute != null) {
                switch (option.attribute.getText().toUpperCase(Locale.ROOT)) {
                    case "SUPERUSER" -> superuser = true;
                    case "NOSUPERUSER" -> superuser = false;
                    case "LOGIN", "ENCRYPTED" -> {}
                    default ->
                            throw unsupported(
                                    option,
                                    "A user takes IDENTIFIED BY, PASSWORD, SETTINGS, LOGIN, SUPERUSER and NOSUPERUSER, and nothing else.");
                }
            } else if (password != null) {
                throw unsupported(option, "A user has one password.");
            } else {
                password = password(option);
            }
        }
        return new UserOptions(password, limits, superuser);
    }

    private static String password(SqlParser.UserOptionContext option) {
        String method =
                option.method == null ? null : Lexemes.name(option.method).toLowerCase(Locale.ROOT);
        if (option.STRING() == null
                && (option.NOT() != null
                        || option.NULL() != null
                        || "no_password".equals(method))) {
            return "";
        }
        if (option.STRING() == null || (method != null && !PASSWORD_METHODS.contains(method))) {
            throw unsupported(
                    option,
                    "Write IDENTIFIED BY and the password in single quotes, or NOT IDENTIFIED.");
        }
        String password = Lexemes.text(option.STRING());
        if (password.isEmpty()) {
            throw Lexemes.position(option)
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The password is empty. For a user without one, write NOT IDENTIFIED.");
        }
        return password;
    }

    private static Set<Right> rights(
            SqlParser.PrivilegesContext privileges,
            SqlParser.GrantScopeContext scope,
            boolean granting) {
        boolean everywhere = database(scope) == null;
        Set<Right> rights = EnumSet.noneOf(Right.class);
        for (SqlParser.PrivilegeContext privilege : privileges.privilege()) {
            String word = Lexemes.name(privilege).toUpperCase(Locale.ROOT);
            switch (word) {
                case "READ", "SELECT" -> rights.add(Right.READ);
                case "WRITE", "INSERT", "UPDATE", "DELETE", "TRUNCATE" -> rights.add(Right.WRITE);
                case "ADMIN" -> rights.add(Right.ADMIN);
                case "ALL" ->
                        rights.addAll(
                                granting
                                        ? EnumSet.of(Right.ADMIN)
                                        : everywhere
                                                ? EnumSet.allOf(Right.class)
                                                : EnumSet.range(Right.READ, Right.ADMIN));
                case "FILE", "REMOTE", "POSTGRES" -> {
                    if (!everywhere) {
                        throw unsupported(
                                privilege, word + " belongs to no database. Write ON *.*.");
                    }
                    rights.add(Right.valueOf(word));
                }
                case "CONNECT", "USAGE" -> {
                    if (!granting) {
                        throw unsupported(
                                privilege, word + " comes with any right. Write REVOKE ALL.");
                    }
                }
                default ->
                        throw unsupported(
                                privilege,
                                "There is no right "
                                        + word
                                        + ". There are READ, WRITE, FILE, REMOTE, POSTGRES, and ADMIN, which also creates, alters and drops.");
            }
        }
        return rights;
    }

    private static @Nullable String database(SqlParser.GrantScopeContext scope) {
        if (scope.tableName() != null) {
            throw unsupported(
                    scope,
                    "Rights are held on whole databases. Write ON name.*, or ON *.* for all.");
        }
        return scope.database == null ? null : Lexemes.name(scope.database);
    }

    private static CoppiceException unsupported(ParserRuleContext place, String message) {
        return Lexemes.position(place).error(ErrorCode.NOT_IMPLEMENTED, message);
    }
}
