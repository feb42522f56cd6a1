// Batches as Arrow's buffers, inside a message: the number of rows and then, for each column, its validity bits (none
// if it has no nulls), its offsets (none for numbers) and its data. Spark has no rows without columns, so those get
// one.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/hosts/wire.h"

namespace drover::spark {

// Whatever is not a boolean, a number or a chararray is BINARY, in our own encoding.
std::string_view sparkType(Kind kind);

// Gathers small batches into one of a size that is worth the journey.
class ArrowWriter {
 public:
  explicit ArrowWriter(std::span<const Type> types);

  void add(const Batch& batch);
  bool isEmpty() const { return rows_ == 0; }
  bool isFull() const;
  void moveInto(hosts::Message& message);

 private:
  struct Buffers {
    Kind kind;
    std::string nulls;  // a byte for each row
    std::vector<int32_t> offsets{0};
    std::string data;  // likewise, of booleans
  };

  std::vector<Buffers> columns_;
  size_t rows_ = 0;
};

Batch readArrow(Members message, std::span<const Type> types, Arena& arena);  // it points into the message

}  // namespace drover::spark
