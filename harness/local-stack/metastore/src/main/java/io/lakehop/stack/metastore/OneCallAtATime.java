package io.lakehop.stack.metastore;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Iface;

/**
 * Serializes metastore calls. Derby's readers wait for its writers' row locks, so overlapping calls
 * can deadlock, even on different tables, and Derby takes 20 seconds to notice.
 */
record OneCallAtATime(Iface handler) implements InvocationHandler {
  static Iface around(Iface handler) {
    return (Iface)
        Proxy.newProxyInstance(
            Iface.class.getClassLoader(),
            new Class<?>[] {Iface.class},
            new OneCallAtATime(handler));
  }

  @Override
  public synchronized Object invoke(Object proxy, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(handler, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
