package io.coppice.core.type;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A type's parameters as they are stored and sent. All families share these fields, and leave
/// those that they do not need empty. [BaseType#descriptor] fills them, and [Kind#restore] reads
/// them. What a field means to a family may never change.
///
/// @param aggregate the function of a state
public record TypeDescriptor(
        boolean flag,
        boolean truth,
        int size,
        int scale,
        @Nullable ZoneId zone,
        String unit,
        List<DataType> elements,
        List<DataType.Label> labels,
        @Nullable AggregateSignature aggregate) {
    static final TypeDescriptor EMPTY =
            new TypeDescriptor(false, false, 0, 0, null, "", List.of(), List.of(), null);

    TypeDescriptor withFlags(boolean newFlag, boolean newTruth) {
        return new TypeDescriptor(
                newFlag, newTruth, size, scale, zone, unit, elements, labels, aggregate);
    }

    TypeDescriptor withSize(int newSize, int newScale) {
        return new TypeDescriptor(
                flag, truth, newSize, newScale, zone, unit, elements, labels, aggregate);
    }

    TypeDescriptor withTime(@Nullable ZoneId newZone, String newUnit) {
        return new TypeDescriptor(
                flag, truth, size, scale, newZone, newUnit, elements, labels, aggregate);
    }

    TypeDescriptor withMembers(List<DataType> newElements, List<DataType.Label> newLabels) {
        return new TypeDescriptor(
                flag, truth, size, scale, zone, unit, newElements, newLabels, aggregate);
    }
}
