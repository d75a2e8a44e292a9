package io.coppice.sql.parse;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.UserOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;

/// Builds the statements about users and roles. No error quotes what may be a password.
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
        boolean isRole =
                create.ROLE() != null
                        && create.userOption().stream()
                                .noneMatch(option -> isAttribute(option, "LOGIN"));
        UserOptions options =
                options(
                        create.userOption().stream()
                                .filter(option -> !isRole || !isAttribute(option, "NOLOGIN"))
                                .toList());
        return new Statement.CreateUser(
                names(create.userNames()), isRole, create.ifNotExists() != null, options);
    }

    private static boolean isAttribute(SqlParser.UserOptionContext option, String word) {
        return option.attribute != null && option.attribute.getText().equalsIgnoreCase(word);
    }

    static Statement alter(SqlParser.AlterUserContext alter) {
        return new Statement.AlterUser(
                name(alter.userName()), alter.ifExists() != null, options(alter.userOption()));
    }

    static Statement drop(SqlParser.DropUserContext drop) {
        return new Statement.DropUser(names(drop.userNames()), drop.ifExists() != null);
    }

    static Statement renameRole(SqlParser.RenameRoleContext rename) {
        return new Statement.RenameRole(
                name(rename.userName(0)), rename.ifExists() != null, name(rename.userName(1)));
    }

    static Statement grantRoles(SqlParser.GrantRolesContext grant) {
        return new Statement.GrantRoles(
                names(grant.userNames(0)), names(grant.userNames(1)), grant.GRANT() != null);
    }

    static Statement setRole(SqlParser.SetRoleContext set, boolean standard) {
        if (standard) {
            throw unsupported(
                    set,
                    "A session cannot become another user. It has the rights of its user's default roles.");
        }
        return new Statement.SetRole(
                set.nameChoice().getText().equalsIgnoreCase("DEFAULT")
                        ? null
                        : choice(set.nameChoice()));
    }

    static Statement setDefaultRoles(SqlParser.SetDefaultRolesContext set) {
        return new Statement.SetDefaultRoles(choice(set.nameChoice()), names(set.userNames()));
    }

    static NameChoice choice(SqlParser.NameChoiceContext choice) {
        if (choice.getText().equalsIgnoreCase("NONE")) {
            return NameChoice.NONE;
        }
        return choice.userNames() == null
                ? NameChoice.ALL
                : new NameChoice(choice.ALL() != null, names(choice.userNames()));
    }

    static Statement show(SqlParser.ShowGrantsContext show) {
        return new Statement.ShowGrants(show.userName() == null ? null : name(show.userName()));
    }

    static String name(SqlParser.UserNameContext name) {
        if (name.getText().equalsIgnoreCase("CURRENT_USER")) {
            return NameChoice.CURRENT_USER;
        }
        return name.STRING() != null
                ? Lexemes.text(name.STRING())
                : Lexemes.name(name.identifier());
    }

    static List<String> names(SqlParser.UserNamesContext names) {
        return names.userName().stream().map(UserBuilder::name).toList();
    }

    private static UserOptions options(List<SqlParser.UserOptionContext> options) {
        String password = null;
        Boolean superuser = null;
        NameChoice defaultRoles = null;
        List<Setting> limits = new ArrayList<>();
        for (SqlParser.UserOptionContext option : options) {
            if (option.settings() != null) {
                limits.addAll(QueryBuilder.settings(option.settings().setting()));
            } else if (option.nameChoice() != null) {
                defaultRoles = choice(option.nameChoice());
            } else if (option.attribute != null) {
                switch (option.attribute.getText().toUpperCase(Locale.ROOT)) {
                    case "SUPERUSER" -> superuser = true;
                    case "NOSUPERUSER" -> superuser = false;
                    case "LOGIN", "ENCRYPTED" -> {}
                    default ->
                            throw unsupported(
                                    option,
                                    "A user takes IDENTIFIED BY, PASSWORD, DEFAULT ROLE, SETTINGS, LOGIN, SUPERUSER and NOSUPERUSER, and nothing else.");
                }
            } else if (password != null) {
                throw unsupported(option, "A user has one password.");
            } else {
                password = password(option);
            }
        }
        return new UserOptions(password, limits, superuser, defaultRoles);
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

    static CoppiceException unsupported(ParserRuleContext place, String message) {
        return Lexemes.position(place).error(ErrorCode.NOT_IMPLEMENTED, message);
    }
}
