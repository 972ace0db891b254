package io.lakehop.load;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Sends a plan's events in bursts. The limits count what is sent, and progress what is written. */
final class EventRun {
  private static final int LARGEST_BURST = 1_000;
  private static final int BURSTS_PER_SECOND = 100;

  private final EventPlan plan;
  private final TopicWriter writer;
  private final Supplier<byte[]> events;
  private final ProgressMeter meter;

  EventRun(EventPlan plan, TopicWriter writer, Consumer<Progress> progress) {
    this.plan = plan;
    this.writer = writer;
    this.events = plan.source();
    this.meter =
        new ProgressMeter(
            "Sending to " + writer.topic(),
            OptionalLong.of(plan.count()),
            plan.duration(),
            progress);
  }

  EventResult run(BooleanSupplier stop) {
    Pacer pacer = new Pacer(plan.perSecond());
    while (eventsLeft() > 0 && meter.hasTimeLeft() && !writer.hasFailed() && !stop.getAsBoolean()) {
      Duration wait = pacer.waitAt(meter.elapsed());
      if (wait.isZero()) {
        long size = Math.min(burstSize(), eventsLeft());
        send(size);
        pacer.did(size, meter.elapsed());
      } else {
        Pacer.pause(wait);
      }
      countAnswers();
    }
    writer.finish();
    countAnswers();
    meter.finish();
    return new EventResult(
        writer.topic(), writer.partitions(), meter.done(), meter.elapsed(), plan.times());
  }

  private long eventsLeft() {
    return plan.count() - writer.sent();
  }

  private int burstSize() {
    return plan.perSecond() == 0
        ? LARGEST_BURST
        : Math.max(1, Math.min(LARGEST_BURST, plan.perSecond() / BURSTS_PER_SECOND));
  }

  private void send(long size) {
    // Each send to a broker that is away can block for seconds before it fails.
    for (long i = 0; i < size && !writer.hasFailed(); i++) {
      writer.send(events.get());
    }
  }

  private void countAnswers() {
    meter.add(writer.acknowledged() - meter.done());
  }
}
