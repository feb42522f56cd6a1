// Compares the rows of a batch by key columns, as keyOf() makes them.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "engine/values/column.h"

namespace drover {

inline std::strong_ordering compareKeys(const Column& a, size_t i, const Column& b, size_t j) {
  if (a.nulls[i] || b.nulls[j]) return b.nulls[j] <=> a.nulls[i];
  switch (a.kind) {
    case Kind::Boolean: return a.as<bool>()[i] <=> b.as<bool>()[j];
    case Kind::Int: return a.as<int32_t>()[i] <=> b.as<int32_t>()[j];
    case Kind::Long: return a.as<int64_t>()[i] <=> b.as<int64_t>()[j];
    default: return a.texts()[i] <=> b.texts()[j];
  }
}

class RowOrder {
 public:
  void addKey(const Column& column, bool descending) { keys_.push_back({column, descending}); }

  std::strong_ordering compare(uint32_t i, uint32_t j) const {
    for (const auto& [column, descending] : keys_) {
      const auto order = descending ? compareKeys(column, j, column, i) : compareKeys(column, i, column, j);
      if (order != 0) return order;
    }
    return std::strong_ordering::equal;
  }

  // Puts the least `head` of the rows first, in order. Equal rows keep their order.
  void sort(std::span<uint32_t> rows, size_t head) const;

 private:
  struct Key {
    Column column;
    bool descending;
  };

  std::vector<Key> keys_;
};

}  // namespace drover
