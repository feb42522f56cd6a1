// A hash table of groups and their measures, for one thread.
#pragma once

#include <vector>

#include "engine/embedded/key_cells.h"
#include "engine/embedded/large_array.h"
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
  void layOut(size_t keyWords);
  template <size_t Words>
  void findGroups(const KeyCells& keys, size_t rows, uint32_t* groups);
  template <size_t Words>
  uint32_t findOrInsert(const uint64_t* key, uint64_t hash);
  void resize(size_t slots);
  void update(size_t measure, const Column& values, std::span<const uint32_t> groups);
  void decodeKeys(std::span<const uint32_t> groups, std::vector<Column>& columns, Arena& arena);
  void arrange();
  Column result(size_t measure, std::span<const uint32_t> groups, Arena& arena);

  GroupShape shape_;
  size_t keyWords_ = 0;
  size_t stride_ = 0;            // words of a record: its key's cell, then those of each measure
  std::vector<size_t> offsets_;  // of each measure in a record
  size_t slotCount_ = 0;
  LargeArray<uint64_t> slots_;    // a hash's upper half, and a group's number
  LargeArray<uint64_t> records_;  // groups count from 1: the record before them equals no key
  std::vector<Collected> collected_;
  std::vector<uint32_t> order_;  // in which groups are read; empty: as they came
  size_t groups_ = 0;
  size_t groupsRead_ = 0;
  Arena kept_;     // long keys, and measures that are bytes
  Arena scratch_;  // for one batch
};

}  // namespace drover
