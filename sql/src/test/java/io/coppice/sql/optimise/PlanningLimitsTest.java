package io.coppice.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.FakeEnvironment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// Planning gives up as soon as its statement does.
class PlanningLimitsTest {
    @Test
    void theSearchForAJoinOrderCanBeStoppedThroughout() {
        FakeEnvironment environment = new FakeEnvironment();
        String sql =
                "SELECT count() FROM u t0"
                        + IntStream.range(1, 95)
                                .mapToObj(i ->
                                        " JOIN u t%d ON t%d.id = t%d.id".formatted(i, i, i - 1))
                                .collect(Collectors.joining());
        Plan plan = new Binder(environment).bind(Parser.query(sql)).plan();
        AtomicInteger checks = new AtomicInteger();
        Set<String> checkers = new HashSet<>();
        Plan _ =
                Optimiser.optimise(
                        plan,
                        environment.functionContext(),
                        false,
                        () -> {
                            checks.incrementAndGet();
                            checkers.add(
                                    StackWalker.getInstance()
                                            .walk(frames -> frames.skip(2).findFirst())
                                            .orElseThrow()
                                            .getClassName());
                        });
        assertThat(checkers)
                .contains(
                        PushPredicates.class.getName(),
                        JoinOrder.class.getName(),
                        ReorderJoins.class.getName(),
                        PruneColumns.class.getName());
        AtomicInteger left = new AtomicInteger(checks.get() / 2);
        assertThatThrownBy(() ->
                        Optimiser.optimise(
                                plan,
                                environment.functionContext(),
                                false,
                                () -> {
                                    if (left.decrementAndGet() == 0) {
                                        throw new CoppiceException(
                                                ErrorCode.TIMEOUT_EXCEEDED, "out of time");
                                    }
                                }))
                .hasMessage("out of time");
        assertThat(left).hasValue(0);
    }
}
