// Gives a view's transformation the values of one partition.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "transformations/transformer.h"
#include "views/project.h"

namespace drover {

struct ViewBinding {
  const Project& project;
  const View& view;
  Values values;
  std::map<std::string, std::vector<std::string>> paths;  // of `this`, outputs and dependencies, from the project root
  std::string runId = "0";
  int64_t runTime = 0;
  bool isStandIn = false;

  // For a look at the script that does not depend on the moment, on secrets or on which partitions have data.
  static ViewBinding standIn(const Project& project, const View& view, Values values, int64_t now);

  BoundScript script() const;
  BoundScript query(const Check& check) const;
  JobSetup setup() const;                                // without observer and catalog, and with one thread
  std::vector<std::pair<Path, Span>> deletions() const;  // `dirsToDelete`, but for our own outputs

  std::string render(const Template& text) const;
  std::string withNamesForPaths(std::string text) const;
};

// Values for a look at a view as a whole: its first declared ones, or made-up ones.
Values sampleValues(const View& view, const Calendar& calendar, int64_t now);

// The view itself, and its further outputs, each with its name in `${NAME.fullPath}`.
std::vector<std::pair<std::string, const View*>> outputsOf(const View& view);

}  // namespace drover
