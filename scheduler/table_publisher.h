// Publishes into views that have no transformation, by the protocol of a build.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/tables/catalog.h"
#include "scheduler/publishing/publisher.h"

namespace drover {

// One change to one view. To publish or remove, the caller keeps other writers of tables out, and is no reader.
class TablePublisher {
 public:
  TablePublisher(std::shared_ptr<const Project> project, View view, const Patience& patience);

  const View& view() const { return view_; }

  // An empty folder for the partition with these values of the view's levels. Throws if they name no partition.
  Path stage(const std::vector<std::string>& levels);

  // Whether another command has published into one of the staged partitions since it was staged.
  bool wasOvertaken();

  // Publishes all that was staged or, after a crash, leaves it for the next command to complete.
  void publish(WriteMode mode);

  // Removes the partitions that were published, with their earlier versions. Files that others put there stay.
  void removeAll();

 private:
  struct Staged {
    Path folder;
    int64_t seen = 0;  // when the partition was last published
  };

  Values valuesFor(const std::vector<std::string>& levels) const;
  int64_t publishedAt(const std::string& key);
  Publication publication(Publication::Kind kind, const std::string& key, const std::string& event) const;

  std::shared_ptr<const Project> project_;
  View view_;
  Store store_;
  Publisher publisher_;
  std::map<std::string, Staged> staged_;  // by key
};

}  // namespace drover
