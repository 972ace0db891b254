package io.lakehop.cli;

import io.lakehop.cli.print.PlanText;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.verify.check.Plan;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description =
        "Tests every connection, privilege, server setting and table, and prints the plan. Changes nothing.")
final class CheckCommand implements Callable<Integer> {

  @Mixin private ConfigOption config;

  @Mixin private JsonOption json;

  @Override
  public Integer call() {
    Plan plan = Plan.makeDespiteKafka(config.read(ConfigReader.partsIn(config.file())));
    json.print(plan, () -> PlanText.of(plan));
    plan.throwKafkaRefusal();
    return plan.hasProblems() ? 1 : 0;
  }
}
