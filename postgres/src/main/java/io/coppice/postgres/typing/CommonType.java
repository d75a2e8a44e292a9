package io.coppice.postgres.typing;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The one type for several values, as in the branches of CASE and UNION.
final class CommonType {
    private CommonType() {}

    /// Null if they have none.
    static @Nullable PostgresType of(List<PostgresType> types) {
        PostgresType chosen = types.getFirst();
        for (PostgresType other : types) {
            if (!chosen.base().isPreferred()
                    && Coercions.exists(chosen, other, CastContext.IMPLICIT)
                    && !Coercions.exists(other, chosen, CastContext.IMPLICIT)) {
                chosen = other;
            }
        }
        // As its operators do, "char" meets the other strings as text.
        if (!chosen.array()
                && types.contains(Base.CHAR.single())
                && types.stream().anyMatch(type -> type.base().isText())) {
            return of(
                    types.stream()
                            .map(type -> type.base() == Base.CHAR ? PostgresType.TEXT : type)
                            .toList());
        }
        PostgresType result = chosen;
        return types.stream()
                        .allMatch(type ->
                                type.base().category() == result.base().category()
                                        && Coercions.exists(type, result, CastContext.IMPLICIT))
                ? result
                : null;
    }

    /// The type of the engine that holds the values of several, each as it is shown. It is nullable
    /// if any is.
    static DataType held(List<DataType> all, String construct) {
        boolean nullable = all.stream().anyMatch(DataType::nullable);
        List<DataType> types =
                all.stream()
                        .filter(type -> type.kind() != Kind.NOTHING)
                        .map(DataType::bare)
                        .distinct()
                        .toList();
        return (types.isEmpty()
                        ? DataType.NOTHING
                        : types.size() == 1 ? types.getFirst() : mixed(types, construct))
                .withNullable(nullable);
    }

    private static DataType mixed(List<DataType> types, String construct) {
        DataType first = types.getFirst();
        if (!first.elements().isEmpty()
                && types.stream()
                        .allMatch(type ->
                                type.kind() == first.kind()
                                        && type.elements().size() == first.elements().size())) {
            return first.withElements(
                    IntStream.range(0, first.elements().size())
                            .mapToObj(i ->
                                    held(
                                            types.stream()
                                                    .map(type -> type.elements().get(i))
                                                    .toList(),
                                            construct))
                            .toList());
        }
        PostgresType common = of(types.stream().map(PostgresType::of).toList());
        if (common == null
                || common.array()
                || common.base() == Base.RECORD
                || common.base() == Base.ENUM) {
            throw mismatch(types, construct);
        }
        if (common.base() == Base.NUMERIC) {
            return Numerics.common(types);
        }
        return common.base().isText()
                ? TextType.of(common.usual())
                        .collated(Collations.derived(types).collation(), false)
                        .type()
                : common.usual();
    }

    static CoppiceException mismatch(List<DataType> types, String construct) {
        return new CoppiceException(
                ErrorCode.NO_COMMON_TYPE,
                "The types of "
                        + construct
                        + " cannot be matched: "
                        + types.stream()
                                .map(type -> PostgresType.of(type).sqlName())
                                .collect(Collectors.joining(" and "))
                        + (types.stream().allMatch(type -> type.kind() == Kind.ARRAY)
                                ? ", with the same number of dimensions"
                                : "")
                        + ". Cast one of them");
    }
}
