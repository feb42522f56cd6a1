#include "scheduler/exports/courier.h"

#include <fmt/format.h>

#include "engine/tables/table_loader.h"
#include "scheduler/exports/targets.h"
#include "system/process.h"

namespace drover {
namespace {

void send(const Table& data, Context& context, RowReceiver& target) {
  const Table table = withFieldsOfFiles(data, context);
  if (table.layout.fields.empty()) {
    throw Error(Fault::Definition, fmt::format("the fields of {} are not known", table.name), {},
                "declare the view's `fields`");
  }
  const auto fields = allFields(table);
  const auto loader = makeTableLoader(table, context);
  sendRows(*loader->open({columnsAsText(fields)}), fields, Nesting::Json, context, target);
}

void runCommand(const Shipment& shipment, Context& context) {
  ProcessOptions options{
      {"bash", "-euo", "pipefail", "-c", shipment.target, "export"}, context.settings.directory, shipment.environment};
  const TemporaryFolder scratch(context.settings.temporary);
  Path input = shipment.data.partitions.front().paths.front();
  if (shipment.format) {
    const bool csv = shipment.format == Export::Kind::Csv;
    input = scratch.path() / (csv ? "rows.csv" : "rows.jsonl");
    send(shipment.data, context, *(csv ? csvTarget(input, shipment.verbatim) : jsonTarget(input)));
  }
  options.environment["INPUT"] = input;
  const ExitStatus status = Process(options).wait();
  if (!status.ok()) throw Error(Fault::Environment, "the command " + status.describe());
}

}  // namespace

void Courier::toPostgres(const Shipment& shipment, Context& context) {
  if (const auto known = unreachable_.find(shipment.target); known != unreachable_.end()) throw Error(known->second);
  // A failure closes the connection, which rolls its transaction back.
  auto connection = std::move(connection_);
  if (!connection || server_ != shipment.target) {
    try {
      connection = std::make_unique<PostgresConnection>(shipment.target);
    } catch (const Error& error) {
      unreachable_.emplace(shipment.target, error);
      throw;
    }
  }
  send(shipment.data, context, *postgresTarget(*connection, shipment));
  server_ = shipment.target;
  connection_ = std::move(connection);
}

void Courier::deliver(const Shipment& shipment, const Settings& settings, const Observer& observer) {
  Context& context = context_ ? *context_ : context_.emplace(settings, observer);
  switch (shipment.kind) {
    case Export::Kind::Postgres: return toPostgres(shipment, context);
    case Export::Kind::Sqlite: return send(shipment.data, context, *sqliteTarget(shipment));
    case Export::Kind::Csv: return send(shipment.data, context, *csvTarget(shipment.target, shipment.verbatim));
    case Export::Kind::Json: return send(shipment.data, context, *jsonTarget(shipment.target));
    case Export::Kind::Shell: return runCommand(shipment, context);
  }
}

}  // namespace drover
