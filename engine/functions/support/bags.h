// What functions over bags and tuples share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "engine/functions/table.h"
#include "engine/values/byte_marks.h"

namespace drover {

inline Type bagOf(std::vector<Field> fields) { return Type::bag(Type::tuple(std::move(fields))); }

// The tuple with more fields at its end; an open one stays open.
Type withFields(const Type& tuple, const std::vector<Field>& more);

// The type that all of them have, or else Any.
Type commonType(const std::vector<Type>& types);

// A tuple of the fields that `prefix` holds, and then `fields`.
void putTuple(ValueWriter& out, std::string_view prefix, std::initializer_list<Value> fields);
inline void putTuple(ValueWriter& out, std::initializer_list<Value> fields) { putTuple(out, {}, fields); }

// A tuple of one chararray, which is a part of `whole`.
[[gnu::always_inline]] inline void putTupleOfPart(ValueWriter& out, std::string_view part, std::string_view whole) {
  if (part.size() >= 253) return putTuple(out, {Value::text(part)});
  char* at = out.reserve(2);
  at[0] = static_cast<char>(Kind::Tuple);
  at[1] = static_cast<char>(part.size() + 2);
  out.advance(2);
  putPart(out, Kind::CharArray, part, whole);
}

inline Value firstField(Value tuple) { return tuple.members().next(); }
std::vector<Value> listMembers(Members members);

// A value that the function needs to be a number, or a container of that kind; others fail the job.
double requireNumber(Value value);
Members requireMembers(Value value, Kind kind);

// Numbers distinct values in the order in which they are first seen. Its memory is the arena's, and it points to the
// values.
class ValueIndex {
 public:
  ValueIndex(size_t mostValues, Arena& arena);

  struct Added {
    uint32_t number;
    bool isNew;
  };
  Added add(Value value);
  size_t size() const { return size_; }

 private:
  struct Slot {
    uint32_t hash, number;  // the number is one too high, and 0 in a free slot
  };

  Value* values_;
  Slot* slots_;
  size_t mask_;
  uint32_t size_ = 0;
};

// Puts those of the bag's tuples that the index has not seen.
void putUnseen(Members bag, ValueIndex& seen, ValueWriter& out);

}  // namespace drover
