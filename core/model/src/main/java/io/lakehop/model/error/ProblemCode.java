package io.lakehop.model.error;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/**
 * The kinds of {@link Problem}, such as the reasons why a table is blocked. The names are stored in
 * the control topic and shown by {@code status --json} and the metrics, so a name never changes.
 *
 * <p>To add a reason: add a constant here, with its scope, whether a retry can help, and the
 * command that fixes it. Throw a {@link TableProblem} with that code where the condition is found.
 * In hop 1 the comment of {@code BlockReasons} says where that is. List the code in
 * docs/reference/problem-codes.md. The control topic, {@code status}, the status page and the
 * metrics need no change.
 */
public enum ProblemCode {
  MYSQL_AWAY(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  KAFKA_AWAY(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  /** A catalog, a metastore or a warehouse does not answer for any table. */
  LAKE_AWAY(Scope.SERVER, Retry.HELPS, Remedy.CHECK),
  LOCAL_DISK_FAILED(Scope.SERVER, Retry.HELPS, Remedy.NONE),
  /** A job failed for a reason that Lakehop has no code for, such as a lost TaskManager. */
  JOB_FAILED(Scope.SERVER, Retry.HELPS, Remedy.NONE),
  /** A job is running, but makes no progress. */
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
  /** A row's key is NULL, a duplicate, or text that has no unique Unicode form. */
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
  /** The topic is missing, or was recreated since it was last read. */
  LOST_TOPIC(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  /** A mirror's topic lacks records, or has one that can't be applied. */
  DAMAGED_TOPIC(Scope.TABLE, Retry.USELESS, Remedy.RESYNC),
  /** A changelog or a stream can only resume after a gap, at {@link Problem#FROM}. */
  LOST_RECORDS(Scope.TABLE, Retry.USELESS, Remedy.REPLAY_PAST_GAP),
  /** A changelog or a stream may have been rolled back. */
  MAY_LACK_RECORDS(Scope.TABLE, Retry.USELESS, Remedy.REPLAY),
  /** A stream's record does not parse, and its {@code on-error} says to stop. */
  BAD_RECORD(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /**
   * A stream's record has a column or a type that its table is yet to get. It is never reported.
   */
  NEW_COLUMNS(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  /** The schema registry does not answer, or refuses the login. */
  REGISTRY_AWAY(Scope.TABLE, Retry.HELPS, Remedy.CHECK),
  /** A warning only: a stream has written records to its dead-letter table. */
  DEAD_LETTERS(Scope.TABLE, Retry.USELESS, Remedy.REPLAY),
  /** A warning only: values were sent before a column rule hid them. */
  EARLIER_VALUES(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** A warning only: the table is getting a new snapshot, or waits for another table. */
  NOT_LIVE(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  BAD_START(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** The two hops have different configs. */
  CONFIG_PENDING(Scope.TABLE, Retry.HELPS, Remedy.NONE),

  /** The lake table, or its folder, belongs to another writer. */
  FOREIGN_TABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** The lake table or its storage can't take these rows as it is. */
  UNFIT_LAKE_TABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** A shard's key, mode or types differ too much from those of its merged table. */
  UNFIT_SHARD(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  /** A mirror has lost a file or a column. */
  DAMAGED_MIRROR(Scope.TABLE, Retry.HELPS, Remedy.REBUILD),
  /** The catalog or the storage fails for this table, and answers for others. */
  WRITE_FAILED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  CALL_HUNG(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  /** The lake table was rolled back or replaced, so its owner must load it again. */
  TABLE_MOVED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  UPKEEP_FAILED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  POLICY_FAILED(Scope.TABLE, Retry.HELPS, Remedy.NONE),
  LATER_RELEASE(Scope.TABLE, Retry.USELESS, Remedy.NONE),

  /** A statement or a derived table's query is refused, or gives an impossible value. */
  BAD_QUERY(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  REPLAY_REFUSED(Scope.TABLE, Retry.USELESS, Remedy.NONE),
  NOT_COMPARABLE(Scope.TABLE, Retry.USELESS, Remedy.NONE),

  /** The problem was stored by a release without codes, or with a code unknown here. */
  @JsonEnumDefaultValue
  UNKNOWN(Scope.TABLE, Retry.USELESS, Remedy.NONE);

  /** Whether a problem stops one table, or all that use a server. */
  public enum Scope {
    TABLE,
    SERVER
  }

  private enum Retry {
    HELPS,
    USELESS
  }

  /** The kind of command that goes with a problem. */
  enum Remedy {
    /** No Lakehop command fixes the problem. Its message says what to do. */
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

  Remedy remedy() {
    return remedy;
  }

  /** Whether {@code lakehop resync} is part of the fix. */
  public boolean needsResync() {
    return remedy == Remedy.RESYNC || remedy == Remedy.REBUILD;
  }
}
