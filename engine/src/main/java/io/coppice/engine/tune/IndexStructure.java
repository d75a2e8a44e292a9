package io.coppice.engine.tune;

import io.coppice.core.expression.Expression;
import io.coppice.engine.catalog.TextIndexes;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.upkeep.IndexBuild;
import java.util.List;
import java.util.Locale;

/// An index beside the parts, as the tuner sees it.
public record IndexStructure(PartIndex index) implements Structure {
    public static final StructureKind KIND =
            new StructureKind() {
                @Override
                public String name() {
                    return "index";
                }

                @Override
                public Structure read(ByteSource source) {
                    return new IndexStructure(PartIndex.read(source));
                }

                @Override
                public boolean owns(SideFile file) {
                    return PartIndex.isIndex(file);
                }

                @Override
                public List<Structure> declared(TableDefinition table) {
                    return of(TextIndexes.besideParts(table, _ -> true));
                }
            };

    public static List<Structure> of(List<PartIndex> indexes) {
        return indexes.stream().<Structure>map(IndexStructure::new).toList();
    }

    @Override
    public StructureKind kind() {
        return KIND;
    }

    @Override
    public String fileName() {
        return index.fileName();
    }

    @Override
    public String label() {
        return "index of " + index.kind().name().toLowerCase(Locale.ROOT);
    }

    @Override
    public List<Expression> expressions() {
        return List.of(index.expression());
    }

    @Override
    public boolean fits(TableSchema table) {
        return index.fits(table);
    }

    @Override
    public void write(ByteSink sink) {
        index.write(sink);
    }

    @Override
    public Build start(Store store, TableVersion table, DiskPart part) {
        IndexBuild build = new IndexBuild(store.disk(), table, part, index);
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
