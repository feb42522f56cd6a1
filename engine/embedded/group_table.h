// A hash table of groups and their measures, for one thread.
#pragma once

#include <vector>

#include "engine/embedded/group_keys.h"
#include "engine/plan/node.h"
#include "engine/values/column.h"

namespace drover {

// Rows hold their keys first, then one column for each measure.
struct GroupShape {
  std::vector<Type> keys;
  std::vector<Measure::Op> ops;
  std::vector<Type> values;  // that the measures take

  std::vector<Type> inputColumns() const;
  bool collects() const;
  GroupShape merging() const;  // the shape that combines this one's partial results
};

class GroupTable {
 public:
  explicit GroupTable(GroupShape shape);

  // The tuples that a Collect takes are not copied: they must stay until the groups have been read.
  void add(const Batch& batch);

  size_t groups() const { return groups_; }
  size_t bytes() const;
  void sortByKey();

  // Gives the next groups, after the last `add`.
  bool read(Batch& batch, Arena& arena);
  void clear();

 private:
  struct Member {
    std::string_view tuple;
    uint32_t group;
  };
  // A Collect's tuples, and after `arrange` each group's run of them.
  struct Collected {
    std::vector<Member> members;
    std::vector<std::string_view> arranged;
  };

  uint64_t* record(size_t group) { return &records_[group * stride_]; }
  void findGroups(const EncodedKeys& keys, size_t rows, uint32_t* groups);
  uint32_t insert(PackedText key, uint64_t hash, size_t slot);
  void resize(size_t slots);
  void update(size_t measure, const Column& values, std::span<const uint32_t> groups);
  void decodeKeys(std::span<const uint32_t> groups, std::vector<Column>& columns, Arena& arena);
  void arrange();
  Column result(size_t measure, std::span<const uint32_t> groups, Arena& arena);

  GroupShape shape_;
  KeyCodec codec_;
  size_t stride_;                // words of a record: two for its key, and those of each measure
  std::vector<size_t> offsets_;  // of each measure in a record
  std::vector<uint64_t> slots_;  // a hash's upper half, and a group's number plus one
  std::vector<uint64_t> records_;
  std::vector<Collected> collected_;
  std::vector<uint32_t> order_;  // in which groups are read; empty: as they came
  size_t groups_ = 0;
  size_t groupsRead_ = 0;
  Arena kept_;     // long keys, and measures that are bytes
  Arena scratch_;  // for one batch
};

}  // namespace drover
