package io.coppice.postgres.function.text;

import io.coppice.postgres.function.array.ArrayRoutines;
import io.coppice.postgres.function.array.ArraySearches;
import io.coppice.postgres.function.json.JsonAccess;
import io.coppice.postgres.function.json.JsonBuilders;
import io.coppice.postgres.function.json.JsonChanges;
import io.coppice.postgres.function.json.JsonRecords;
import io.coppice.postgres.function.json.JsonSearches;
import io.coppice.postgres.function.json.PathRoutines;
import io.coppice.postgres.function.json.StandardJson;
import io.coppice.postgres.function.json.StandardQueries;
import io.coppice.postgres.function.pattern.CaseBlind;
import io.coppice.postgres.function.pattern.LikeRoutines;
import io.coppice.postgres.function.pattern.RegexRoutines;
import io.coppice.postgres.routine.Routine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;

/// All routines of strings, arrays and JSON.
public final class TextRoutines {
    private TextRoutines() {}

    /// Under the titles that the reference gives them.
    public static SequencedMap<String, List<Routine>> families() {
        SequencedMap<String, List<Routine>> families = new LinkedHashMap<>();
        families.put("String types", TextCasts.all());
        families.put("Joining and quoting strings", Joining.all());
        families.put("Parts of strings", Substrings.all());
        families.put("Letters", Letters.all());
        families.put("Binary strings", BinaryStrings.all());
        families.put("LIKE", LikeRoutines.all());
        families.put("Regular expressions", RegexRoutines.all());
        families.put("Searching citext", CaseBlind.all());
        families.put("Arrays", ArrayRoutines.all());
        families.put("Searching arrays", ArraySearches.all());
        families.put("Reading JSON", JsonAccess.all());
        families.put("Searching JSON", JsonSearches.all());
        families.put("Changing JSON", JsonChanges.all());
        families.put("Building JSON", JsonBuilders.all());
        families.put("Records from JSON", JsonRecords.all());
        families.put("JSON paths", PathRoutines.all());
        families.put(
                "SQL/JSON",
                Stream.concat(StandardJson.all().stream(), StandardQueries.all().stream())
                        .toList());
        families.put("Enums, UUIDs and any value", ValueRoutines.all());
        return families;
    }
}
