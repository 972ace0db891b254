package io.lakehop.load.shop;

import io.lakehop.load.run.WorkerThreads;
import io.lakehop.model.error.LakehopException;

/**
 * The kind of changes that a workload makes, and how they are grouped.
 *
 * @param transactionRows the rows in a transaction; 0 for 20, or fewer at a low rate
 * @param statementRows how many rows one INSERT or UPDATE may take
 * @param ordersOnly whether customers and products are left alone
 * @param onTheClock whether an updated order gets the server's time, and not one from the seed
 */
public record Traffic(
    Mix mix,
    KeyDistribution keys,
    int threads,
    int transactionRows,
    int statementRows,
    boolean ordersOnly,
    boolean onTheClock) {
  public static final Traffic USUAL = of(Mix.DEFAULT);
  private static final int MOST_TRANSACTION_ROWS = 1_000_000;
  private static final int MOST_STATEMENT_ROWS = 10_000;

  public Traffic {
    WorkerThreads.checkThreads(threads);
    if (transactionRows < 0 || transactionRows > MOST_TRANSACTION_ROWS / threads) {
      throw LakehopException.usage(
          "--transaction-rows can't be %d. Give 1 to %d, which is a million for all threads."
              .formatted(transactionRows, MOST_TRANSACTION_ROWS / threads));
    }
    if (statementRows < 1 || statementRows > MOST_STATEMENT_ROWS) {
      throw LakehopException.usage(
          "--statement-rows can't be %d. Give 1 to %d."
              .formatted(statementRows, MOST_STATEMENT_ROWS));
    }
  }

  /** One thread, which changes any row of any table, each with a statement of its own. */
  public static Traffic of(Mix mix) {
    return new Traffic(mix, KeyDistribution.UNIFORM, 1, 0, 1, false, false);
  }
}
