package io.lakehop.iceberg.catalog;

import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.security.AccessControlException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Classifies a failure of work on a table. It is that table's problem, unless no store answers. */
public final class LakeFailures {
  private static final Logger LOG = LoggerFactory.getLogger(LakeFailures.class);
  private static final String HDFS_CONNECTIONS =
      "org\\.apache\\.hadoop\\.(ipc|hdfs\\.protocol\\w*)\\..*";
  private static final List<Class<? extends Throwable>> OF_ONE_TABLE =
      List.of(
          FileNotFoundException.class,
          AccessDeniedException.class,
          AccessControlException.class,
          NoSuchKeyException.class);
  private static final List<Class<? extends Throwable>> DENIALS =
      List.of(
          AccessDeniedException.class,
          AccessControlException.class,
          S3Exception.class,
          ForbiddenException.class,
          NotAuthorizedException.class,
          BadRequestException.class);
  private static final List<Class<? extends Throwable>> TRANSIENT =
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

  /** Returns the table's problem. Throws if the failure is the job's, such as an outage. */
  public static Problem problemOf(Lake lake, TableName table, Mode mode, Exception failure) {
    Optional<Problem> own = Causes.find(failure, TableProblem.class).map(TableProblem::problem);
    if (own.isPresent()) {
      return own.get();
    }
    LakehopException known = LakehopException.within(failure).orElse(null);
    if (known != null && known.problem().code() != ProblemCode.LAKE_AWAY) {
      throw known;
    }
    boolean mayBeTransient = known != null || mayBeTransient(failure);
    if (mayBeTransient && !Thread.currentThread().isInterrupted()) {
      lake.checkAnyStoreAnswers();
    }
    if (known != null) {
      return known.problem();
    }
    LOG.warn("Writing {} failed", table, failure);
    if (mode.isRebuildable() && isDamage(failure)) {
      return new Problem(
          ProblemCode.DAMAGED_MIRROR,
          "Writing it failed: %s. Lakehop keeps trying. Mend its settings or its files, or run %s."
              .formatted(cause(failure), table.command("resync", "--rebuild")));
    }
    return new Problem(
        ProblemCode.WRITE_FAILED,
        "Writing it failed: %s. Mend that in its catalog or its storage; Lakehop keeps trying."
            .formatted(cause(failure)));
  }

  /** Whether a file may be lost or corrupt, as opposed to a server that refuses or is down. */
  public static boolean isDamage(Exception failure) {
    return isAny(failure, List.of(NoSuchKeyException.class))
        || !(mayBeTransient(failure)
            || isAny(failure, DENIALS)
            || LakehopException.within(failure).isPresent());
  }

  /** The innermost message, with context where it is only a path or is about a lock. */
  public static String cause(Throwable failure) {
    Throwable root = Causes.root(failure);
    String kind =
        root instanceof RuntimeException && !(root instanceof RESTException)
            ? ""
            : root.getClass().getSimpleName() + ": ";
    return wasThrownIn(root, "org\\.apache\\.iceberg\\.hive\\.MetastoreLock")
        ? "the metastore gives no lock on it (%s%s)".formatted(kind, Causes.summary(failure))
        : kind + Causes.summary(failure).replaceFirst("\\.$", "");
  }

  /** Turns a transient failure to read a table into an outage, so that the job retries. */
  public static Exception ofReading(LakeTableId place, Exception failure) {
    return LakehopException.within(failure).isEmpty() && mayBeTransient(failure)
        ? LakehopException.outage(
            ProblemCode.LAKE_AWAY,
            "Can't read lake table %s (%s). Check the catalog and the storage."
                .formatted(place, Causes.summary(failure)),
            failure)
        : failure;
  }

  private static boolean mayBeTransient(Exception failure) {
    boolean denied =
        Causes.find(failure, S3Exception.class)
            .filter(refusal -> "AccessDenied".equals(refusal.awsErrorDetails().errorCode()))
            .isPresent();
    return !denied
        && !isAny(failure, OF_ONE_TABLE)
        && !isShortFile(failure)
        && isAny(failure, TRANSIENT);
  }

  /** Whether an EOFException means a truncated file, and not a connection that was closed. */
  private static boolean isShortFile(Exception failure) {
    return !isAny(
            failure,
            List.of(SQLException.class, RESTException.class, SdkException.class, TException.class))
        && Causes.find(failure, EOFException.class)
            .filter(end -> !wasThrownIn(end, HDFS_CONNECTIONS))
            .isPresent();
  }

  private static boolean wasThrownIn(Throwable failure, String classes) {
    return Stream.of(failure.getStackTrace())
        .anyMatch(frame -> frame.getClassName().matches(classes));
  }

  private static boolean isAny(Throwable failure, List<Class<? extends Throwable>> types) {
    return types.stream().anyMatch(type -> Causes.has(failure, type));
  }
}
