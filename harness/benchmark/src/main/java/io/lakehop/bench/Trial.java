package io.lakehop.bench;

import io.lakehop.bench.check.RunFailure;
import io.lakehop.load.run.Limits;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.model.error.MySqlErrors;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * One workload of whole commands, as users run them, and its figures. Each of its pipelines ends
 * with a {@code verify}.
 */
final class Trial {
  final BenchEnvironment env;
  private final Scenario work;
  private final List<Figure> figures = new ArrayList<>();

  private Trial(BenchEnvironment env, Scenario work) {
    this.env = env;
    this.work = work;
  }

  static List<Figure> measure(BenchEnvironment env, Scenario work) throws IOException {
    Trial trial = new Trial(env, work);
    System.err.println(work.title() + ".");
    try {
      TrialPipeline.warmUp(trial, "warm_" + work.key());
      switch (work) {
        case IDLE -> new SmallTables(trial).idle();
        case COMMIT -> new SmallTables(trial).oneRow();
        case TABLES -> new SmallTables(trial).allChanging();
        case COMMANDS -> new LargeTable(trial).commands();
        case SCALE -> new LargeTable(trial).scale();
        case SHAPES -> new TableShapes(trial).measure();
        default -> new ScatteredUpdates(trial).measure();
      }
      return trial.figures;
    } catch (RunFailure failure) {
      return List.of(new Figure(work, String.valueOf(failure.getMessage()), null, ""));
    } catch (SQLException e) {
      throw MySqlErrors.explain(
          e, env.servers.requireWriter().address(), env.servers.requireWriter().user());
    }
  }

  void add(String what, double value, String unit) {
    Figure figure = new Figure(work, what, value, unit);
    figures.add(figure);
    System.err.println(String.join(": ", figure.cells()));
  }

  ShopWorkload fill(String database, int tables, long rows) {
    ShopWorkload shop =
        new ShopWorkload(env.servers.requireWriter(), database, 1, new ShopShape(tables, 0, false));
    shop.fill(rows, env.stop, progress -> {});
    return shop;
  }

  /** Updates orders that are spread over the whole table. */
  void update(ShopWorkload shop, Limits limits) {
    shop.change(limits, env.sizes.traffic(false), env.stop, progress -> {});
  }

  void execute(String... statements) throws SQLException {
    try (Connection connection = env.servers.requireWriter().connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
