package io.lakehop.iceberg.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class SideCompactionTest {
  @Test
  void theRoundWaitsForItAndGetsItsFailure() throws Exception {
    CountDownLatch begun = new CountDownLatch(1);
    Thread round = Thread.currentThread();
    SideCompaction side =
        new SideCompaction(
                () -> {
                  begun.countDown();
                  await().until(() -> round.getState() == Thread.State.BLOCKED);
                  throw new IOException("the disk is full");
                })
            .start();
    begun.await();

    assertThatThrownBy(side::close).isInstanceOf(IOException.class).hasMessage("the disk is full");
  }

  @Test
  void itSeesAnInterruptOfTheWaitingRound() throws Exception {
    CountDownLatch begun = new CountDownLatch(1);
    Thread round = Thread.currentThread();
    SideCompaction side =
        new SideCompaction(
                () -> {
                  begun.countDown();
                  await().until(() -> round.getState() == Thread.State.BLOCKED);
                  round.interrupt();
                  throw new IOException("interrupted: " + Thread.currentThread().isInterrupted());
                })
            .start();
    begun.await();
    Throwable failure = catchThrowable(side::close);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(failure).hasMessage("interrupted: true");
  }
}
