package io.lakehop.model.error;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/**
 * The kinds of {@link Problem}. Their names are stored in the control topic, and are shown by
 * {@code status --json} and the metrics, so a name never changes.
 */
public enum ProblemCode {
  MYSQL_AWAY(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  KAFKA_AWAY(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  /** A catalog, a metastore or a warehouse does not answer for any table. */
  LAKE_AWAY(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  LOCAL_DISK_FAILED(Scope.SERVER, Retry.HELPS, Remedy.NONE),
  /** A job failed for a reason that Lakehop has no code for, such as a lost TaskManager. */
  JOB_FAILED(Scope.SERVER, Retry.HELPS, Remedy.NONE),
  /** A job is up, and makes no progress. */
  JOB_STALLED(Scope.SERVER, Retry.HELPS, Remedy.NONE),
  JOB_NOT_RUNNING(Scope.SERVER, Retry.USELESS, Remedy.NONE),
  /** A server, or the config, keeps a job from running until a person acts. */
  JOB_REFUSED(Scope.SERVER, Retry.USELESS, Remedy.CHECK),
  REPLICA_BEHIND(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  LOW_BINLOG_HEADROOM(Scope.SERVER, Retry.USELESS, Remedy.NONE),

  BAD_SETTINGS(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  NAME_TAKEN(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  UNFIT_NAME(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** The table has no key, or one that can't tell its rows apart. */
  NO_KEY(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** A row's key is NULL, a duplicate, or text with no spelling of its own. */
  BAD_KEY_VALUE(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),
  UNSUPPORTED_TABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  NO_GRANT(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  TABLE_LOCKED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  /** The table can change in ways that the binlog does not show. */
  HIDDEN_CHANGES(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  EXPOSED_COLUMN(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  TOO_LARGE_TO_READ(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),
  ROW_TOO_LARGE(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),
  READ_FAILED(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),
  /** A changelog has missed changes. It has the argument {@link Problem#REASON}. */
  CHANGELOG_GAP(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),

  UNFIT_TOPIC(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** The topic is missing, or is another than the one that was being read. */
  LOST_TOPIC(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  /** A mirror's topic lacks records, or has one that can't be applied. */
  DAMAGED_TOPIC(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),
  /** A changelog or a stream can go on only after a gap, at {@link Problem#FROM}. */
  LOST_RECORDS(Scope.TABLE, Retry.USELESS, Remedy.REPLAY_PAST_GAP),
  /** A changelog or a stream may have been rolled back. */
  MAY_LACK_RECORDS(Scope.TABLE, Retry.USELESS, Remedy.REPLAY),
  /** A stream's record does not parse, and its {@code on-error} says to stop. */
  BAD_RECORD(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** Not a block: a stream has set records aside. */
  DEAD_LETTERS(Scope.TABLE, Retry.USELESS, Remedy.REPLAY),
  /** Not a block: values were sent before a column rule hid them. */
  EARLIER_VALUES(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** Not a block: the table is being read again, or waits for another. */
  NOT_LIVE(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  BAD_START(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** The two hops have different configs. */
  CONFIG_PENDING(Scope.TABLE, Retry.HELPS, Remedy.NONE),

  /** The lake table, or its folder, is someone else's. */
  FOREIGN_TABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** The lake table or its storage can't take these rows as it is. */
  UNFIT_LAKE_TABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** A mirror has lost a file or a column. */
  DAMAGED_MIRROR(Scope.TABLE, Retry.HELPS, Remedy.REBUILD),
  /** The catalog or the storage fails for this table, and answers for others. */
  WRITE_FAILED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  CALL_HUNG(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  /** The lake table is not where its writer left it, so it is taken up afresh. */
  TABLE_MOVED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  UPKEEP_FAILED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  POLICY_FAILED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  LATER_RELEASE(Scope.TABLE, Retry.USELESS, Remedy.NONE),

  /** A statement or a derived table's query is refused, or gives a value that can't be. */
  BAD_QUERY(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  REPLAY_REFUSED(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  NOT_COMPARABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),

  /** It was stored by a release that had no codes, or has one that this release lacks. */
  @JsonEnumDefaultValue
  UNKNOWN(Scope.TABLE, Retry.USELESS, Remedy.NONE);

  /** Whom a problem stops. */
  public enum Scope {
    TABLE,
    SERVER
  }

  private enum Retry {
    HELPS,
    USELESS
  }

  /** The kind of command that goes with a problem. */
  public enum Remedy {
    /** No command of ours mends it. Its message says what does. */
    NONE,
    CHECK,
    RESYNC,
    REBUILD,
    REPLAY,
    REPLAY_PAST_GAP
  }

  private final Scope scope;
  private final Retry retry;
  private final Remedy remedy;

  ProblemCode(Scope scope, Retry retry, Remedy remedy) {
    this.scope = scope;
    this.retry = retry;
    this.remedy = remedy;
  }

  public Scope scope() {
    return scope;
  }

  /** Whether trying again, with nothing changed in the config, may succeed. */
  public boolean isRetryable() {
    return retry == Retry.HELPS;
  }

  public Remedy remedy() {
    return remedy;
  }

  /** Whether {@code lakehop resync} is part of the fix. */
  public boolean needsResync() {
    return remedy == Remedy.RESYNC || remedy == Remedy.REBUILD;
  }
}
