package io.lakehop.load;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.load.events.EventPlan;
import io.lakehop.load.events.EventTimes;
import io.lakehop.load.events.EventTopic;
import io.lakehop.load.events.EventWorkload;
import io.lakehop.load.events.ProducerTuning;
import io.lakehop.load.run.Progress;
import io.lakehop.model.config.Settings;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The subcommands of {@code load} that write to Kafka. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class EventCommand implements Callable<Integer> {
  private static final Duration DEFAULT_SPAN = Duration.ofDays(7);

  @Command(
      name = "clicks",
      header = "Sends clicks to Kafka, as TSV.",
      description = {
        "Sends 10,000,000 records unless --count says otherwise. Each holds a uid, a course (0-99),"
            + " a device (0-2) and a time in milliseconds since the epoch.",
        ""
      })
  static final class Clicks extends EventCommand {
    Clicks() {
      super(EventWorkload.CLICKS);
    }
  }

  @Command(
      name = "product-views",
      header = "Sends product views to Kafka, as JSON.",
      description = {
        "Sends 1,000,000 records unless --count says otherwise. Each holds user_id, product_id,"
            + " category, price, referrer (sometimes null) and viewed_at.",
        ""
      })
  static final class ProductViews extends EventCommand {
    ProductViews() {
      super(EventWorkload.PRODUCT_VIEWS);
    }
  }

  private final EventWorkload workload;

  @Mixin private TopicOptions destination;

  @Option(names = "--count", paramLabel = "N", description = "Stop after this many records.")
  private @Nullable Long count;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "0",
      description =
          "Records per second, or 0 for no limit. With a rate, and neither --from nor --span, event"
              + " times are the clock's. Default: ${DEFAULT-VALUE}.")
  private int rate;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "Stop after this long, such as 30s or 5m, if --count is not reached first.")
  private @Nullable String duration;

  @Option(
      names = "--threads",
      paramLabel = "N",
      defaultValue = "1",
      description = "Producers that share the rate and the count. Default: ${DEFAULT-VALUE}.")
  private int threads;

  @Option(
      names = "--seed",
      paramLabel = "N",
      defaultValue = "1",
      description =
          "With --from, the same seed and options give the same records. Default: ${DEFAULT-VALUE}.")
  private long seed;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description =
          "The first event's time, such as 2025-01-06 or 2025-01-06T08:30:00Z."
              + " Default: --span before now.")
  private @Nullable String from;

  @Option(
      names = "--span",
      paramLabel = "DURATION",
      description = "Event times rise evenly over this long. Default: 7d.")
  private @Nullable String span;

  // Takes all words up to the next option, or picocli would echo part of an unquoted secret.
  @Option(
      names = "--producer",
      paramLabel = "KEY=VALUE",
      arity = "1..*",
      hideParamSyntax = true,
      description = "A setting for Kafka's producer, such as linger.ms=5. May be repeated.")
  private List<String> producer = new ArrayList<>();

  @Mixin private Terminal terminal;

  EventCommand(EventWorkload workload) {
    this.workload = workload;
  }

  @Override
  public Integer call() {
    return terminal.run(this::run);
  }

  private Result run(BooleanSupplier stop, Consumer<Progress> progress) {
    terminal.refuseParentOptions();
    EventPlan plan =
        new EventPlan(
            workload,
            seed,
            times(),
            requireNonNullElse(count, workload.defaultCount()),
            rate,
            OptionValues.duration("--duration", duration),
            threads);
    Settings given = ProducerSettings.parse(producer);
    EventTopic topic = destination.resolve(workload.defaultTopic(), given);
    ProducerTuning tuning = new ProducerTuning(topic.kafka().properties(), given);
    try {
      return Result.ofEvents(topic.name(), plan.times(), plan.run(topic, tuning, stop, progress));
    } catch (LakehopException e) {
      throw ProducerSettings.hideValues(given, e);
    }
  }

  private EventTimes times() {
    Optional<Instant> start = OptionValues.time("--from", from);
    Optional<Duration> given = OptionValues.duration("--span", span);
    if (rate > 0 && start.isEmpty() && given.isEmpty()) {
      return new EventTimes.Live();
    }
    Duration length = given.orElse(DEFAULT_SPAN);
    return new EventTimes.Spread(
        start.orElseGet(() -> Instant.now().minus(length)).truncatedTo(ChronoUnit.MILLIS), length);
  }
}
