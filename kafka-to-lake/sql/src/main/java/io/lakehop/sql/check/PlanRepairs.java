package io.lakehop.sql.check;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.UdfStreamOperatorFactory;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.codesplit.JavaCodeSplitter;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.table.runtime.operators.aggregate.GroupAggFunction;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/**
 * Repairs or refuses a job that Flink SQL has planned, where it would silently give wrong values.
 * Flink 1.20 has no hook for that and hides its planner's classes, so this goes by the operators'
 * descriptions and reaches into their fields.
 */
public final class PlanRepairs {
  /**
   * Beside a correlated subquery, the planner drops the constant that an EXISTS is grouped by. The
   * aggregate that remains has no column, and must give no row while it has no input.
   */
  private static final Pattern LOST_ITS_GROUP =
      Pattern.compile("Aggregate\\((isMerge=\\[\\w+], )?select=\\[]\\)");

  private static final Pattern GROUP_AGGREGATE =
      Pattern.compile("(\\[\\d+]:)?\\w*GroupAggregate\\(");

  private static final Pattern SKIPS_ROWS =
      Pattern.compile(
          "\\[\\d+]:((Sort)?Limit\\(.*\\boffset=\\[[1-9]|Rank\\(.*\\brankStart=(?!1\\b)(?!.*\\bselect=\\[.*\\bw\\d+\\$o\\d+))",
          Pattern.DOTALL);

  private PlanRepairs() {}

  /** Refuses a derived table's step if it skips rows, which Flink accepts and then gets wrong. */
  public static void checkDerived(Transformation<?> step) {
    if (SKIPS_ROWS.matcher(requireNonNullElse(step.getDescription(), "")).lookingAt()) {
      throw badQuery(
          "Its query skips the first rows of an order, which Flink gets wrong once rows change. Select ROW_NUMBER() as a column, keep the rows up to the last that you want, and skip the first when you read.");
    }
  }

  /** Repairs the job in place, idempotently. Throws a {@link TableProblem} if it can't. */
  public static StreamGraph of(StreamGraph job) throws IOException, IllegalAccessException {
    try (ObjectOutputStream finder = new CodeFinder()) {
      for (StreamNode step : job.getStreamNodes()) {
        if (!LOST_ITS_GROUP.matcher(requireNonNullElse(step.getOperatorDescription(), "")).find()) {
          keepRowIfUngrouped(step);
        } else if (job.getJobType() == JobType.BATCH) {
          throw badQuery(
              "Beside a correlated subquery, Flink would take an EXISTS of no rows for true. Write the one that is not correlated as (SELECT COUNT(*) FROM ...) > 0.");
        }
        finder.writeObject(step.getOperatorFactory());
      }
    }
    return job;
  }

  private static void keepRowIfUngrouped(StreamNode step) throws IllegalAccessException {
    if (!(step.getStateKeySerializer() instanceof RowDataSerializer key && key.getArity() == 0)) {
      return;
    }
    if (step.getOperatorFactory() instanceof UdfStreamOperatorFactory<?> factory
        && factory.getUserFunction() instanceof GroupAggFunction original) {
      FieldUtils.writeField(
          step,
          "operatorFactory",
          SimpleOperatorFactory.of(new UngroupedAggregate(original)),
          true);
    }
    if (GROUP_AGGREGATE.matcher(requireNonNullElse(step.getOperatorDescription(), "")).lookingAt()
        && !(step.getOperatorFactory() instanceof SimpleOperatorFactory<?> simple
            && simple.getOperator() instanceof UngroupedAggregate)) {
      throw badQuery(
          "In mini-batches, Flink's aggregate with no GROUP BY would lose its row while it has no input. Set table.exec.mini-batch.enabled to false.");
    }
  }

  /** Finds all generated code by serializing the operators, which each keep it in other fields. */
  private static final class CodeFinder extends ObjectOutputStream {
    CodeFinder() throws IOException {
      super(OutputStream.nullOutputStream());
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object part) throws IOException {
      if (part instanceof GeneratedClass<?> generated) {
        checkArithmetic(generated);
      }
      return part;
    }

    private static void checkArithmetic(GeneratedClass<?> generated) throws IOException {
      String code = CodeRewriter.of(generated.getCode());
      Optional<String> missed = CodeRewriter.missed(code);
      if (missed.isPresent()) {
        throw badQuery(
            "Flink could get an expression wrong, and its code for it can't be mended. Write the expression in another way, and please report it with this line: %.300s"
                .formatted(missed.get()));
      }
      if (code.equals(generated.getCode())) {
        return;
      }
      try {
        FieldUtils.writeField(generated, "code", code, true);
        FieldUtils.writeField(
            generated,
            "splitCode",
            JavaCodeSplitter.split(
                code,
                TableConfigOptions.MAX_LENGTH_GENERATED_CODE.defaultValue(),
                TableConfigOptions.MAX_MEMBERS_GENERATED_CODE.defaultValue()),
            true);
      } catch (IllegalAccessException e) {
        throw new IOException(e);
      }
    }
  }
}
