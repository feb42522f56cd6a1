#include "engine/sql/binder.h"

#include <fmt/format.h>

#include <map>

#include "diagnostics/located.h"
#include "engine/sql/parquet_tables.h"
#include "engine/sql/pruning.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_types.h"
#include "engine/tables/table_loader.h"

namespace drover::sql {
namespace {

duck::SourceFunction::Input inputOf(const Table& table, std::vector<size_t> partitions, Context& context) {
  const std::vector<TableField> fields = allFields(table);
  const std::shared_ptr<Loader> loader = makeTableLoader(table, context);
  duck::SourceFunction::Input input;
  input.columns = pigRowType(fields, Timestamps::AsText).fields();
  for (const TableField& field : fields) input.tableTypes.push_back(field.type);
  input.expectedRows = loader->open({{}, partitions})->expectedRows();
  input.open = [loader, columns = input.columns,
                partitions = std::move(partitions)](const std::vector<size_t>& wanted) {
    ScanRequest request{{}, partitions};
    for (const size_t i : wanted) request.columns.push_back({static_cast<int>(i), columns[i].type, columns[i].name});
    return std::shared_ptr<Source>(loader->open(request));
  };
  return input;
}

}  // namespace

Tokens Binder::bind(const Statement& statement, Purpose purpose) {
  searches_.clear();
  for (const Scan& scan : std::exchange(scans_, {})) session_.forgetTable(scan.table.name);
  session_.engine().sources.clear();
  session_.use(statement.names.database);

  const References references = findReferences(statement.query);
  const TableReference whole;
  std::map<std::string, std::vector<const TableReference*>> tables;
  for (const std::string& name : kept_) tables[name].push_back(&whole);
  for (const TableReference& reference : references.tables) {
    if (const auto name = statement.names.tableNamed(reference.name)) tables[*name].push_back(&reference);
  }
  for (const auto& [name, mentions] : tables) {
    locatedAt(mentions.back()->span, [&] { bindTable(name, mentions, purpose); });
  }
  if (purpose == Purpose::Run) {
    for (const TokenSpan paths : references.files) noteFiles(paths);
  }
  return searches_.expand(statement.query, purpose);
}

std::optional<TypedQuery> Binder::bindQuery(const Statement& statement, Purpose purpose, Sums sums) {
  Tokens query = bind(statement, purpose);
  auto columns = session_.describe(query);
  if (!columns && purpose != Purpose::Run) return std::nullopt;
  if (!columns) {
    session_.execute(SqlBuilder(statement.span) << "CREATE OR REPLACE TEMP TABLE \"#pivot\" AS" << query);
    query = (SqlBuilder(statement.span) << "SELECT * FROM \"#pivot\"").tokens;
    columns = session_.describe(query);
  }
  return withHiveTypes(query, *columns, sums);
}

void Binder::keepTablesOf(const Statement& statement) {
  for (const TableReference& reference : findReferences(statement.query).tables) {
    if (const auto name = statement.names.tableNamed(reference.name)) kept_.insert(*name);
  }
}

void Binder::bindTable(const std::string& name, const std::vector<const TableReference*>& references, Purpose purpose) {
  auto found = setup_.catalog ? setup_.catalog->findTable(name) : std::nullopt;
  if (!found) {
    if (!references.back()->name.empty()) checkExists(*references.back());
    return;
  }
  Table table = withFieldsOfFiles(std::move(*found), context_);
  table.name = name;
  if (purpose == Purpose::Run || table.layout.fields.empty()) requireData(table);
  table.absence.clear();
  if (table.layout.fields.empty()) {
    throw Error(Fault::Definition, fmt::format("the fields of table {} are not known", name), {},
                "declare its view's `fields`");
  }
  std::vector<size_t> partitions;
  if (purpose == Purpose::Run || purpose == Purpose::Explain)
    partitions = neededPartitions(table, references, session_, context_);
  const auto direct = parquetSource(table, partitions, session_, context_);
  session_.defineTable(name, direct ? *direct : session_.engine().sources.add(inputOf(table, partitions, context_)));
  scans_.push_back({std::move(table), partitions.size()});
}

// A name that is not ours may be DuckDB's, as information_schema.tables is.
void Binder::checkExists(const TableReference& reference) {
  try {
    session_.describe(SqlBuilder(reference.span) << "SELECT 1 FROM" << reference.name);
  } catch (const Error&) {
    requireTable(setup_.catalog, reference.name);
    throw;
  }
}

// A path may be computed, so DuckDB is asked what the expression gives.
void Binder::noteFiles(TokenSpan paths) {
  SqlBuilder query(spanOf(paths));
  if (paths.size() == 1 && paths[0].kind == Token::Kind::QuotedName) {
    query << "SELECT" << duck::quoteText(paths[0].value());
  } else {
    query << "SELECT file FROM glob(" << paths << ")";
  }
  try {
    for (const auto& row : collectRows(session_, query, context_).rows) {
      const Path pattern = (context_.settings.directory / *row[0]).lexically_normal();
      if (setup_.catalog) setup_.catalog->willRead(pattern);
      for (const Path& file : expandGlob(pattern)) context_.noteInput(file);
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::Cancelled) throw;  // any other is for the query itself to report
  }
}

}  // namespace drover::sql
