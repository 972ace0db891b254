package io.lakehop.sql.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptTest {
  @Test
  void aSemicolonEndsAStatementOnlyOutsideQuotesCommentsAndSets() {
    List<Script.Statement> script =
        Script.split(
            "\uFEFF-- it's; first\r\nselect 'a'';', `a;b` /* ; */ from t /*+ OPTIONS('a'=';') */ ;;\r\n\r\n"
                + "execute statement set begin insert into a select case when x then 1 end; insert into b values (1); end; // isn't; code\nSHOW  tables -- ;\n");
    assertThat(script)
        .extracting(Script.Statement::text)
        .containsExactly(
            "select 'a'';', `a;b` /* ; */ from t /*+ OPTIONS('a'=';') */",
            "execute statement set begin insert into a select case when x then 1 end; insert into b values (1); end",
            "SHOW  tables");
    assertThat(script).extracting(Script.Statement::line).containsExactly(2, 4, 5);
    assertThat(script.get(2))
        .isEqualTo(new Script.Statement("SHOW  tables", 5, "SHOW TABLES", false));
  }

  @Test
  void whatIsNotClosedRunsToTheEnd() {
    assertThat(Script.split("select 'a; select 2;"))
        .singleElement()
        .matches(statement -> !statement.isEnded());
    assertThat(Script.split("select 1 /* a; select 2;"))
        .singleElement()
        .matches(statement -> !statement.isEnded());
    assertThat(Script.split(" ; -- nothing")).isEmpty();
  }

  @Test
  void theOlderSpellingOfAStatementSetIsOneStatement() {
    assertThat(
            Script.split("begin statement set /* ; */ ;\nINSERT INTO a SELECT 1;\nend; SELECT 2"))
        .extracting(Script.Statement::forFlink)
        .containsExactly("EXECUTE STATEMENT SET BEGIN\nINSERT INTO a SELECT 1;\nend", "SELECT 2");
  }
}
