package io.lakehop.acceptance;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.lakehop.cdc.CdcToKafkaJob;
import io.lakehop.iceberg.catalog.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The rules for packages. Those for modules are in each pom, where Maven's enforcer checks them.
 */
@Tag("plain")
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.lakehop");

  @Test
  void noPackagesImportEachOtherInACircle() {
    assertThat(PRODUCT.contain(CdcToKafkaJob.class) && PRODUCT.contain(Lake.class)).isTrue();
    slices().matching("io.lakehop.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void everyPackageSaysWhatItIsFor() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(System.getProperty("lakehop.home")))) {
      assertThat(
              files
                  .filter(file -> file.toString().matches(".*/src/main/java/.*\\.java"))
                  .map(Path::getParent)
                  .distinct())
          .isNotEmpty()
          .allSatisfy(folder -> assertThat(folder.resolve("package-info.java")).exists());
    }
  }
}
