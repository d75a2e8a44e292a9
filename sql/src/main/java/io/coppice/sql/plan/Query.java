package io.coppice.sql.plan;

import io.coppice.core.expression.Column;
import io.coppice.core.type.Field;
import java.util.List;
import java.util.stream.IntStream;

/// A plan whose output is a result, with the name of each column. Names may repeat.
public record Query(Plan plan, List<String> names) {
    public List<Field> fields() {
        List<Column> output = plan.output();
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Field(names.get(i), output.get(i).type()))
                .toList();
    }
}
