// A row's group keys as one short string and its hash.
#pragma once

#include <span>
#include <vector>

#include "engine/values/column.h"
#include "engine/values/packed_text.h"

namespace drover {

struct EncodedKeys {
  PackedText* keys;
  uint64_t* hashes;
};

// One key is its own bytes; several are a tuple.
class KeyCodec {
 public:
  explicit KeyCodec(const std::vector<Type>& types);

  // Of the batch's first columns.
  EncodedKeys encode(const Batch& batch, Arena& arena) const;

  // Appends the key columns. They point into the keys.
  void decode(std::span<const PackedText* const> keys, std::vector<Column>& columns, Arena& arena) const;

 private:
  std::vector<Kind> kinds_;
};

}  // namespace drover
