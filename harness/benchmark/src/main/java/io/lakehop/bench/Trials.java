package io.lakehop.bench;

import io.lakehop.bench.check.Failure;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.stack.JavaProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets one run up, has it timed, and verifies what it wrote. */
final class Trials {
  private static final Logger LOG = LoggerFactory.getLogger(Trials.class);

  private final BenchEnvironment ground;
  private final Scope scope;
  private final Data data;
  private final Sizes sizes;
  private final boolean profile;
  private final Class<?> hopMain;
  private final BooleanSupplier stop;

  Trials(
      BenchEnvironment ground,
      Data data,
      Sizes sizes,
      boolean profile,
      Class<?> hopMain,
      BooleanSupplier stop) {
    this.hopMain = hopMain;
    this.ground = ground;
    this.scope = ground.scope;
    this.data = data;
    this.sizes = sizes;
    this.profile = profile;
    this.stop = stop;
  }

  Run run(Work work, Contender contender, int round) throws IOException {
    Path log =
        scope.folder().resolve("logs/%s-%s-%s.log".formatted(work.key(), contender.key(), round));
    try {
      if (work == Work.LAG) {
        return lag(log);
      }
      String topic = scope.topic(contender, work, round);
      List<Long> from = work.endsInKafka() ? ground.ends(topic) : List.of();
      Run run =
          contender == Contender.LAKEHOP
              ? ours(work, round, log)
              : peer(work, contender, round, log);
      if (work.endsInKafka()) {
        data.checkTopic(work, topic, from);
      }
      return run;
    } catch (CancellationException stopped) {
      throw stopped;
    } catch (IOException | RuntimeException failure) {
      LOG.warn("{} failed in {}", contender, work, failure);
      return Run.failed(
          (failure instanceof Failure ? failure.getMessage() : Causes.summary(failure))
              + "; see logs/"
              + log.getFileName());
    }
  }

  /** The table is verified as it stands when the clock stops. */
  private Runnable pin(Work work, Contender contender, int round) throws IOException {
    return work.endsInKafka()
        ? () -> {}
        : data.tableCheck(work, contender, scope.table(contender, work, round));
  }

  private Run ours(Work work, int round, Path log) throws IOException {
    Config config = ground.configs.of(work, round);
    try (ControlLog control = ControlLog.read(new KafkaClients(config))) {
      LongSupplier gauge =
          work.endsInKafka()
              ? Gauges.sent(control)
              : Gauges.shown(control, config, scope.orders(), ground::ends, data.records(work));
      try (Stopwatch watch = startOurs(work, round, log)) {
        watch.await(gauge, data.records(work));
        Runnable check = pin(work, Contender.LAKEHOP, round);
        watch.awaitExit();
        check.run();
        return watch.run();
      }
    }
  }

  /** It goes on with the first round's pipeline, since each run leaves MySQL changed. */
  private Run lag(Path log) throws IOException {
    String table = scope.table(Contender.LAKEHOP, Work.LAG, 1);
    Run run;
    try (LagProbe probe = new LagProbe(ground, ground.table(table), sizes)) {
      try (Stopwatch watch = startOurs(Work.LAG, 1, log)) {
        run = probe.load(data.shop(), watch);
      }
      run = run.withLag(probe.lag());
    }
    data.readMySql();
    pin(Work.LAG, Contender.LAKEHOP, 1).run();
    return run;
  }

  /** With the class path and the options of this JVM, which are the launcher's. */
  private Stopwatch startOurs(Work work, int round, Path log) throws IOException {
    List<String> words = new ArrayList<>(List.of("@" + JvmOptions.writeAll(scope.work())));

    if (profile) {
      words.add(
          "-XX:StartFlightRecording=settings=profile,"
              + JvmOptions.NO_SECRETS
              + ",filename=\""
              + log.toString().replaceFirst("\\.log$", ".jfr")
              + "\"");
    }
    words.add(hopMain.getName());
    words.add(log.toString().replaceFirst("\\.log$", ".details.log"));
    words.addAll(scope.hopArguments(ground.servers.file(), work, round, sizes.parallelism()));
    return Stopwatch.start(
        new JavaProgram.Launch(System.getProperty("java.class.path"), words, Map.of()),
        Path.of("").toAbsolutePath(),
        log,
        stop);
  }

  private Run peer(Work work, Contender contender, int round, Path log) throws IOException {
    PeerTask task = new PeerTask(ground, data, work, contender, round);
    LongSupplier gauge = task.prepare();
    Path folder = Files.createDirectories(scope.work().resolve(contender.key() + "-" + round));
    try (Stopwatch watch =
        Stopwatch.start(Peers.launch(contender, task.settings(sizes), folder), folder, log, stop)) {
      watch.await(
          work == Work.HIVE
              ? () -> watch.hasPrinted("The job has ended.") ? data.records(work) : 0
              : gauge,
          data.records(work));
      pin(work, contender, round).run();
      return watch.run();
    }
  }
}
