package io.lakehop.sql.derive;

import static java.util.stream.Collectors.joining;

import io.lakehop.flink.JobSubmission;
import io.lakehop.flink.RemoteCluster;
import io.lakehop.flink.SqlSupport;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.StopSignal;
import io.lakehop.sql.derive.DerivedTables.RunMode;
import java.net.MalformedURLException;
import java.util.function.Consumer;
import org.apache.flink.configuration.StateRecoveryOptions;

/** What {@code flink run kafka-to-lake.jar derive} does. */
public final class DeriveJob {
  public static final String COMMAND = "derive";

  private DeriveJob() {}

  public static void run(JobSubmission submission) throws MalformedURLException {
    SqlSupport.require("Derived tables need", COMMAND);
    Config config = ConfigReader.readWithLake(submission.file());
    RemoteCluster cluster = submission.cluster(config);
    if (cluster.options().contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
      throw LakehopException.usage("Each derived table finds its own checkpoint. Leave -s out.");
    }
    if (cluster.isDetached() && submission.untilCaughtUp()) {
      throw LakehopException.usage(
          "With --until-caught-up the client ends the jobs, so it must stay. Leave -d out.");
    }
    RunMode runMode =
        cluster.isDetached()
            ? RunMode.DETACHED
            : submission.untilCaughtUp() ? RunMode.CATCH_UP : RunMode.FOLLOW;
    Consumer<String> progress = System.err::println;
    // A JobManager handles signals itself.
    try (StopSignal stop = cluster.isApplication() ? null : new StopSignal();
        DerivedTables tables = new DerivedTables(config, cluster, runMode, progress)) {
      if (tables.run(
              () -> (stop != null && stop.wasGiven()) || Thread.currentThread().isInterrupted())
          && !tables.heldUp().isEmpty()) {
        throw LakehopException.setup(
            "These derived tables are not up to date: "
                + tables.heldUp().stream().map(Object::toString).collect(joining(", "))
                + ".");
      }
    }
  }
}
