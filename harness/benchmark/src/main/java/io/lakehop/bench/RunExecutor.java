package io.lakehop.bench;

import io.lakehop.bench.check.RunFailure;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets up one run of a contender, times it, and verifies what it wrote. */
record RunExecutor(
    BenchEnvironment env, SourceData data, Scenario scenario, Contender contender, int round) {
  private static final Logger LOG = LoggerFactory.getLogger(RunExecutor.class);

  RunResult run() throws IOException {
    String name = "%s-%s-%s.log".formatted(scenario.key(), contender.key(), round);
    Path log = env.names.folder().resolve("logs").resolve(name);
    try {
      if (scenario.measuresLag()) {
        return runLag(log);
      }
      String topic = env.names.topic(contender, scenario, pipelineRound());
      List<Long> from = scenario.endsInKafka() ? env.ends(topic) : List.of();
      RunResult run = contender == Contender.LAKEHOP ? runLakehop(log) : runPeer(log);
      if (scenario == Scenario.SHARDS) {
        data.shards.checkTopics(env.configs.of(scenario, pipelineRound()));
      } else if (scenario.endsInKafka()) {
        data.checkTopic(scenario, topic, from);
      }
      if (scenario == Scenario.CHILD) {
        data.measureIndex(env.configs.of(scenario, pipelineRound()));
      }
      return run;
    } catch (CancellationException stopped) {
      throw stopped;
    } catch (IOException | RuntimeException failure) {
      LOG.warn("{} failed in {}", contender, scenario, failure);
      String why = failure instanceof RunFailure ? failure.getMessage() : Causes.summary(failure);
      return RunResult.failed(why + "; see logs/" + name);
    }
  }

  /** Lists the table's files now, so that it is verified as it was when the clock stopped. */
  private Runnable tableCheck() throws IOException {
    return scenario.endsInKafka() ? () -> {} : data.tableCheck(scenario, contender, table());
  }

  private int pipelineRound() {
    return scenario.pipeline(round);
  }

  private String table() {
    return env.names.table(contender, scenario, pipelineRound());
  }

  private RunResult runLakehop(Path log) throws IOException {
    Config config = env.configs.of(scenario, pipelineRound());
    try (ControlLog control = ControlLog.read(new KafkaClients(config))) {
      RowGauge gauge =
          scenario.endsInKafka()
              ? RowGauge.sent(control)
              : scenario == Scenario.MERGE
                  ? RowGauge.merged(control, env.configs.merged(pipelineRound()))
                  : RowGauge.shown(env, control, config, data.records(scenario));
      try (TimedProcess process = startLakehop(log)) {
        process.await(gauge, data.records(scenario));
        Runnable check = tableCheck();
        process.awaitExit();
        check.run();
        return process.result();
      }
    }
  }

  private RunResult runLag(Path log) throws IOException {
    RunResult run;
    try (LagProbe probe =
        new LagProbe(env, env.configs.of(scenario, pipelineRound()), env.table(table()))) {
      try (TimedProcess process = startLakehop(log)) {
        run =
            probe.load(
                data.shop(),
                scenario == Scenario.CASCADE ? data.parentDeletes::run : stop -> {},
                process);
      }
      run = run.withLag(probe.lag());
    }
    data.readMySql();
    tableCheck().run();
    return run;
  }

  /** Starts Lakehop with this JVM's class path and options, which are the launcher's. */
  private TimedProcess startLakehop(Path log) throws IOException {
    List<String> words = new ArrayList<>(List.of("@" + JvmOptions.writeAll(env.names.work())));

    String logStem = log.toString().replaceFirst("\\.log$", "");
    if (env.options.profile()) {
      words.add(
          "-XX:StartFlightRecording=settings=profile,%s,filename=\"%s.jfr\""
              .formatted(JvmOptions.NO_SECRETS, logStem));
    }
    // As under the launcher, each command's first run makes the archive that later ones start from.
    Path archive =
        env.names
            .work()
            .resolve(
                (scenario.endsInKafka()
                        ? "cdc-to-kafka"
                        : scenario.measuresLag() ? "run" : "kafka-to-lake")
                    + ".jsa");
    words.addAll(JvmOptions.classArchive(archive));
    words.add(env.options.hopMain().getName());
    words.add(logStem + ".details.log");
    words.addAll(env.configs.arguments(env.servers.file(), scenario, pipelineRound()));
    var launch = new JavaProgram.Launch(System.getProperty("java.class.path"), words, Map.of());
    return TimedProcess.start(launch, Path.of("").toAbsolutePath(), log, env.stop);
  }

  private RunResult runPeer(Path log) throws IOException {
    PeerTask task = new PeerTask(env, data, scenario, contender, round);
    RowGauge gauge = task.prepare();
    Path folder = Files.createDirectories(env.names.work().resolve(contender.key() + "-" + round));
    JavaProgram.Launch launch = Peers.launch(contender, task.settings(), folder);
    try (TimedProcess process = TimedProcess.start(launch, folder, log, env.stop)) {
      process.await(gauge, data.records(scenario));
      tableCheck().run();
      return process.result();
    }
  }
}
