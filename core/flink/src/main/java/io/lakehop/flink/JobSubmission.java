package io.lakehop.flink;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.net.MalformedURLException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.client.deployment.application.EmbeddedJobClient;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.core.execution.DetachedJobExecutionResult;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * What a hop's jar does under {@code flink run}: it reads the config, checks, and submits.
 *
 * <p>It never exits the JVM, which may be a JobManager's. A failure that users read leaves as a
 * {@link ProgramParametrizationException}, the one kind that Flink's client prints without a trace.
 */
@Command(
    description = "Submits this hop to a Flink cluster. Submitting it again resumes.",
    footer = "%nFlink's own options, such as -d and -p, go before the jar.",
    sortOptions = false)
public final class JobSubmission {
  private static final Logger LOG = LoggerFactory.getLogger(JobSubmission.class);

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      defaultValue = "lakehop.yaml",
      description = "The config file (default: ${DEFAULT-VALUE}).")
  private Path file;

  @Option(
      names = "--until-caught-up",
      description = "End once all that existed at the start is committed and visible.")
  private boolean untilCaughtUp;

  @Option(
      names = "--skip-check",
      description = "Submit without asking the servers, where only the cluster can reach them.")
  private boolean skipCheck;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean help;

  private boolean inJobManager;

  /** What a jar does once its arguments are read. */
  public interface Program {
    void run(JobSubmission submission) throws Exception;
  }

  private JobSubmission() {}

  /** Submits a hop. Returns when the job ends, or at once if Flink's client is detached. */
  public static void run(Hop hop, String... arguments) throws Exception {
    run(hop.name() + ".jar", submission -> submission.submit(hop), arguments);
  }

  /** Runs a program. {@code command} is what follows {@code flink run}, for messages. */
  public static void run(String command, Program program, String... arguments) throws Exception {
    JobSubmission submission = new JobSubmission();
    String name = "flink run " + command;
    CommandLine line = new CommandLine(submission).setCommandName(name).setExpandAtFiles(false);
    try {
      line.parseArgs(arguments);
      if (submission.help) {
        line.usage(System.out);
      } else {
        program.run(submission);
      }
    } catch (CommandLine.ParameterException e) {
      throw refusal("%s%nSee `%s --help`.".formatted(e.getMessage(), name));
    } catch (Exception e) {
      if (Causes.has(e, JobCancellationException.class) && !submission.inJobManager) {
        throw new ProgramParametrizationException(
            "The job was cancelled. Submit it again to go on.");
      }
      LakehopException known = LakehopException.within(e).orElseThrow(() -> e);
      LOG.error("{} failed", command, e);
      throw refusal(String.valueOf(known.getMessage()));
    }
  }

  private static ProgramParametrizationException refusal(String message) {
    return new ProgramParametrizationException("error: " + message);
  }

  public Path file() {
    return file;
  }

  public boolean untilCaughtUp() {
    return untilCaughtUp;
  }

  /** The cluster that Flink's client was started for, for a program of several jobs. */
  public RemoteCluster cluster(Config config) throws MalformedURLException {
    RemoteCluster cluster = findCluster(config);
    cluster.loadJars();
    return cluster;
  }

  private RemoteCluster findCluster(Config config) {
    Jobs.checkOptions(config);
    RemoteCluster cluster = new RemoteCluster(config);
    inJobManager = cluster.isApplication();
    return cluster;
  }

  private void submit(Hop hop) throws Exception {
    Config config = ConfigReader.read(file, hop.parts());
    RemoteCluster cluster = findCluster(config);
    if (!skipCheck) {
      cluster.loadJars();
      check(hop, config);
    }
    StreamExecutionEnvironment job =
        cluster.environment(Jobs.options(hop, config, cluster.options(), untilCaughtUp));
    hop.addTo(job, config, untilCaughtUp);
    boolean hasEnded =
        inJobManager
            ? executeInJobManager(job)
            : !(job.execute() instanceof DetachedJobExecutionResult);
    if (hasEnded && untilCaughtUp && !skipCheck) {
      refuseBlockedTables(hop, config);
    }
  }

  /**
   * Checks the servers. In application mode this runs at each start of the JobManager, where a
   * failure would end the application for good, so an outage is left to the job's restarts.
   */
  private void check(Hop hop, Config config) {
    try {
      hop.check(config, untilCaughtUp).forEach(remark -> System.err.println("warning: " + remark));
    } catch (LakehopException e) {
      if (!inJobManager || e.fault() != LakehopException.Fault.OUTAGE) {
        throw e;
      }
      LOG.warn("{} The job starts anyway, and will try again.", e.getMessage());
    } finally {
      ClassLoaderCleanup.clear();
    }
  }

  /** Returns whether it waited for the job's end, which a REST submission can't do. */
  private boolean executeInJobManager(StreamExecutionEnvironment job) throws Exception {
    if (job.executeAsync() instanceof EmbeddedJobClient application && untilCaughtUp) {
      application.getJobExecutionResult().get();
      return true;
    }
    return false;
  }

  private void refuseBlockedTables(Hop hop, Config config) {
    try (ControlLog log = ControlLog.read(new KafkaClients(config))) {
      List<String> blocked = hop.blockedTables(config, log);
      if (!blocked.isEmpty()) {
        throw LakehopException.setup(String.join(System.lineSeparator(), blocked));
      }
    }
  }
}
