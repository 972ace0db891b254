package io.lakehop.iceberg.catalog;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.iceberg.ClientPool;
import org.apache.iceberg.common.DynFields;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wraps the client pool of a {@code hive} catalog, to add {@link CheckedAlter} and to allow schema
 * evolution. By default a metastore compares old and new columns by position and refuses changed
 * types, which blocks dropping or moving a column, though Iceberg ignores those columns. The check
 * can be turned off per connection, but the catalog has no setting for that.
 */
record CatalogClients(ClientPool<IMetaStoreClient, TException> pool)
    implements ClientPool<IMetaStoreClient, TException> {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogClients.class);
  private static final String CHECK = "metastore.disallow.incompatible.col.type.changes";

  /** Turns off the retries of Hive's client, which would resend a commit without checking it. */
  static Configuration withoutResending(Configuration hadoop) {
    Configuration own = new Configuration(hadoop);
    List.of("metastore.failure.retries", "hive.metastore.failure.retries")
        .forEach(key -> own.setInt(key, 0));
    return own;
  }

  static void install(HiveCatalog catalog) {
    DynFields.BoundField<ClientPool<IMetaStoreClient, TException>> clients =
        DynFields.builder().hiddenImpl(HiveCatalog.class, "clients").build(catalog);
    clients.set(new CatalogClients(clients.get()));
  }

  @Override
  public <R> R run(Action<R, IMetaStoreClient, TException> action)
      throws TException, InterruptedException {
    return run(action, true);
  }

  @Override
  public <R> R run(Action<R, IMetaStoreClient, TException> action, boolean retry)
      throws TException, InterruptedException {
    return pool.run(unchecked(action), retry);
  }

  /** Retries a refused call with the column check off. A refusal has changed nothing. */
  private static <R> Action<R, IMetaStoreClient, TException> unchecked(
      Action<R, IMetaStoreClient, TException> action) {
    return client -> {
      try {
        return action.run(CheckedAlter.around(client));
      } catch (InvalidOperationException refusal) {
        try {
          client.setMetaConf(CHECK, "false");
        } catch (MetaException e) {
          LOG.debug("The metastore does not let a client set {}", CHECK, e);
          throw refusal;
        }
        return action.run(CheckedAlter.around(client));
      }
    };
  }
}
