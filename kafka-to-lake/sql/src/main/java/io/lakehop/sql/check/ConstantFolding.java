package io.lakehop.sql.check;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.shaded.guava31.com.google.common.cache.Cache;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.runtime.generated.CompileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Makes the planner fold constants with code that {@link CodeRewriter} has checked. An expression
 * that fails is left to the job, which then fails only if a row needs the value.
 *
 * <p>The planner compiles and runs its code in one call. So this proxy lets that call run, swaps
 * the class in Flink's cache of compiled code, and calls again. It uses reflection because the
 * planner's types belong to another class loader.
 */
record ConstantFolding(Object original) implements InvocationHandler {
  /** The classes already checked. It is also the lock, since all planners share Flink's cache. */
  private static final Set<Class<?>> CHECKED = Collections.newSetFromMap(new WeakHashMap<>());

  static void register(TableEnvironment sql) {
    try {
      Object planner = ((TableEnvironmentImpl) sql).getPlanner();
      for (String getter : List.of("plannerContext", "getCluster", "getPlanner")) {
        planner = MethodUtils.invokeMethod(planner, getter);
      }
      Method getter = planner.getClass().getMethod("getExecutor");
      Class<?> type = getter.getReturnType();
      Object executor =
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              new ConstantFolding(getter.invoke(planner)));
      planner.getClass().getMethod("setExecutor", type).invoke(planner, executor);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This is not the planner of Flink 1.20", e);
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    try {
      if (!method.getName().equals("reduce")) {
        return method.invoke(original, arguments);
      }
      @SuppressWarnings("unchecked")
      List<Object> values = (List<Object>) arguments[2];
      synchronized (CHECKED) {
        values.addAll(reduce(method, arguments[0], (List<?>) arguments[1]));
      }
      return null;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /** An expression whose code differs on each call can't be swapped, and is left to the job. */
  private List<?> reduce(Method method, Object builder, List<?> expressions)
      throws ReflectiveOperationException {
    for (int attempt = 0; attempt < 2; attempt++) {
      List<Object> values = new ArrayList<>();
      try {
        method.invoke(original, builder, expressions, values);
      } catch (InvocationTargetException e) {
        // Flink casts each constant divisor to a literal, which fails for 10 / (2 + 3).
        if (e.getCause() instanceof ClassCastException) {
          break;
        }
        throw e;
      }
      if (!swapUnchecked()) {
        return values;
      }
    }
    if (expressions.size() == 1) {
      return expressions;
    }
    List<Object> values = new ArrayList<>();
    for (Object expression : expressions) {
      values.addAll(reduce(method, builder, List.of(expression)));
    }
    return values;
  }

  /** Swaps in checked classes. Returns false if all code that the planner ran was checked. */
  private static boolean swapUnchecked() throws IllegalAccessException {
    @SuppressWarnings("unchecked")
    Map<Object, Class<?>> cache =
        ((Cache<Object, Class<?>>)
                FieldUtils.readStaticField(CompileUtils.class, "COMPILED_CLASS_CACHE", true))
            .asMap();
    boolean swapped = false;
    for (Map.Entry<Object, Class<?>> entry : Map.copyOf(cache).entrySet()) {
      Class<?> compiled = entry.getValue();
      if (compiled.getName().startsWith("ExpressionReducer$") && !CHECKED.contains(compiled)) {
        String code = (String) FieldUtils.readField(entry.getKey(), "code", true);
        String checked = CodeRewriter.of(code);
        if (CodeRewriter.missed(checked).isPresent()) {
          // The next attempt compiles it again, and then its expression is left to the job.
          cache.remove(entry.getKey());
          swapped = true;
          continue;
        }
        if (!checked.equals(code)) {
          compiled =
              CompileUtils.compile(
                  compiled.getClassLoader().getParent(), compiled.getName(), checked);
          cache.put(entry.getKey(), compiled);
          swapped = true;
        }
        CHECKED.add(compiled);
      }
    }
    return swapped;
  }
}
