// Which partitions there are: those that are declared, delivered or built, and those that follow from them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/planning/location.h"
#include "scheduler/planning/node.h"
#include "views/pattern.h"

namespace drover {

using Keys = std::vector<std::string>;

// One view's partitions, as far as a command has come to know them.
struct Shelf {
  Shelf(const Project& project, const View& view) : view(view), location(project, view), stored(storedName(view)) {}

  const View& view;
  Location location;
  std::string stored;
  std::vector<ValueSet> declared;  // for each parameter
  std::unordered_map<std::string, GraphNode> nodes;
  std::vector<GraphNode*> wanted;
  std::string obstacle;  // to building any of them

  std::optional<std::map<std::string, std::vector<Path>>> deliveries;
  std::optional<Keys> known;
  std::map<std::vector<bool>, std::unordered_map<std::string, Keys>> knownByParts;  // by the values of those parts

  GraphNode& node(const std::string& key);
  GraphNode::Range rangeOf(const Values& values) const;
  bool isFullyDeclared() const;
  const std::map<std::string, std::vector<Path>>& delivered();
};

class Inventory {
 public:
  // `unlisted` gives the views that a view's script reads without listing them.
  Inventory(const Project& project, Store& store, int64_t now,
            std::function<std::vector<const View*>(const View&)> unlisted);

  Shelf& shelf(const View& view);  // with the records and marks of its partitions
  const std::vector<std::unique_ptr<Shelf>>& shelves() const { return shelves_; }  // null where none was asked for

  // In the order of their values. A selection that spells its values out means those, known or not.
  Keys partitionsOf(const Selection& selection);

 private:
  const Keys& known(const View& view);
  std::vector<Dependency::Target> origins(const View& view);
  Keys derive(Shelf& shelf, const std::vector<Dependency::Target>& origins);

  const Project& project_;
  Store& store_;
  int64_t now_;
  std::function<std::vector<const View*>(const View&)> unlisted_;
  std::vector<std::unique_ptr<Shelf>> shelves_;
};

// Orders a view's keys by their values.
bool keyPrecedes(const View& view, const std::string& a, const std::string& b);

}  // namespace drover
