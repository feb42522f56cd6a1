// Where a view's partitions lie, and which partition a path belongs to. Paths start at the project root if they can.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "views/project.h"

namespace drover {

using PartialValues = std::vector<std::optional<std::string>>;

// A parameter's value as one part of a path, and as a glob that matches only that.
std::string valueInPath(const Piece& piece, const Values& values, const Calendar& calendar);
std::string valueInGlob(const Piece& piece, const Values& values, const Calendar& calendar);

// A location as a user wrote it, after mounts and without `.` and `..`.
std::string shortLocation(const Project& project, std::string_view location);

// Whether something that `glob` matches can be, hold or lie in `path`.
bool mayOverlap(const Path& glob, const Path& path);
bool globMatches(std::string_view glob, std::string_view text);

class Location {
 public:
  Location(const Project& project, const View& view);  // of its data
  Location(const Project& project, const View& view, const Template& path);

  std::string of(const Values& values) const;  // may be a glob
  std::string glob(const PartialValues& values) const;
  std::string globOfAll() const { return glob(PartialValues(view_.parameters.size())); }

  std::optional<Values> parse(std::string_view path) const;
  std::map<std::string, std::vector<Path>> deliveries() const;  // what is there, by partition key

 private:
  struct Match;
  bool match(size_t piece, std::string_view rest, Match& found) const;
  bool matchPeriod(size_t piece, std::string_view rest, Match& found) const;

  const Project& project_;
  const View& view_;
  std::string warehouseFolder_;  // empty for data that lies outside
  Template path_;
};

}  // namespace drover
