package io.lakehop.mysql.server;

import io.lakehop.model.error.LakehopException;
import io.lakehop.mysql.connect.MySqlSession;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long a server keeps a binlog file after its last write.
 *
 * @param seconds 0 if it states no limit
 * @param remark what users should do about it, if anything
 */
public record BinlogRetention(long seconds, @Nullable String remark) {
  /** With no retention set, RDS removes a file once it is backed up, which it does this often. */
  private static final Duration RDS_UNSET = Duration.ofMinutes(5);

  private static final String RDS_SETTING = "binlog retention hours";

  public static BinlogRetention of(MySqlSession session) {
    Long hours = rdsHours(session).orElse(null);
    if (hours == null) {
      return session.variable("basedir").startsWith("/rdsdbbin")
          ? new BinlogRetention(
              0,
              "RDS hides how long it keeps the binlog, so the headroom is unknown. Run: GRANT SELECT ON mysql.rds_configuration TO %s;"
                  .formatted(session.account()))
          : new BinlogRetention(expiry(session), null);
    }
    return hours > 0
        ? new BinlogRetention(Duration.ofHours(hours).toSeconds(), null)
        : new BinlogRetention(
            RDS_UNSET.toSeconds(),
            "RDS keeps no binlog for this server, so after a stop of a few minutes every table must be read again. Run: CALL mysql.rds_set_configuration('%s', 168);"
                .formatted(RDS_SETTING));
  }

  /** RDS has its own setting, which a user may be able to read from a table or from a procedure. */
  private static Optional<Long> rdsHours(MySqlSession session) {
    for (String query :
        List.of(
            "SELECT name, value FROM mysql.rds_configuration",
            "CALL mysql.rds_show_configuration")) {
      try {
        return session.query(query).stream()
            .filter(row -> row.text(0).equals(RDS_SETTING))
            .map(row -> row.number(1))
            .findFirst();
      } catch (LakehopException e) {
        if (e.fault() == LakehopException.Fault.OUTAGE) {
          throw e;
        }
      }
    }
    return Optional.empty();
  }

  private static long expiry(MySqlSession session) {
    if (session.variable("binlog_expire_logs_auto_purge").equals("OFF")) {
      return 0;
    }
    long seconds = (long) number(session, "binlog_expire_logs_seconds");
    return seconds > 0
        ? seconds
        : (long) (number(session, "expire_logs_days") * Duration.ofDays(1).toSeconds());
  }

  private static double number(MySqlSession session, String variable) {
    return Double.parseDouble("0" + session.variable(variable));
  }
}
