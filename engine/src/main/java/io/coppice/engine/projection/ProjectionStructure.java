package io.coppice.engine.projection;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.DeclaredProjections;
import io.coppice.engine.tune.Structure;
import io.coppice.engine.tune.StructureKind;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.projection.ProjectionPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.upkeep.ProjectionBuild;
import java.util.Comparator;
import java.util.List;

/// A projection, as the tuner sees it.
public record ProjectionStructure(Projection projection) implements Structure {
    public static final StructureKind KIND =
            new StructureKind() {
                @Override
                public String name() {
                    return "projection";
                }

                @Override
                public Structure read(ByteSource source) {
                    return new ProjectionStructure(Projection.read(source));
                }

                @Override
                public boolean owns(SideFile file) {
                    return Projection.isProjection(file);
                }

                @Override
                public List<Structure> declared(TableDefinition table) {
                    return DeclaredProjections.of(table).values().stream()
                            .<Structure>map(ProjectionStructure::new)
                            .toList();
                }
            };

    @Override
    public StructureKind kind() {
        return KIND;
    }

    @Override
    public String fileName() {
        return projection.fileName();
    }

    @Override
    public String label() {
        return "projection";
    }

    @Override
    public List<Expression> expressions() {
        return Plans.concat(
                projection.keys(),
                projection.measures().stream().map(ProjectionStructure::shown).toList());
    }

    /// A measure as a call that is only ever printed.
    private static Expression shown(Projection.Measure measure) {
        return new Call(
                measure.function().head() + (measure.condition() == null ? "" : "If"),
                measure.inputs(),
                DataType.state(measure.function()),
                new Implementation(
                        Kernels.IDENTITY,
                        BoundsRule.UNKNOWN,
                        Implementation.Form.SEES_NULLS,
                        false,
                        true,
                        1,
                        null,
                        null));
    }

    @Override
    public boolean fits(TableSchema table) {
        return projection.fits(table);
    }

    /// The largest part that was tried speaks for the table. Smaller ones may well decline.
    @Override
    public boolean isFutile(List<DiskPart> parts) {
        return parts.stream()
                .filter(part -> part.sideFiles().find(fileName()) != null)
                .max(Comparator.comparingLong(part -> part.entry().rows()))
                .map(part -> part.sideFiles().find(fileName()))
                .filter(ProjectionPart::isDeclined)
                .isPresent();
    }

    @Override
    public void write(ByteSink sink) {
        projection.write(sink);
    }

    @Override
    public Build start(Store store, TableVersion table, DiskPart part) {
        ProjectionBuild build = new ProjectionBuild(store, table, part, projection);
        return new Build() {
            @Override
            public boolean step() {
                return build.step();
            }

            @Override
            public void close() {
                build.close();
            }
        };
    }
}
