package io.lakehop.model.config;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Opens a YAML file. Its messages give a line's number and never its text, which may be secret. */
final class YamlFile {
  static final int MAX_CHARACTERS = 3_000_000;
  static final int MAX_DEPTH = 20;

  private YamlFile() {}

  static @Nullable Node compose(Path file) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(MAX_CHARACTERS);
    options.setNestingDepthLimit(MAX_DEPTH);
    options.setMergeOnCompose(true);
    options.setMaxAliasesForCollections(10_000);
    try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
      Parser parser = new AliasLimits(file, new ParserImpl(new StreamReader(reader), options));
      return new Composer(parser, new Resolver(), options).getSingleNode();
    } catch (NoSuchFileException e) {
      throw LakehopException.usage(
          "There is no config file " + file + ". Write one with `lakehop init`, or pass -c FILE.");
    } catch (MarkedYAMLException e) {
      throw LakehopException.usage(
          "%s line %d: this is not valid YAML%s. Use plain spaces, not tabs or no-break spaces, and put quotes around a value that starts with a symbol, holds `: `, or holds ${...} inside { } or [ ]."
              .formatted(
                  file,
                  e.getProblemMark().getLine() + 1,
                  e.getContext() == null ? "" : " (" + e.getContext() + ")"));
    } catch (IOException | YAMLException e) {
      throw LakehopException.usage(
          e.getCause() instanceof CharacterCodingException
              ? file + " is not UTF-8 text. Save it as UTF-8."
              : "Can't read " + file + " as a config file: " + Causes.summary(e));
    }
  }
}
