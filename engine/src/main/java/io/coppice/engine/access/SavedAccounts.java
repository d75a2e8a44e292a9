package io.coppice.engine.access;

import io.coppice.sql.syntax.NameChoice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Users and roles in a backup, and what a restore may add of them.
public record SavedAccounts(Accounts accounts) {
    private static final int MOST_NAMED = 20;

    /// A database, and the name that it gets.
    public record Move(String from, String to) {}

    public static SavedAccounts parse(String text) {
        return new SavedAccounts(UserFile.parse(text.lines().toList()));
    }

    /// As lines of the [UserFile].
    ///
    /// @param withSecrets if not, whoever has a password gets one that nobody knows
    public String text(boolean withSecrets) {
        Accounts copy = accounts.copy();
        if (!withSecrets
                && copy.users().values().stream().anyMatch(user -> user.verifier() != null)) {
            Verifier unknown = Verifier.of(UUID.randomUUID().toString());
            copy.users()
                    .replaceAll((_, user) ->
                            user.verifier() == null ? user : user.withVerifier(unknown));
        }
        return String.join("\n", UserFile.lines(copy));
    }

    /// Those who hold a right on some databases or are named by their policies, directly or through
    /// a role, with those rights and roles only. A right on `*.*` becomes one on each database.
    public SavedAccounts concerning(List<Move> moves) {
        Accounts kept = Accounts.empty();
        Set<String> concerned = new HashSet<>();
        for (RowPolicy policy : accounts.policies().values()) {
            if (moves.stream().anyMatch(move -> policy.isOn(move.from, null))) {
                kept.policies().put(policy.fullName(), policy);
                concerned.addAll(policy.to().names());
            }
        }
        accounts.users().values().stream()
                .filter(user -> !grantsOn(moves, user).isEmpty())
                .forEach(user -> concerned.add(user.name()));
        Set<String> names =
                accounts.users().values().stream()
                        .filter(user ->
                                !Collections.disjoint(
                                        accounts.namesOf(user, NameChoice.ALL), concerned))
                        .map(User::name)
                        .collect(Collectors.toSet());
        for (String name : names) {
            User user = accounts.get(name);
            Holdings holdings = user.holdings().withGrants(grantsOn(moves, user));
            for (String role : user.holdings().roles()) {
                holdings = names.contains(role) ? holdings : holdings.renamed(role, null);
            }
            kept.put(user.withHoldings(holdings));
        }
        return new SavedAccounts(kept);
    }

    private static Set<Grant> grantsOn(List<Move> moves, User user) {
        return user.holdings().grants().stream()
                .filter(grant -> grant.right().isOnDatabases())
                .flatMap(grant ->
                        moves.stream()
                                .filter(move ->
                                        grant.database() == null
                                                || grant.database().equals(move.from))
                                .map(move ->
                                        new Grant(
                                                grant.right(),
                                                move.to,
                                                grant.table(),
                                                grant.column())))
                .collect(Collectors.toSet());
    }

    /// Adds the users and roles that are missing, and says what it has done and left undone.
    ///
    /// One that exists is never changed. Nor is one added who would gain by a role of the same name
    /// that has more rights here than in the backup.
    public List<String> addUsersTo(Accounts now) {
        Set<String> wider = new HashSet<>();
        List<String> lacking = new ArrayList<>();
        for (User user : accounts.users().values()) {
            User same = now.users().get(user.name());
            if (same == null) {
                continue;
            }
            if (same.isRole() != user.isRole()) {
                throw Users.refusal(
                        "Only one of the backup and the server has "
                                + user.name()
                                + " as a role. Drop the server's first");
            }
            Rights here = now.rightsOf(same, NameChoice.ALL, List.of());
            Rights then = accounts.rightsOf(user, NameChoice.ALL, List.of());
            if (!here.grants().stream().allMatch(then::allows)) {
                wider.add(user.name());
            }
            if (!then.grants().stream().allMatch(here::allows)) {
                lacking.add(user.name());
            }
        }
        List<String> added = new ArrayList<>();
        List<String> leftOut = new ArrayList<>();
        for (User user : accounts.users().values()) {
            if (now.users().containsKey(user.name())) {
                continue;
            }
            if (Collections.disjoint(accounts.namesOf(user, NameChoice.ALL), wider)) {
                now.put(user);
                added.add(user.name());
            } else {
                leftOut.add(user.name());
            }
        }
        return Stream.of(
                        Map.entry("These users and roles were restored: ", added),
                        Map.entry(
                                "These exist and were left as they are, so they lack rights that the backup has for them: ",
                                lacking),
                        Map.entry(
                                "These were not restored, since a role of theirs has more rights here than in the backup: ",
                                leftOut))
                .filter(notice -> !notice.getValue().isEmpty())
                .map(notice -> notice.getKey() + listed(notice.getValue()))
                .toList();
    }

    private static String listed(List<String> names) {
        return names.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                + (names.size() > MOST_NAMED
                        ? " and " + (names.size() - MOST_NAMED) + " more"
                        : "");
    }

    /// Adds the row policies. It is refused if one of them exists with another definition.
    public void addPoliciesTo(Accounts now) {
        for (RowPolicy policy : accounts.policies().values()) {
            RowPolicy same = now.policies().putIfAbsent(policy.fullName(), policy);
            if (same != null && !same.equals(policy)) {
                throw Users.refusal(
                        "The backup has another row policy "
                                + policy.fullName()
                                + " than the server. Drop the server's first");
            }
        }
    }
}
