#include "engine/sql/table_clauses.h"

#include <fmt/format.h>

#include <charconv>

#include "diagnostics/located.h"

namespace drover::sql {
namespace {

using Format = TableFormat::Kind;

[[noreturn]] void refuse(std::string_view what, const Span& span, std::string hint = {}) {
  throw Error(Fault::Definition, fmt::format("{} is not supported", what), span, std::move(hint));
}

// Hive's escapes: \t, \n, \001, \u0001.
std::string unescaped(const Token& literal) {
  const std::string text = literal.value();
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
      continue;
    }
    const char escape = text[++i];
    if (isDigit(escape) || escape == 'u') {
      const size_t start = i + (escape == 'u');
      const char* end = text.data() + std::min(text.size(), start + (escape == 'u' ? 4 : 3));
      unsigned code = 0;
      i = std::from_chars(text.data() + start, end, code, escape == 'u' ? 16 : 8).ptr - text.data() - 1;
      if (code == 0 || code > 127) refuse("a delimiter that is NUL or outside ASCII", literal.span);
      plain += static_cast<char>(code);
    } else {
      plain += escape == 't' ? '\t' : escape == 'n' ? '\n' : escape == 'r' ? '\r' : escape;
    }
  }
  return plain;
}

// Hive reads a number as the delimiter's code: '1' is \001.
std::string delimiterOf(const Token& literal) {
  std::string text = unescaped(literal);
  unsigned code = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), code);
  if (problem == std::errc() && end == text.data() + text.size() && code > 0 && code < 128)
    return {static_cast<char>(code)};
  if (text.size() != 1) throw Error(Fault::Definition, "a delimiter is one ASCII character", literal.span);
  return text;
}

HiveType readType(TokenReader& reader) {
  const Span place = reader.place();
  std::string text;
  for (int depth = 0; !reader.atEnd() && (depth > 0 || !reader.sees(", comment not primary default"));) {
    const Token& token = reader.next("a type");
    depth += token.isAnyOf("< (") - token.isAnyOf("> )");
    if (token.isName() && !text.empty() && isWordCharacter(text.back())) text += ' ';
    text += token.value();
  }
  if (text.empty()) reader.fail("a type");
  return locatedAt(place, [&] { return HiveType::parse(text); });
}

void readDelimited(TokenReader& reader, TableFormat& format) {
  while (true) {
    const Span place = reader.place();
    if (reader.accept("FIELDS TERMINATED BY")) {
      format.delimiter = delimiterOf(reader.string("the delimiter"));
    } else if (reader.accept("COLLECTION ITEMS TERMINATED BY")) {
      format.collectionDelimiter = delimiterOf(reader.string("the delimiter"));
    } else if (reader.accept("MAP KEYS TERMINATED BY")) {
      format.mapKeyDelimiter = delimiterOf(reader.string("the delimiter"));
    } else if (reader.accept("LINES TERMINATED BY")) {
      if (delimiterOf(reader.string("the line end")) != "\n") refuse("a line end other than \\n", place);
    } else if (reader.accept("NULL DEFINED AS")) {
      format.nullAs = unescaped(reader.string("the text of null"));
    } else if (reader.accept("ESCAPED BY")) {
      refuse("ESCAPED BY", place, "STORED AS CSV reads fields in quotes");
    } else {
      return;
    }
  }
}

// Properties that tune Hive, such as orc.compress, change no row and are passed over.
void readProperties(TokenSpan list, TableDefinition& definition, TableFormat& format) {
  for (const TokenSpan property : splitOuter(list, ",")) {
    TokenReader reader(property);
    const Token& key = reader.string("a property");
    reader.expect("=");
    const Token& value = reader.string("its value");
    reader.expectEnd();

    const std::string name = lowerCase(key.value());
    const auto onlyTakes = [&](std::string_view usual) {
      if (unescaped(value) != usual) refuse(fmt::format("a {} other than {}", key.value(), usual), value.span);
    };
    if (name == "skip.header.line.count") {
      format.header = value.value() != "0";
      if (*format.header) onlyTakes("1");
    } else if (name == "skip.footer.line.count") {
      onlyTakes("0");
    } else if (name == "quotechar" || name == "escapechar") {
      onlyTakes("\"");
    } else if (name == "serialization.encoding" && lowerCase(value.value()) != "utf-8") {
      onlyTakes("UTF-8");
    } else if (name == "separatorchar" || name == "field.delim") {
      format.delimiter = delimiterOf(value);
    } else if (name == "serialization.null.format") {
      format.nullAs = unescaped(value);
    } else if (name == "comment") {
      definition.description = value.value();
    }
  }
}

Format formatOfSerde(const Token& serde) {
  const std::string name = lowerCase(serde.value());
  if (name.ends_with("csvserde")) return Format::Csv;
  if (name.ends_with("jsonserde")) return Format::Json;
  if (name.ends_with("lazysimpleserde")) return Format::Hive;
  if (name.ends_with("orcserde")) return Format::Orc;
  if (name.ends_with("parquethiveserde")) return Format::Parquet;
  refuse(fmt::format("the SerDe {}", serde.text), serde.span);
}

// Nothing for a text file: its ROW FORMAT says more.
std::optional<Format> readStoredAs(TokenReader& reader) {
  const Token& name = reader.name("a file format");
  if (name.is("inputformat")) {
    const Token& input = reader.string("a class");
    reader.expect("OUTPUTFORMAT");
    reader.string("a class");
    if (input.value().ends_with("OrcInputFormat")) return Format::Orc;
    if (input.value().ends_with("ParquetInputFormat")) return Format::Parquet;
    if (!input.value().ends_with(".TextInputFormat")) refuse(input.text, input.span);
    return std::nullopt;
  }
  if (name.is("textfile")) return std::nullopt;
  if (name.isAnyOf("orc orcfile")) return Format::Orc;
  if (name.isAnyOf("parquet parquetfile")) return Format::Parquet;
  if (name.isAnyOf("json jsonfile")) return Format::Json;
  if (name.is("csv")) return Format::Csv;
  refuse(fmt::format("STORED AS {}", name.text), name.span, "there are TEXTFILE, ORC, PARQUET, JSONFILE and CSV");
}

}  // namespace

std::vector<TableField> readColumns(TokenSpan list) {
  std::vector<TableField> fields;
  for (TokenReader reader(list); !reader.atEnd();) {
    const Token& name = reader.name("a column's name");
    if (findField(fields, name.value())) {
      throw Error(Fault::Definition, fmt::format("there are two columns named '{}'", name.value()), name.span);
    }
    fields.push_back({lowerCase(name.value()), readType(reader)});
    if (reader.sees("not primary default")) {
      refuse("a constraint", reader.place(), "a view's `checks` has notNull and unique");
    }
    if (reader.accept("COMMENT")) fields.back().description = reader.string("the comment").value();
    if (!reader.atEnd()) reader.expect(",");
  }
  return fields;
}

PartitionSpec readPartitionSpec(TokenReader& outer) {
  PartitionSpec spec;
  if (!outer.accept("PARTITION")) return spec;
  for (const TokenSpan part : splitOuter(outer.bracketed("the partition"), ",")) {
    TokenReader reader(part);
    auto& value = spec.emplace_back(reader.name("a partition column").value(), std::nullopt).second;
    if (reader.atEnd()) continue;
    reader.expect("=");
    reader.accept("DATE");
    value = reader.accept("-") ? "-" : "";
    if (reader.seesKind(Token::Kind::Word)) reader.fail("a string or a number");
    const Token& literal = reader.next("a value");
    *value += literal.text.starts_with('(') ? literal.text.substr(1, literal.text.size() - 2) : literal.value();
    reader.expectEnd();
  }
  return spec;
}

void readTableClauses(TokenReader& reader, TableDefinition& definition) {
  const Span start = reader.place();
  const TableFormat untouched{Format::Hive};
  TableFormat format = untouched;
  bool chosen = false;
  while (true) {
    chosen |= reader.sees("row stored");
    if (reader.accept("COMMENT")) {
      definition.description = reader.string("the comment").value();
    } else if (reader.accept("PARTITIONED BY")) {
      definition.partitionFields = readColumns(reader.bracketed("the partition columns"));
    } else if (reader.accept("CLUSTERED BY")) {  // buckets only make Hive's joins faster
      reader.until("buckets");
      reader.expect("BUCKETS");
    } else if (reader.accept("ROW FORMAT DELIMITED")) {
      readDelimited(reader, format);
    } else if (reader.accept("ROW FORMAT SERDE")) {
      format.kind = formatOfSerde(reader.string("a class"));
    } else if (reader.accept("WITH SERDEPROPERTIES") || reader.accept("TBLPROPERTIES")) {
      readProperties(reader.bracketed("the properties"), definition, format);
    } else if (reader.accept("STORED AS")) {
      format.kind = readStoredAs(reader).value_or(format.kind);
    } else if (reader.accept("LOCATION")) {
      definition.location = reader.string("a path").value();
    } else if (reader.sees("stored skewed")) {
      refuse(reader.sees("stored") ? "STORED BY" : "SKEWED BY", start);
    } else {
      break;
    }
  }
  if (!chosen && format == untouched) return;
  if (format.kind == Format::Csv) format.header = format.header.value_or(false);
  const bool hasDelimiters = format.kind == Format::Csv || format.kind == Format::Hive;
  definition.layout.format = hasDelimiters ? format : TableFormat{format.kind};
}

}  // namespace drover::sql
