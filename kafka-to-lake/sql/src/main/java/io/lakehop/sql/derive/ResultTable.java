package io.lakehop.sql.derive;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.lake.table.Destinations;
import io.lakehop.lake.write.UpsertWriter;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A derived table as the input of its owner. Its position is a single offset, which {@link
 * PendingSteps} advances at each step, and its generation names a {@link Computation}.
 */
public record ResultTable(Destination destination, String generation) implements Input {
  public static ResultTable of(
      Config config, Lake lake, DerivedConfig derived, TableSchema result, String generation) {
    LakeTableId place = DerivedQuery.placeOf(derived, lake);
    Destination destination =
        Destinations.of(config, lake, place, Mode.DERIVED, result, List.of(), derived.options());
    return new ResultTable(destination, generation);
  }

  /** This table before the catalog has it, with the folder that its files go to. */
  ResultTable stagedIn(String location) {
    return new ResultTable(
        new Destination(
            destination.place().in(location),
            destination.owner(),
            mode(),
            destination.schema(),
            List.of(),
            destination.options().withAdopt(false),
            destination.partitioning()),
        generation);
  }

  TableName name() {
    return destination.schema().table();
  }

  /** The job's failure. A retryable problem counts as an outage, since the job has one table. */
  RuntimeException failure(Lake lake, Exception cause) {
    if (cause instanceof UpsertWriter.UnreadableRow) {
      return Jobs.failure(
          badQuery("Its query gives a row that can't be written: " + cause.getMessage() + "."));
    }
    Problem problem;
    try {
      problem = LakeFailures.problemOf(lake, name(), mode(), cause);
    } catch (LakehopException ofTheJob) {
      return Jobs.failure(ofTheJob);
    }
    return Jobs.failure(
        problem.code().isRetryable()
            ? LakehopException.outage(
                problem.code(), problem.message(), new IllegalStateException(Causes.summary(cause)))
            : new TableProblem(problem));
  }

  @Override
  public Mode mode() {
    return Mode.DERIVED;
  }

  @Override
  public int schemaVersion() {
    return destination.schema().version();
  }

  @Override
  public List<Long> firstOffsets() {
    return List.of(0L);
  }

  @Override
  public String inputName() {
    return "its query";
  }

  @Override
  public String inputId() {
    return "";
  }

  @Override
  public @Nullable Backfill backfill() {
    return null;
  }
}
