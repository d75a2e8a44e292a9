package io.coppice.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final String SPI = "spi access catalog schedule settings system";
    private static final JavaClasses PRODUCT =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    // The cluster's fixtures may come as a jar.
                    .withImportOption(location -> !location.contains("-tests.jar"))
                    .importPackages("io.coppice");

    @Test
    void packagesAreFreeOfCycles() {
        slices().matching("io.coppice.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    /// Besides the packages that the `spi`'s own signatures name, each has the few that its job
    /// needs.
    @ParameterizedTest
    @CsvSource({
        // It reads its own stored tables.
        "capture, source",
        // It is a source of rows, and reaches buckets as `s3()` does.
        "lake, pipeline file",
        // It logs clients in, and runs their sessions.
        "postgres, network session querylog",
        // It runs pieces of plans and statements for other servers, and is a source of their rows.
        "cluster, session querylog operator pipeline aggregate source"
    })
    void extensionSeesLittleOfTheEngine(String extension, String needed) {
        String[] allowed =
                Stream.of((SPI + " " + needed).split(" "))
                        .map(name -> "io.coppice.engine." + name)
                        .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("io.coppice." + extension + "..")
                .should()
                .dependOnClassesThat(
                        resideInAPackage("io.coppice.engine..")
                                .and(resideOutsideOfPackages(allowed)))
                .check(PRODUCT);
    }
}
