// Runs views' unit tests, each in a temporary folder of its own.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "views/pattern.h"

namespace drover {

struct TestResult {
  enum class Outcome : uint8_t { Passed, Failed, Mistaken };  // the last: it could not be run

  std::string view;
  std::string name;
  Span span;
  Outcome outcome = Outcome::Passed;
  double seconds = 0;
  std::string details;  // the difference, or the error
  std::string log;
};

// Runs the selected views' tests whose names contain `filter`. Secrets are masked in the results.
void runViewTests(const Project& project, const std::vector<Selection>& selections, std::string_view filter,
                  const std::atomic<bool>* cancelled, const std::function<void(TestResult)>& report);

}  // namespace drover
