// Carries out exports, inside a worker process.
#pragma once

#include <map>
#include <memory>

#include "engine/runtime/context.h"
#include "scheduler/exports/postgres_connection.h"
#include "scheduler/exports/shipment.h"

namespace drover {

// Keep one for many shipments: it holds on to a connection, and does not wait twice for a server that is away.
class Courier {
 public:
  // All or nothing, unless it is a command. Throws.
  void deliver(const Shipment& shipment, const Settings& settings, const Observer& observer);

 private:
  void toPostgres(const Shipment& shipment, Context& context);

  std::optional<Context> context_;  // Parquet's database is slow to open
  std::string server_;
  std::unique_ptr<PostgresConnection> connection_;
  std::map<std::string, Error> unreachable_;
};

}  // namespace drover
