package io.coppice.core.function.declaration;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// Lets columns stand where a function needs constants, such as a pattern or a time zone. The rows
/// of a batch are grouped by those arguments, and the function is bound anew for each group.
public final class VaryingConstants {
    private VaryingConstants() {}

    /// Binds the call for arguments that vary.
    ///
    /// @param type the result, which must not depend on the constants
    /// @param first the arguments from this one on are the constants
    public static Expression bind(CallSite call, DataType type, int first) {
        List<DataType> types = IntStream.range(0, call.count()).mapToObj(call::type).toList();
        List<Column> columns =
                IntStream.range(0, first)
                        .mapToObj(i -> new Column(i, "argument", types.get(i)))
                        .toList();
        FunctionEnvironment environment = call.environment();
        String name = call.name();
        types.forEach(call::sessionZoneFor);
        return call.byRow()
                .failing()
                .vector(
                        type,
                        in -> {
                            Scratch scratch = in.scratch();
                            KeyTable table = new KeyTable(types.subList(first, types.size()));
                            int[] groups = scratch.ints(in.rows());
                            table.add(
                                    IntStream.range(first, in.count()).mapToObj(in::flat).toList(),
                                    in.rows(),
                                    groups,
                                    scratch);
                            int[] sizes = new int[table.size()];
                            int[] places = new int[in.rows()];
                            for (int row = 0; row < in.rows(); row++) {
                                places[row] = sizes[groups[row]]++;
                            }
                            int[][] members =
                                    Arrays.stream(sizes).mapToObj(int[]::new).toArray(int[][]::new);
                            for (int row = 0; row < in.rows(); row++) {
                                members[groups[row]][places[row]] = row;
                            }
                            List<Vector> results = new ArrayList<>();
                            for (int[] rows : members) {
                                List<Expression> arguments = new ArrayList<>(columns);
                                for (int i = first; i < in.count(); i++) {
                                    arguments.add(Literal.ofRow(types.get(i), in.flat(i), rows[0]));
                                }
                                results.add(
                                        new Evaluator(
                                                        List.of(environment.call(name, arguments)),
                                                        columns)
                                                .evaluate(
                                                        i ->
                                                                in.flat(i)
                                                                        .gather(
                                                                                rows,
                                                                                rows.length,
                                                                                Scratch.HEAP)
                                                                        .withValidity(
                                                                                null, Scratch.HEAP),
                                                        rows.length,
                                                        Scratch.HEAP)
                                                .column(0)
                                                .flat(Scratch.HEAP));
                            }
                            VectorBuilder out = new VectorBuilder(type, in.rows(), scratch);
                            for (int row = 0; row < in.rows(); row++) {
                                out.appendRow(results.get(groups[row]), places[row]);
                            }
                            return out.build();
                        });
    }
}
