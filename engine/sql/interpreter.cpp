#include "engine/sql/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/sql/lineage.h"
#include "engine/storage/table_types.h"
#include "engine/tables/table_sink.h"

namespace drover::sql {
namespace {

// A column that the query does not name, such as `count(*)`, gets a name by its place, as in Hive.
RowShape shapeOf(const TypedQuery& query) {
  RowShape shape{.fields = query.fields};
  for (size_t i = 0; i < shape.fields.size(); ++i) {
    std::string& name = shape.fields[i].name;
    std::ranges::replace(name, ' ', '_');
    const auto fits = [](char c) { return isWordCharacter(c) || (c & 0x80) != 0; };
    if (name.empty() || isDigit(name[0]) || !std::ranges::all_of(name, fits)) name = fmt::format("_c{}", i);
  }
  shape.row = pigRowType(shape.fields, Timestamps::AsText);
  return shape;
}

bool isOrdered(TokenSpan query) { return isAt(query, findOuter(query, "order") + 1, "by"); }

}  // namespace

Interpreter::Interpreter(Engine& engine, const JobSetup& setup)
    : setup_(setup),
      context_(setup.settings, setup.observer),
      session_(engine, context_, setup.observer.cancelled),
      binder_(session_, setup, context_),
      destinations_(setup, context_) {}

void Interpreter::execute(const Statement& statement, Purpose purpose, RowReceiver* rows) {
  try {
    context_.checkCancelled();
    std::visit([&](const auto& action) { perform(action, {statement, purpose, rows}); }, statement.action);
    context_.reportNulls();
  } catch (Error& error) {
    if (error.fault() == Fault::Definition) error.locate(statement.span);
    throw;
  }
}

std::vector<ColumnLineage> Interpreter::trace(const Statement& statement) {
  const auto query = binder_.bindQuery(statement, Purpose::Inspect, Sums::AsBigInt);
  if (!query) return {};
  const Tokens traced = binder_.bind(statement, Purpose::Trace);
  std::vector<Table> tables;
  for (const Binder::Scan& scan : binder_.scans()) tables.push_back(scan.table);
  return traceColumns(traced, fieldNames(shapeOf(*query).fields), tables, statement.names, session_, context_);
}

QuerySketch Interpreter::sketch(const Statement& statement) {
  const auto query = binder_.bindQuery(statement, Purpose::Inspect, Sums::AsDecimal);
  if (!query) return {};
  SqlBuilder sql(statement.span);
  sql << "EXPLAIN (FORMAT json)" << binder_.bind(statement, Purpose::Explain);
  return {query->fields, *collectRows(session_, sql, context_).rows.back().back()};
}

void Interpreter::store(const TypedQuery& query, const Destination& destination, const Step& step) {
  if (!step.runs()) return;
  const auto sink = destination.open(isOrdered(step.statement.query));
  pump(*readResult(session_, query, context_.settings.threads), *sink, context_);
}

void Interpreter::writeOutput(size_t index, const TableFormat& format, const Step& step) {
  bindsAnOutput_ = true;
  if (const auto query = binder_.bindQuery(step.statement, step.purpose, Sums::AsBigInt)) {
    store(*query, destinations_.bindOutput(index, shapeOf(*query), format), step);
  }
}

void Interpreter::list(const Listing& listing, const Step& step) {
  if (step.rows) listing.send(*step.rows);
}

void Interpreter::perform(const Select&, const Step& step) {
  if (!step.rows && !setup_.outputs.empty()) return writeOutput(0, {TableFormat::Kind::Parquet}, step);
  const auto query = binder_.bindQuery(step.statement, step.purpose, Sums::AsDecimal);
  if (step.rows) sendRows(*readResult(session_, *query, 1), query->fields, Nesting::Json, context_, *step.rows);
}

void Interpreter::perform(const Explain& explain, const Step& step) {
  if (!step.rows) return perform(Select{}, {step.statement, Purpose::Inspect});
  const Tokens query = binder_.bind(step.statement, explain.analyze ? Purpose::Run : Purpose::Explain);
  Listing plan{{"plan"}};
  for (const auto& [table, partitionsRead] : binder_.scans()) {
    plan.rows.push_back({table.partitionFields.empty() ? fmt::format("reads {}", table.name)
                                                       : fmt::format("reads {}: {} of {} partitions", table.name,
                                                                     partitionsRead, table.partitions.size())});
  }
  if (std::ranges::any_of(query, [](const Token& token) { return token.text.starts_with("\"#npath"); })) {
    plan.rows.push_back({"sorts the input of NPath into #npath, and matches it in one pass"});
  }
  SqlBuilder sql(step.statement.span);
  for (const auto& row :
       collectRows(session_, sql << (explain.analyze ? "EXPLAIN ANALYZE" : "EXPLAIN") << query, context_).rows) {
    for (const auto line : std::views::split(trimmed(*row.back()), '\n'))
      plan.rows.push_back({{line.begin(), line.end()}});
  }
  list(plan, step);
}

void Interpreter::perform(const CreateTable& create, const Step& step) {
  const bool fromQuery = !step.statement.query.empty();
  auto definition = newTable(create, fromQuery, setup_, context_);
  if (!definition || !step.runs()) return;
  if (!fromQuery) return setup_.editor->create(*definition)->commit();

  TypedQuery query = *binder_.bindQuery(step.statement, step.purpose, Sums::AsBigInt);
  Table table{definition->name, definition->layout, definition->partitionFields};
  if (!table.layout.fields.empty()) query = project(query.sql, insertedColumns({}, table, query.fields));
  RowShape shape = shapeOf(query);
  for (TableField& field : shape.fields) field.name = lowerCase(field.name);
  const StaticValues dynamic(table.partitionFields.size());
  const RowMatch match = RowMatch::byPosition(shape, table, dynamic);
  definition->layout.fields = table.layout.fields = match.fields();
  const auto open = [&](bool ordered) {
    return writeIntoTable(setup_.editor->create(*definition), table, dynamic, match, ordered, context_);
  };
  store(query, {open}, step);
}

void Interpreter::perform(const Insert& insert, const Step& step) {
  const auto output = destinations_.outputNamed(insert.table.name);
  bindsAnOutput_ |= output.has_value();
  auto query = binder_.bindQuery(step.statement, step.purpose, Sums::AsBigInt);
  if (!query) return;
  try {
    // For an output, the rows need not give the partition: the run does.
    Insert target{.partition = output ? PartitionSpec() : insert.partition, .columns = insert.columns};
    if (insert.byName) {
      for (const TableField& field : query->fields) target.columns.push_back({field.name, insert.table.span});
    }
    if (!output || !target.columns.empty()) {
      Table table = output ? destinations_.outputTable(*output) : requireTable(setup_.catalog, insert.table.name);
      if (output) table.partitionFields.clear();
      if (!table.layout.fields.empty()) query = project(query->sql, insertedColumns(target, table, query->fields));
    }
    store(*query, destinations_.bindTable(insert.table.name, insert.partition, insert.mode, shapeOf(*query)), step);
  } catch (Error& error) {
    if (error.fault() == Fault::Definition) error.locate(insert.table.span);
    throw;
  }
}

void Interpreter::perform(const WriteFolder& write, const Step& step) {
  if (const auto output = destinations_.outputAt(write.folder.name)) return writeOutput(*output, write.format, step);
  if (setup_.catalog && !setup_.editor) {
    throw Error(Fault::Definition, "this folder cannot be written from here", write.folder.span,
                "a view writes ${this.fullPath}, and the paths of its `outputs`");
  }
  if (const auto query = binder_.bindQuery(step.statement, step.purpose, Sums::AsBigInt)) {
    store(*query, {[&](bool ordered) { return writeFolder(write, shapeOf(*query), ordered, setup_, context_); }}, step);
  }
}

void Interpreter::perform(const LoadData& load, const Step& step) {
  requireEditor(setup_);
  if (step.runs()) loadData(load, setup_, context_);
}

void Interpreter::perform(const DropTable& drop, const Step& step) {
  requireEditor(setup_);
  if (step.runs()) dropTable(drop, setup_);
}

void Interpreter::perform(const Describe& describe, const Step& step) {
  auto table = setup_.catalog ? setup_.catalog->findTable(describe.table.name) : std::nullopt;
  table ? list(listColumns(withFieldsOfFiles(std::move(*table), context_)), step) : perform(Select{}, step);
}

void Interpreter::perform(const ShowTables& show, const Step& step) { list(listTables(show, setup_.catalog), step); }

void Interpreter::perform(const ShowDatabases&, const Step& step) { list(listDatabases(setup_.catalog), step); }

void Interpreter::perform(const ShowPartitions& show, const Step& step) {
  list(listPartitions(requireTable(setup_.catalog, show.table.name)), step);
}

void Interpreter::perform(const Native& native, const Step& step) {
  const Statement& statement = step.statement;
  session_.engine().altered |= native.kind == Native::Kind::Other || native.kind == Native::Kind::Setting;
  if (native.kind == Native::Kind::Other) {
    if (!step.runs()) return;
    if (step.rows && isAt(statement.query, 0, "pragma call")) return perform(Select{}, step);
  }
  if (native.kind == Native::Kind::Definition) binder_.keepTablesOf(statement);

  const Tokens bound = binder_.bind(statement, step.purpose);
  SqlBuilder sql(statement.span);
  if (native.kind == Native::Kind::TemporaryTable && !step.runs()) {
    sql << native.head << "SELECT * FROM (" << bound << ") LIMIT 0";
  } else {
    sql << native.head << bound;
  }
  session_.execute(sql);
}

}  // namespace drover::sql
