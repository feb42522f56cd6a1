#include "engine/runtime/context.h"

#include <fmt/format.h>

#include "diagnostics/error.h"

namespace drover {

void Context::output(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (observer_.output) observer_.output(text);
}

void Context::log(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (observer_.log) observer_.log(message);
}

void Context::progress(double fraction) {
  const std::scoped_lock lock(mutex_);
  if (observer_.progress) observer_.progress(fraction);
}

void Context::checkCancelled() const {
  if (observer_.cancelled && *observer_.cancelled) throw Error(Fault::Cancelled, "cancelled");
}

void Context::noteInput(const Path& file) {
  const std::scoped_lock lock(mutex_);
  inputs_.insert(file);
}

std::vector<Path> Context::inputs() const {
  const std::scoped_lock lock(mutex_);
  return {inputs_.begin(), inputs_.end()};
}

void Context::noteNulls(const std::string& what, uint64_t count, Position position,
                        std::function<std::string()> place) {
  const std::scoped_lock lock(mutex_);
  Nulls& nulls = nulls_[what];
  if (nulls.count == 0 || position < nulls.position) {
    nulls.position = std::move(position);
    nulls.place = std::move(place);
  }
  nulls.count += count;
}

void Context::reportNulls() {
  std::map<std::string, Nulls> all;
  {
    const std::scoped_lock lock(mutex_);
    all.swap(nulls_);
  }
  for (const auto& [what, nulls] : all) {
    log(fmt::format("warning: {} {} of {} did not convert and became null, first at {}", nulls.count,
                    nulls.count == 1 ? "value" : "values", what, nulls.place()));
  }
}

}  // namespace drover
