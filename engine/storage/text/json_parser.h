// Takes JSON apart, one level at a time, with simdjson. Only json_parser.cpp sees that library's header.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/values/arena.h"

namespace drover {

struct JsonMember {
  enum class Kind { Null, Boolean, Number, String, Array, Object };

  std::string_view name;  // an array's elements have none
  Kind kind = Kind::Null;
  std::string_view text;  // a string's, without its quotes and escapes; otherwise as written

  bool isContainer() const { return kind >= Kind::Array; }
};

class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // Appends the members of an object or array, which 64 readable bytes follow. They point into it, or into `arena`.
  // If it is malformed, this gives false, and the members before the fault.
  bool split(std::string_view container, std::vector<JsonMember>& members, Arena& arena);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
