package io.lakehop.lake.catalog;

import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableName;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.security.AccessControlException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Decides whether a failure while working on a table blocks that table or restarts the job. */
public final class LakeFailures {
  private static final Logger LOG = LoggerFactory.getLogger(LakeFailures.class);
  private static final List<Class<? extends Throwable>> OF_ONE_TABLE =
      List.of(
          FileNotFoundException.class,
          AccessDeniedException.class,
          AccessControlException.class,
          NoSuchKeyException.class);
  private static final List<Class<? extends Throwable>> PASSING =
      List.of(
          IOException.class,
          SQLException.class,
          InterruptedException.class,
          RESTException.class,
          SdkException.class,
          TException.class,
          CommitFailedException.class,
          CommitStateUnknownException.class,
          NoSuchTableException.class);

  private LakeFailures() {}

  /**
   * Gives the reason to block the table, or throws if the storage or the catalog may just be away.
   */
  public static String problemOf(TableName table, Mode mode, Exception failure) {
    if (failure instanceof TableProblem problem) {
      return problem.text();
    }
    Optional<LakehopException> wider = ofTheJob(table, failure);
    if (wider.isPresent()) {
      throw wider.get();
    }
    LOG.error("Writing {} failed", table, failure);
    return "Writing it failed: %s. Mend its settings or its files and restart%s."
        .formatted(
            Causes.summary(failure), mode.isKeyed() ? ", or run " + table.resyncCommand() : "");
  }

  /** What to fail the job with, unless the failure concerns this table alone. */
  public static Optional<LakehopException> ofTheJob(TableName table, Exception failure) {
    if (failure instanceof TableProblem) {
      return Optional.empty();
    }
    Optional<LakehopException> known = LakehopException.within(failure);
    return known.isPresent() || !mayPass(failure)
        ? known
        : Optional.of(
            LakehopException.outage(
                ProblemCode.LAKE_AWAY,
                "Can't write the lake table of %s (%s). Check the catalog and the storage."
                    .formatted(table, Causes.summary(failure)),
                failure));
  }

  /** What to fail a job with that has only read a table. */
  public static Exception ofReading(Place place, Exception failure) {
    return LakehopException.within(failure).isEmpty() && mayPass(failure)
        ? LakehopException.outage(
            ProblemCode.LAKE_AWAY,
            "Can't read lake table %s (%s). Check the catalog and the storage."
                .formatted(place, Causes.summary(failure)),
            failure)
        : failure;
  }

  private static boolean mayPass(Exception failure) {
    boolean denied =
        Causes.find(failure, S3Exception.class)
            .filter(refusal -> "AccessDenied".equals(refusal.awsErrorDetails().errorCode()))
            .isPresent();
    return !denied
        && !isAny(failure, OF_ONE_TABLE)
        && !isShortFile(failure)
        && isAny(failure, PASSING);
  }

  /** The same exception says that a server has closed its connection. */
  private static boolean isShortFile(Exception failure) {
    return !isAny(
            failure,
            List.of(SQLException.class, RESTException.class, SdkException.class, TException.class))
        && Causes.find(failure, EOFException.class)
            .filter(
                end ->
                    Stream.of(end.getStackTrace())
                        .noneMatch(
                            frame ->
                                frame
                                    .getClassName()
                                    .matches(
                                        "org\\.apache\\.hadoop\\.(ipc|hdfs\\.protocol\\w*)\\..*")))
            .isPresent();
  }

  private static boolean isAny(Throwable failure, List<Class<? extends Throwable>> types) {
    return types.stream().anyMatch(type -> Causes.find(failure, type).isPresent());
  }
}
