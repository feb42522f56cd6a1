// Carries out an order: runs the transformation into its staging folders, and checks what it wrote.
#pragma once

#include "engine/sql/job.h"
#include "scheduler/exports/courier.h"
#include "scheduler/running/order.h"

namespace drover {

// Keep one for many orders: it holds on to the engines.
class Performer {
 public:
  Reply perform(WorkOrder order);  // throws if the attempt fails

 private:
  void check(const WorkOrder& order, std::vector<Table> staged);

  Transformers transformers_;
  SqlRunner checker_;
  Courier courier_;
};

}  // namespace drover
