package io.coppice.sql.parse;

import static io.coppice.sql.parse.UserBuilder.unsupported;

import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.GrantScope;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Privilege;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.ViewSecurity;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/// Builds what says who may read what: grants, row policies, and the security of views.
final class AccessBuilder {
    private AccessBuilder() {}

    static Statement grant(SqlParser.GrantContext grant) {
        GrantScope scope = scope(grant.grantScope());
        List<Privilege> privileges = privileges(grant.privileges(), scope, true);
        if (grant.OPTION() != null
                && privileges.stream().noneMatch(each -> each.right() == Right.ADMIN)) {
            throw unsupported(
                    grant, "Only ADMIN lets a user grant rights. Leave WITH GRANT OPTION out.");
        }
        return new Statement.Grant(privileges, scope, UserBuilder.names(grant.userNames()));
    }

    static Statement revoke(SqlParser.RevokeContext revoke) {
        GrantScope scope = scope(revoke.grantScope());
        return new Statement.Revoke(
                privileges(revoke.privileges(), scope, false),
                scope,
                UserBuilder.names(revoke.userNames()));
    }

    private static GrantScope scope(SqlParser.GrantScopeContext scope) {
        return new GrantScope(
                scope.database == null ? null : Lexemes.name(scope.database),
                scope.tableName().stream().map(Lexemes::tableName).toList());
    }

    private static List<Privilege> privileges(
            SqlParser.PrivilegesContext written, GrantScope scope, boolean granting) {
        List<Privilege> privileges = new ArrayList<>();
        for (SqlParser.PrivilegeContext privilege : written.privilege()) {
            List<String> columns = Lexemes.names(privilege.names());
            for (Right right : rights(privilege, scope, granting)) {
                if (!columns.isEmpty() && right != Right.SELECT) {
                    throw unsupported(
                            privilege, "Only SELECT takes columns, and only those of a table.");
                }
                privileges.add(new Privilege(right, columns));
            }
        }
        return privileges;
    }

    private static Set<Right> rights(
            SqlParser.PrivilegeContext privilege, GrantScope scope, boolean granting) {
        boolean onTables = !scope.tables().isEmpty();
        boolean everywhere = !onTables && scope.database() == null;
        String word = privilege.getStart().getText().toUpperCase(Locale.ROOT);
        return switch (word) {
            case "READ" -> Set.of(Right.READ);
            // On a whole database, SELECT is READ, and so includes the past.
            case "SELECT" -> Set.of(onTables ? Right.SELECT : Right.READ);
            case "HISTORY" -> Set.of(Right.HISTORY);
            case "WRITE", "INSERT", "UPDATE", "DELETE", "TRUNCATE" -> Set.of(Right.WRITE);
            case "ADMIN" -> {
                if (onTables) {
                    throw unsupported(
                            privilege, "ADMIN is held on whole databases. Write ON name.*.");
                }
                yield Set.of(Right.ADMIN);
            }
            case "ALL" -> {
                if (onTables) {
                    yield EnumSet.of(Right.READ, Right.WRITE);
                }
                yield granting
                        ? Set.of(Right.ADMIN)
                        : EnumSet.range(Right.READ, everywhere ? Right.URL : Right.ADMIN);
            }
            case "FILE", "REMOTE", "POSTGRES", "S3", "URL" -> {
                if (!everywhere) {
                    throw unsupported(privilege, word + " belongs to no database. Write ON *.*.");
                }
                yield Set.of(Right.valueOf(word));
            }
            case "CONNECT", "USAGE" -> {
                if (!granting) {
                    throw unsupported(privilege, word + " comes with any right. Write REVOKE ALL.");
                }
                yield Set.of();
            }
            default ->
                    throw unsupported(
                            privilege,
                            "There is no right "
                                    + word
                                    + ". There are SELECT, HISTORY, READ, WRITE, FILE, REMOTE, POSTGRES, S3, URL, and ADMIN, which also creates, alters and drops.");
        };
    }

    static Statement setPolicy(
            SqlParser.SetRowPolicyContext set, boolean standard, ExpressionBuilder expressions) {
        if (standard && set.ROWS() == null) {
            throw unsupported(
                    set,
                    "PostgreSQL's policies are not supported. Write ROW POLICY, which takes effect at once.");
        }
        ExpressionSyntax condition = null;
        Boolean restrictive = null;
        NameChoice to = null;
        for (SqlParser.PolicyClauseContext clause : set.policyClause()) {
            if (clause.expression() != null && condition == null) {
                condition = expressions.build(clause.expression());
            } else if (clause.nameChoice() != null && to == null) {
                to = UserBuilder.choice(clause.nameChoice());
            } else if (clause.identifier() != null
                    && restrictive == null
                    && clause.identifier().getText().matches("(?i)permissive|restrictive")) {
                restrictive = clause.identifier().getText().equalsIgnoreCase("restrictive");
            } else if (clause.SELECT() == null) {
                throw unsupported(
                        clause,
                        "A row policy takes one USING, one TO, and AS PERMISSIVE or AS RESTRICTIVE.");
            }
        }
        if (condition == null && set.ALTER() == null) {
            throw unsupported(set, "A row policy needs USING and a condition.");
        }
        return new Statement.SetRowPolicy(
                UserBuilder.name(set.userName()),
                scope(set.policyScope()),
                set.ALTER() != null,
                !set.orReplace().isEmpty(),
                set.ifExists() != null || set.ifNotExists() != null,
                condition,
                restrictive,
                to);
    }

    static Statement dropPolicy(SqlParser.DropRowPolicyContext drop) {
        return new Statement.DropRowPolicy(
                UserBuilder.names(drop.userNames()),
                scope(drop.policyScope()),
                drop.ifExists() != null);
    }

    private static GrantScope scope(SqlParser.PolicyScopeContext scope) {
        return scope.database == null
                ? new GrantScope(null, List.of(Lexemes.tableName(scope.tableName())))
                : new GrantScope(Lexemes.name(scope.database), List.of());
    }

    static ViewSecurity security(
            List<SqlParser.ViewSecurityContext> clauses, boolean materialized) {
        ViewSecurity security = materialized ? ViewSecurity.CREATOR : ViewSecurity.INVOKER;
        boolean invoker = false;
        for (SqlParser.ViewSecurityContext clause : clauses) {
            if (clause.userName() != null) {
                security = new ViewSecurity(UserBuilder.name(clause.userName()));
            } else if (clause.identifier().getText().equalsIgnoreCase("DEFINER")) {
                security = security.definer() == null ? ViewSecurity.CREATOR : security;
            } else if (clause.identifier().getText().equalsIgnoreCase("INVOKER") && !materialized) {
                invoker = true;
            } else {
                throw unsupported(
                        clause,
                        materialized
                                ? "A materialized view takes only SQL SECURITY DEFINER."
                                : "Write SQL SECURITY DEFINER, or SQL SECURITY INVOKER.");
            }
        }
        return invoker ? ViewSecurity.INVOKER : security;
    }
}
