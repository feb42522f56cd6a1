// A source that reads another, split for split.
#pragma once

#include <memory>

#include "engine/runtime/rows.h"

namespace drover {

class Relay : public Source {
 public:
  explicit Relay(std::shared_ptr<Source> rows) : rows_(std::move(rows)) {}

  size_t splits() const override { return rows_->splits(); }
  uint64_t expectedRows() const override { return rows_->expectedRows(); }
  double progress() const override { return rows_->progress(); }

 protected:
  std::shared_ptr<Source> rows_;
};

}  // namespace drover
