// Tables reach Spark, and the result leaves it, as Parquet files: both sides already read and write every type that
// way.
#include "engine/spark/sql_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/located.h"
#include "engine/spark/runner.h"
#include "engine/sql/references.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_formats.h"
#include "engine/tables/destinations.h"

namespace drover::spark {
namespace {

constexpr TableFormat::Kind kParquet = TableFormat::Kind::Parquet;
constexpr std::string_view kAfterTable =
    "WHERE GROUP HAVING ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET WINDOW UNION EXCEPT INTERSECT MINUS JOIN INNER LEFT "
    "RIGHT FULL CROSS NATURAL SEMI ANTI ON USING LATERAL PIVOT UNPIVOT TABLESAMPLE SELECT";

struct ViewQuery {
  sql::Tokens tokens;
  std::vector<std::pair<Span, Table>> tables;  // for each mention
};

ViewQuery read(const SqlScript& script, const JobSetup& setup) {
  ViewQuery query{sql::tokenize(script, sql::Dialect::Spark)};
  sql::Tokens& tokens = query.tokens;
  while (!tokens.empty() && tokens.back().is(";")) tokens.pop_back();
  sql::requireBalancedBrackets(tokens);
  if (setup.outputs.size() != 1 || !sql::startsQuery(tokens) || sql::containsAnyOf(tokens, "; INSERT")) {
    throw Error(Fault::Definition, "on Spark, a sql view is one query with one output", {script.source});
  }
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!sql::isPathCall(tokens, at)) continue;
    throw Error(Fault::Definition, "Spark has no NPath", tokens[at].span, "give this view `engine: local`");
  }
  const auto references = sql::findReferences(tokens);
  if (!references.files.empty()) {
    throw Error(Fault::Definition, "on Spark, a sql view reads tables, not files", sql::spanOf(references.files[0]),
                "declare a view with that `location`");
  }
  for (const auto& mention : references.tables) {
    query.tables.emplace_back(mention.span,
                              locatedAt(mention.span, [&] { return requireTable(setup.catalog, mention.name); }));
  }
  return query;
}

struct Rewritten {
  std::string text;
  std::vector<Span> lines;
};

// The table whose mention starts at this token. The tokens that one var has spliced in share their place.
const Table* tableAt(const ViewQuery& query, size_t at) {
  const sql::Tokens& tokens = query.tokens;
  const bool isQualified = sql::isAt(tokens, at + 1, ".") && at + 2 < tokens.size();
  for (const auto& [span, table] : query.tables) {
    if (span.offset != tokens[at].span.offset) continue;
    const std::string written = tokens[at].value() + (isQualified ? "." + tokens[at + 2].value() : "");
    if (canonicalTableName(written) == canonicalTableName(table.name)) return &table;
  }
  return nullptr;
}

// The query, with the names of temporary views in the place of its tables'. Each space becomes a line end, so that the
// line of an error in Spark tells its place in the script.
Rewritten withViews(const ViewQuery& query, const std::map<std::string, std::string>& views) {
  const sql::Tokens& tokens = query.tokens;
  Rewritten result;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const sql::Token& token = tokens[at];
    if (token.afterSpace && at > 0) result.text += '\n';
    result.lines.insert(result.lines.end(), (token.afterSpace ? 1 : 0) + std::ranges::count(token.text, '\n'),
                        token.span);
    const Table* table = tableAt(query, at);
    if (!table) {
      result.text += token.text;
      continue;
    }
    if (sql::isAt(tokens, at + 1, ".")) at += 2;
    const bool hasAlias = at + 1 < tokens.size() && tokens[at + 1].isName() && !tokens[at + 1].isAnyOf(kAfterTable);
    const bool takesAlias = !hasAlias && !sql::isAt(tokens, at + 1, "TABLESAMPLE");
    result.text += views.at(table->name) + (takesAlias ? " AS " + tokens[at].text : "");
  }
  return result;
}

// Has the executors write all of a table's rows as a view's output.
RowDigest copyTable(const Table& table, const JobOutput& output, const std::string& name, Runner& runner,
                    Context& context) {
  const std::vector<TableField> fields = allFields(table);
  const Type row = pigRowType(fields, Timestamps::AsText);
  step::Load load{makeTableLoader(table, context)};
  for (const auto& [field, type] : row.fields())
    load.request.columns.push_back({static_cast<int>(load.request.columns.size()), type, field});
  const ending::Part store{{}, {output.folder, output.folder, row, true}, output, fields};
  return runner.store(store, [&] {
    runner.define({.name = name,
                   .task = Task{Feed::Splits, table, {makeNode(load, {})}, store},
                   .columns = {{"value", Kind::Bytes}}});
    return "SELECT * FROM " + name;
  });
}

}  // namespace

ScriptFacts inspectSql(const SqlScript& script, const JobSetup& setup) {
  const ViewQuery query = read(script, setup);
  ScriptFacts facts{.tokens = "spark ", .outputs = {setup.outputs[0].declared}};
  for (const sql::Token& token : query.tokens) facts.tokens += token.text + ' ';
  for (const auto& [span, table] : query.tables) facts.tablesRead.push_back({table.name, span});
  if (!facts.outputs[0].format) facts.outputs[0].format = TableFormat{kParquet};
  return facts;
}

JobReport runSql(const SqlScript& script, const JobSetup& setup, Sessions& sessions) {
  const ViewQuery query = read(script, setup);
  const JobOutput& output = setup.outputs[0];
  Context context(setup.settings, setup.observer);
  context.settings.properties["spark.sql.parquet.outputTimestampType"] = "TIMESTAMP_MICROS";
  Runner runner(sessions, setup.catalog, {}, context);
  std::filesystem::create_directories(output.folder);
  const TemporaryFolder scratch(output.folder, "copies-");

  std::map<std::string, std::string> views;
  Names names;
  for (const auto& [span, mentioned] : query.tables) {
    if (views.contains(mentioned.name)) continue;
    locatedAt(span, [&] {
      const Table table = withFieldsOfFiles(mentioned, context);
      if (table.layout.fields.empty())
        throw Error(Fault::Definition, fmt::format("table {} declares no fields", table.name));
      const std::string& view = views[table.name] = "_" + names.add(table.name);
      const JobOutput copy{scratch.path() / view.substr(1), table.name};
      copyTable(table, copy, "_copy" + view, runner, context);
      runner.defineFiles(view, {"file:" + copy.folder.string()}, "parquet");
    });
  }

  return locatedAt(sql::spanOf(query.tokens), [&] {
    const Path result = scratch.path() / "result.parquet";
    const auto [text, lines] = withViews(query, views);
    runner.write(text, "file:" + result.string(), "parquet", {}, &lines);
    const std::vector<Path> files = *visibleFiles(result);
    const Table rows{
        "the result", {fieldsOfFile(files.at(0), kParquet, context), TableFormat{kParquet}}, {}, {{{}, files}}};
    Destinations destinations(setup, context);
    destinations.bindOutput(0, {pigRowType(rows.layout.fields, Timestamps::AsText), rows.layout.fields},
                            TableFormat{kParquet});
    JobReport report{{{true, destinations.layouts()[0], copyTable(rows, output, "_result", runner, context)}},
                     context.inputs()};
    std::erase_if(report.filesRead, [&](const Path& file) { return std::ranges::contains(files, file); });
    return report;
  });
}

}  // namespace drover::spark
