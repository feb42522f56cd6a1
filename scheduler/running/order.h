// What a build and its worker processes say to each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/exports/shipment.h"
#include "scheduler/state/snapshot.h"
#include "transformations/transformer.h"

namespace drover {

inline constexpr std::string_view kWorkerCommand = "internal-worker";
inline constexpr int kWorkerSocket = 3;

struct BoundCheck {
  size_t output = 0;
  Check check;
  std::optional<BoundScript> query;
};

// One attempt at one partition.
struct WorkOrder {
  BoundScript script;
  JobSetup setup;  // without observer and catalog
  std::string timezone;
  std::vector<Table> tables;
  std::vector<Path> deletions;
  std::vector<BoundCheck> checks;
  Span span;                         // of the transformation
  std::optional<Shipment> shipment;  // an export, in place of the script
};

struct Failure {
  Fault fault = Fault::Environment;
  std::string summary;  // one line
  std::string details;  // with carets and hints

  static Failure of(const Error& error);
  static Failure ofCurrentException();
};

struct WrittenOutput {
  TableLayout layout;
  int64_t rows = -1;
  std::string rowHash;  // empty: it is known by its files
  Snapshot files;
};

struct Reply {
  std::optional<double> progress;  // if set, this is all, and the work goes on
  std::optional<Failure> failure;
  std::vector<WrittenOutput> outputs;
  std::vector<Path> filesRead;
};

// Sending gives false, and receiving nothing, once the other side is gone.
bool sendOrder(const File& socket, const WorkOrder& order);
bool sendReply(const File& socket, const Reply& reply);
std::optional<WorkOrder> receiveOrder(const File& socket);
std::optional<Reply> receiveReply(const File& socket);

}  // namespace drover
