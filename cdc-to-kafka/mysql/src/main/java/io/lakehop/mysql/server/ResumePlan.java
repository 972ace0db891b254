package io.lakehop.mysql.server;

import static io.lakehop.model.position.BinlogPosition.startOf;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.binlog.GtidEvents;
import io.lakehop.mysql.binlog.Gtids;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Where hop 1 resumes in the binlog of the server that it finds. Planning changes nothing.
 *
 * <p>After a failover, GTIDs select the last file that has no unread transaction before it. The
 * reader starts there and skips what it has read, so gaps in the GTID set are no special case.
 *
 * @param news what to tell users; empty if hop 1 resumes where it stopped
 */
public record ResumePlan(ResumePoint start, Kind kind, String news) {
  private static final int MAX_TRIES = 20;

  /** How the start relates to the position where hop 1 stopped. */
  public enum Kind {
    SAME_PLACE,
    /** No transaction is missed, but the stored positions are not valid in this binlog. */
    MOVED,
    /** Transactions may have been missed. */
    LOST
  }

  /** Throws unless the server is the one that was read, or is or was a replica of it. */
  public static ResumePlan find(Config config, MySqlSession session, Optional<ResumePoint> stored) {
    Finder finder = new Finder(config, config.requireMysql(), session);
    return stored
        .map(finder::after)
        .orElseGet(() -> new ResumePlan(finder.end(), Kind.SAME_PLACE, ""));
  }

  /** A reset reuses file names, so the file's creation time is compared too. */
  public static boolean isStillOn(MySqlConfig mysql, MySqlSession session, ResumePoint point) {
    BinlogPosition position = point.position();
    return session.binlogFiles().stream()
            .anyMatch(end -> end.file().equals(position.file()) && end.hasReached(position))
        && (point.fileCreated() == 0
            || point.fileCreated() == BinlogScan.fileCreated(mysql, position.file()));
  }

  private record Finder(Config config, MySqlConfig mysql, MySqlSession session) {

    ResumePlan after(ResumePoint stored) {
      Optional<Gtids> read = Optional.ofNullable(stored.gtids()).map(Gtids::parse);
      if (!stored.server().equals(session.identity())) {
        return onReplica(
            stored, read.filter(this::isReplicaOf).orElseThrow(() -> unrelatedServer(stored)));
      }
      if (isStillOn(mysql, session, stored)) {
        return stored.position().hasBaseOf(session.position())
            ? new ResumePlan(stored, Kind.SAME_PLACE, "")
            : underNewName(stored);
      }
      // A reset restarts file numbers and GTIDs, so GTIDs are trusted only after a purge.
      BinlogPosition oldest = startOf(session.binlogFiles().get(0).file());
      boolean purged = oldest.hasBaseOf(stored.position()) && oldest.hasReached(stored.position());
      String news =
          "MySQL has purged the binlog up to %s, and by its GTIDs nothing in it was unread";
      return read.filter(any -> purged && logged().isPresent())
          .flatMap(gtids -> locate(stored, gtids))
          .map(start -> new ResumePlan(start, Kind.MOVED, news.formatted(start.position())))
          .orElseGet(() -> lost("MySQL no longer has the binlog from " + stored.position()));
    }

    private ResumePlan lost(String news) {
      return new ResumePlan(end(), Kind.LOST, news);
    }

    /** Files with different base names have no order, so the reader can't cross between them. */
    private ResumePlan underNewName(ResumePoint stored) {
      List<BinlogPosition> files =
          session.binlogFiles().stream()
              .dropWhile(end -> !end.file().equals(stored.position().file()))
              .toList();
      List<BinlogPosition> renamed = underPresentName(files);
      String change = "MySQL's binlog has gone on under the name " + renamed.get(0).file();
      for (BinlogPosition end : files.subList(0, files.size() - renamed.size())) {
        BinlogPosition from = end.equals(files.get(0)) ? stored.position() : startOf(end.file());
        if (BinlogScan.hasTransaction(mysql, from, end)) {
          return lost(change + ", before all of the old files had been read");
        }
      }
      BinlogPosition start = startOf(renamed.get(0).file());
      return new ResumePlan(
          new ResumePoint(stored.server(), start, 0, stored.gtids(), null, stored.preparedXa()),
          Kind.MOVED,
          change);
    }

    private static List<BinlogPosition> underPresentName(List<BinlogPosition> files) {
      int first = files.size() - 1;
      while (first > 0 && files.get(first - 1).hasBaseOf(files.get(first))) {
        first--;
      }
      return files.subList(first, files.size());
    }

    private ResumePlan onReplica(ResumePoint stored, Gtids read) {
      if (!hasLogged(read) && session.variable("read_only").equals("ON")) {
        throw LakehopException.outage(
            ProblemCode.MYSQL_AWAY,
            "MySQL at %s is a read-only replica that has not logged all which pipeline %s has read. Wait until it has caught up, or promote it."
                .formatted(mysql.address(), config.name()),
            new IllegalStateException("It lacks some of " + read));
      }
      String change = "MySQL at %s is another server than before".formatted(mysql.address());
      String followed = change + ", and is followed by GTID from ";
      return locate(stored, read)
          .map(start -> new ResumePlan(start, Kind.MOVED, followed + start.position()))
          .orElseGet(() -> lost(change + ", and its binlog lacks transactions"));
    }

    private boolean isReplicaOf(Gtids read) {
      return logged()
          .filter(gtids -> gtids.addAll(gtids("gtid_slave_pos")).sharesASourceWith(read))
          .isPresent();
    }

    private LakehopException unrelatedServer(ResumePoint stored) {
      return LakehopException.setup(
          "Pipeline %s was reading the server with %s, but %s has %s, where its binlog position means nothing, and %s. Point mysql.host at the first server. To start again from this one, delete topic %s."
              .formatted(
                  config.name(),
                  stored.server(),
                  mysql.address(),
                  session.identity(),
                  logged().isEmpty() || Objects.toString(stored.gtids(), "").isEmpty()
                      ? "GTIDs are not on in both"
                      : "the two share no GTID",
                  TopicNames.control(config.name())));
    }

    private boolean hasLogged(Gtids read) {
      Gtids logged = logged().orElseThrow();
      return session.isMariaDb()
          ? read.lastOfEachDomain().stream().allMatch(logged::contains)
          : logged.containsAll(read);
    }

    private Optional<ResumePoint> locate(ResumePoint stored, Gtids read) {
      if (!hasLogged(read) || !read.containsAll(gtids("gtid_purged"))) {
        return Optional.empty();
      }
      List<BinlogPosition> files = underPresentName(session.binlogFiles());
      BinlogPosition end = files.get(files.size() - 1);
      int fitting = -1;
      for (int tooLate = files.size(); tooLate - fitting > 1; ) {
        int middle = (fitting + tooLate) >>> 1;
        if (read.containsAll(before(files.get(middle)))) {
          fitting = middle;
        } else {
          tooLate = middle;
        }
      }
      if (fitting < 0 || (session.isMariaDb() && !holdsLastRead(read, files.get(fitting), end))) {
        return Optional.empty();
      }
      BinlogPosition start = startOf(files.get(fitting).file());
      return Optional.of(
          new ResumePoint(session.identity(), start, 0, stored.gtids(), end, stored.preparedXa()));
    }

    private Gtids before(BinlogPosition fileEnd) {
      return BinlogScan.first(mysql, startOf(fileEnd.file()), fileEnd, GtidEvents::earlier)
          .orElseGet(Gtids::new);
    }

    /**
     * Whether the binlog holds the last transaction that was read in each domain. A MariaDB that
     * was restored from a backup does not report the transactions that it never logged.
     */
    private boolean holdsLastRead(Gtids read, BinlogPosition file, BinlogPosition end) {
      Set<Gtids.Gtid> unseen = read.lastOfEachDomain();
      unseen.removeIf(before(file)::contains);
      return unseen.isEmpty()
          || BinlogScan.first(
                  mysql,
                  startOf(file.file()),
                  end,
                  event ->
                      unseen.remove(GtidEvents.transaction(event)) && unseen.isEmpty()
                          ? event
                          : null)
              .isPresent();
    }

    /**
     * The binlog's end. GTIDs and position take separate queries, which match only if nothing
     * commits between them. If that keeps failing, the GTIDs come from a scan of the file.
     */
    ResumePoint end() {
      String server = session.identity();
      for (int tries = 0; tries < MAX_TRIES; tries++) {
        BinlogPosition position = session.position();
        boolean committing = !session.isMariaDb() && !global("gtid_owned").isEmpty();
        Optional<Gtids> logged = logged();
        if (logged.isEmpty() || (!committing && session.position().equals(position))) {
          return ResumePoint.at(server, position, logged.map(Gtids::toString).orElse(null));
        }
      }
      BinlogPosition position = session.position();
      return ResumePoint.at(
          server,
          position,
          BinlogScan.gtidsBefore(mysql, position)
              .map(gtids -> gtids.addAll(gtids("gtid_purged")).toString())
              .orElse(null));
    }

    private Optional<Gtids> logged() {
      if (session.isMariaDb()) {
        return Optional.of(gtids("gtid_binlog_state"));
      }
      return global("gtid_mode").equals("ON")
          ? Optional.of(gtids("gtid_executed"))
          : Optional.empty();
    }

    /** Returns an empty set for a variable that only the other product has. */
    private Gtids gtids(String variable) {
      boolean isMariaDbs =
          variable.equals("gtid_binlog_state") || variable.equals("gtid_slave_pos");
      return Gtids.parse(isMariaDbs == session.isMariaDb() ? global(variable) : "");
    }

    /** SHOW VARIABLES would cut a long value short. */
    private String global(String variable) {
      return session.query("SELECT @@global." + variable).get(0).text(0);
    }
  }
}
