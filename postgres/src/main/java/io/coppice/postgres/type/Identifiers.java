package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.syntax.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Names as PostgreSQL writes and reads them in text.
public final class Identifiers {
    private static final Pattern BARE = Pattern.compile("[a-z_][a-z0-9_]*");
    private static final Pattern PART =
            Pattern.compile(
                    "\\G\\s*+(?:\"((?:[^\"]++|\"\")++)\"|([^\".\\s]++))\\s*+(?:\\.(?!$)|$)");

    /// The keywords that cannot stand for every kind of name.
    public static final Set<String> KEYWORDS =
            Set.of(
                    """
                    all analyse analyze and any array as asc asymmetric authorization between bigint
                    binary bit boolean both case cast char character check coalesce collate collation
                    column concurrently constraint create cross current_catalog current_date
                    current_role current_schema current_time current_timestamp current_user dec decimal
                    default deferrable desc distinct do else end except exists extract false fetch
                    float for foreign freeze from full grant greatest group grouping having ilike in
                    initially inner inout int integer intersect interval into is isnull join json
                    json_array json_arrayagg json_exists json_object json_objectagg json_query
                    json_scalar json_serialize json_table json_value lateral leading least left like
                    limit localtime localtimestamp merge_action national natural nchar none normalize
                    not notnull null nullif numeric offset on only or order out outer overlaps overlay
                    placing position precision primary real references returning right row select
                    session_user setof similar smallint some substring symmetric system_user table
                    tablesample then time timestamp to trailing treat trim true union unique user using
                    values varchar variadic verbose when where window with xmlattributes xmlconcat
                    xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
                    xmltable
                    """
                            .split("\\s+", -1));

    private Identifiers() {}

    public static String quoted(String name) {
        return BARE.matcher(name).matches() && !KEYWORDS.contains(name)
                ? name
                : '"' + name.replace("\"", "\"\"") + '"';
    }

    /// The parts of a name such as `Billing."Invoices"`, with those that have no quotes in lower
    /// case.
    public static List<String> parts(String name) {
        List<String> parts = new ArrayList<>();
        int end = 0;
        for (Matcher part = PART.matcher(name); part.find(); end = part.end()) {
            parts.add(
                    part.group(1) != null
                            ? part.group(1).replace("\"\"", "\"")
                            : Lexemes.folded(part.group(2)));
        }
        if (end < name.length()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, Quoting.string(name) + " is not a name");
        }
        return parts;
    }
}
