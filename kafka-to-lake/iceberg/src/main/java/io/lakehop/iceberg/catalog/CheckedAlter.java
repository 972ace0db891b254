package io.lakehop.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@code hive} catalog's commit from overwriting later commits. Iceberg trusts its lock,
 * but a paused writer may have lost the lock. So the metadata location is checked again just before
 * the table is altered, and a metastore that supports compare-and-swap is asked to use it.
 */
record CheckedAlter(IMetaStoreClient client) implements InvocationHandler {
  private static final String LOCATION = BaseMetastoreTableOperations.METADATA_LOCATION_PROP;

  static IMetaStoreClient around(IMetaStoreClient client) {
    return (IMetaStoreClient)
        Proxy.newProxyInstance(
            CheckedAlter.class.getClassLoader(),
            new Class<?>[] {IMetaStoreClient.class},
            new CheckedAlter(client));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("alter_table_with_environmentContext")
        && arguments[2] instanceof Table next
        && arguments[3] instanceof EnvironmentContext context) {
      String base =
          next.getParameters().get(BaseMetastoreTableOperations.PREVIOUS_METADATA_LOCATION_PROP);
      String found =
          client.getTable(next.getDbName(), next.getTableName()).getParameters().get(LOCATION);
      if (Objects.equals(found, next.getParameters().get(LOCATION))) {
        // The commit has landed already: this is a retry after a lost answer.
        return null;
      }
      if (base != null) {
        if (!base.equals(found)) {
          throw new CommitFailedException(
              "%s has changed since it was locked", next.getTableName());
        }
        context.putToProperties("expected_parameter_key", LOCATION);
        context.putToProperties("expected_parameter_value", base);
      }
    }
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
