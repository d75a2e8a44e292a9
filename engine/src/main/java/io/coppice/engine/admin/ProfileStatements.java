package io.coppice.engine.admin;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Map;

/// CREATE, ALTER and DROP SETTINGS PROFILE.
final class ProfileStatements {
    private ProfileStatements() {}

    /// A profile that it names is copied in as it is now.
    static void set(Statement.SetProfile set, StatementContext context) {
        Profiles profiles = new Profiles(context.catalog().snapshot());
        if (set.alters()) {
            Map<String, String> _ = profiles.values(set.name());
        } else if (profiles.exists(set.name()) && !set.orReplace()) {
            if (set.ifNotExists()) {
                return;
            }
            throw new CoppiceException(
                    ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS,
                    "The settings profile " + set.name() + " already exists");
        }
        Map<String, String> values = profiles.expanded(Settings.values(set.settings()));
        if (!Settings.DEFAULT.with(values).value(KnownSettings.SNAPSHOT_LEASE).isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "A lease ends, and so cannot be in a profile");
        }
        context.transaction().stage(Profiles.change(Catalog.checkedName(set.name()), values));
        context.commit();
    }

    static void drop(Statement.DropProfile drop, StatementContext context) {
        if (!drop.ifExists()) {
            Map<String, String> _ = new Profiles(context.catalog().snapshot()).values(drop.name());
        }
        for (User user : context.services().users().all()) {
            if (drop.name().equals(user.limits().defaults().get(Profiles.SETTING))) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The user "
                                + user.name()
                                + " has the profile "
                                + drop.name()
                                + ". Give that user another first, such as 'default'");
            }
        }
        context.transaction().stage(Profiles.change(drop.name(), Map.of()));
        context.commit();
    }

    /// Refuses a user's settings that name a profile which does not exist.
    static void check(List<Setting> settings, StatementContext context) {
        Map<String, String> _ =
                new Profiles(context.catalog().snapshot()).expanded(Settings.values(settings));
    }
}
