package io.lakehop.acceptance;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.flink.Jobs;
import io.lakehop.lake.job.KafkaToLake;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.stack.FlinkRelease;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The hops are compiled against Flink 1.20, and must link on Flink 2 too. The JVM links lazily, so
 * a run on a cluster would miss what only a rare path uses.
 */
class FlinkLinkageTest {
  /** SQL and derived tables need Flink 1.20, and the command brings its own Flink. */
  private static final Pattern OF_HOPS =
      Pattern.compile("io/lakehop/(?!sql/|flink/local/).*\\.class");

  private static final String FLINK = "org/apache/flink/";

  /** Flink 2 calls only the other overload, which is overridden too. */
  private static final String ONLY_FOR_FLINK_1 =
      "createSerializer(Lorg/apache/flink/api/common/ExecutionConfig;)";

  // The tags of a class file's constants.
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  private static URLClassLoader flink2;

  @BeforeAll
  static void loadTheJarsOnFlink2() throws IOException {
    List<URL> urls = new ArrayList<>();
    try (Stream<Path> lib =
        Files.list(FlinkRelease.FLINK_2.home(System.err::println).resolve("lib"))) {
      for (Path jar : Stream.concat(Stream.of(Flink.HOP_1, Flink.HOP_2), lib).toList()) {
        urls.add(jar.toUri().toURL());
      }
    }
    flink2 = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  @AfterAll
  static void close() throws IOException {
    flink2.close();
  }

  @Test
  void allThatTheHopsUseOrImplementOfFlinkIsTheSameInFlink2() throws Exception {
    Set<String> faults = new TreeSet<>();
    Set<String> checked = new HashSet<>();
    for (Path jar : List.of(Flink.HOP_1, Flink.HOP_2)) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        for (String file :
            zip.stream().map(ZipEntry::getName).filter(OF_HOPS.asMatchPredicate()).toList()) {
          try (InputStream in = flink2.getResourceAsStream(file)) {
            byte[] code = in.readAllBytes();
            String text = new String(code, StandardCharsets.ISO_8859_1);
            ClassReader reader = new ClassReader(code);
            if (text.contains("org/apache/iceberg/flink/")) {
              faults.add(file + ": Iceberg's Flink classes are built for Flink 1.20");
            }
            if (text.contains(FLINK) || reader.getSuperName().startsWith("io/lakehop/")) {
              checked.add(reader.getClassName());
              faultsOf(reader).forEach(fault -> faults.add(file + ": " + fault));
            }
          }
        }
      }
    }
    assertThat(checked)
        .contains("io/lakehop/cdc/job/CaptureSource", "io/lakehop/lake/write/WriteOperator");
    assertThat(faults).isEmpty();
  }

  private static List<String> faultsOf(ClassReader code) throws ClassNotFoundException {
    List<String> faults = new ArrayList<>();
    char[] buffer = new char[code.getMaxStringLength()];
    for (int constant = 1; constant < code.getItemCount(); constant++) {
      int at = code.getItem(constant);
      int tag = at == 0 ? 0 : code.readByte(at - 1);
      try {
        if (tag == CLASS) {
          load(code.readUTF8(at, buffer));
        } else if (tag == FIELD || tag == METHOD || tag == INTERFACE_METHOD) {
          Class<?> owner = load(code.readClass(at, buffer));
          int nameAndType = code.getItem(code.readUnsignedShort(at + 2));
          String member =
              code.readUTF8(nameAndType, buffer) + code.readUTF8(nameAndType + 2, buffer);
          boolean mayBeFlinks = supertypes(owner).anyMatch(FlinkLinkageTest::isFlinks);
          if (mayBeFlinks && !links(owner, member, tag)) {
            faults.add("no " + owner.getName() + "." + member);
          }
        }
      } catch (ClassNotFoundException | LinkageError e) {
        faults.add(e.toString());
      }
    }
    if (faults.isEmpty()) {
      Class<?> type = load(code.getClassName());
      unimplemented(type).forEach(method -> faults.add("does not implement " + method));
      Set<String> stillOverridden = overridden(type);
      overridden(Class.forName(type.getName(), false, Jobs.class.getClassLoader())).stream()
          .filter(
              method -> !stillOverridden.contains(method) && !method.startsWith(ONLY_FOR_FLINK_1))
          .forEach(method -> faults.add("no longer overrides " + method));
    }
    return faults;
  }

  private static boolean links(Class<?> owner, String signature, int tag) {
    return (tag == FIELD || owner.isInterface() == (tag == INTERFACE_METHOD))
        && Stream.concat(supertypes(owner), Stream.of(Object.class))
            .flatMap(FlinkLinkageTest::members)
            .filter(
                member ->
                    !isFlinks(member.getDeclaringClass())
                        || (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
            .anyMatch(member -> signature(member).equals(signature));
  }

  private static List<String> unimplemented(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      return List.of();
    }
    Map<String, Boolean> isImplemented = new HashMap<>();
    supertypes(type)
        .flatMap(each -> Stream.of(each.getDeclaredMethods()))
        .forEach(
            method ->
                isImplemented.merge(
                    signature(method),
                    !Modifier.isAbstract(method.getModifiers()),
                    Boolean::logicalOr));
    return isImplemented.keySet().stream().filter(method -> !isImplemented.get(method)).toList();
  }

  /** The methods of Flink that a class overrides. */
  private static Set<String> overridden(Class<?> type) {
    Set<String> own = members(type).map(FlinkLinkageTest::signature).collect(toSet());
    return supertypes(type)
        .filter(FlinkLinkageTest::isFlinks)
        .flatMap(each -> Stream.of(each.getDeclaredMethods()))
        .map(FlinkLinkageTest::signature)
        .filter(own::contains)
        .collect(toSet());
  }

  private static Stream<Class<?>> supertypes(Class<?> type) {
    return Stream.concat(
        Stream.of(type),
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .flatMap(FlinkLinkageTest::supertypes));
  }

  private static Stream<Member> members(Class<?> type) {
    return Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredMethods(), type.getDeclaredConstructors())
        .flatMap(Stream::of);
  }

  private static String signature(Member member) {
    if (member instanceof Field field) {
      return field.getName() + Type.getDescriptor(field.getType());
    }
    return member instanceof Method method
        ? method.getName() + Type.getMethodDescriptor(method)
        : "<init>" + Type.getConstructorDescriptor((Constructor<?>) member);
  }

  private static boolean isFlinks(Class<?> type) {
    return Type.getInternalName(type).startsWith(FLINK);
  }

  private static Class<?> load(String internalName) throws ClassNotFoundException {
    return Class.forName(internalName.replace('/', '.'), false, flink2);
  }

  /** Flink ignores a key that it does not know. */
  @Test
  void flink2KnowsEachOptionThatAHopSets(@TempDir Path folder) throws Exception {
    Set<String> known = new HashSet<>();
    for (String group :
        List.of("Checkpointing", "Execution", "JobManager", "Pipeline", "RestartStrategy")) {
      for (Field field : load(FLINK + "configuration/" + group + "Options").getFields()) {
        if (field.getType().getSimpleName().equals("ConfigOption")) {
          known.add((String) field.getType().getMethod("key").invoke(field.get(null)));
        }
      }
    }
    String yaml =
        "{name: a, kafka: {bootstrap-servers: 'localhost:1'}, lake: {iceberg: {catalog: {type: hadoop, warehouse: .}}}}";
    Config config =
        ConfigReader.read(Files.writeString(folder.resolve("lakehop.yaml"), yaml), ConfigPart.LAKE);
    assertThat(Jobs.options(new KafkaToLake(), config, new Configuration(), true).keySet())
        .contains("restart-strategy.type", "execution.checkpointing.interval")
        .isSubsetOf(known);
  }
}
