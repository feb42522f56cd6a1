// How arrays, maps, structs and binary values are spelled in a table's text: in JSON, and between Hive's delimiters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/io/byte_buffer.h"
#include "engine/storage/tables/fit.h"
#include "engine/storage/text/json_parser.h"

namespace drover {

// The value is of the type's pigType(), with timestamps as text.
void appendAsJson(Value value, const HiveType& type, ByteBuffer& out, Arena& scratch);

// Which of `names` an object's member has, in any letter case. It is probably the one at `likely`.
std::optional<size_t> findMemberName(std::string_view name, const std::vector<std::string>& names, size_t likely);

class JsonValueReader {
 public:
  std::optional<Value> read(const JsonMember& member, FitTarget target, Arena& arena);  // as fitValue()

 private:
  bool putMembers(size_t first, FitTarget target, ValueWriter& out, Arena& arena);
  bool putStruct(size_t first, FitTarget target, ValueWriter& out, Arena& arena);

  JsonParser parser_;
  std::vector<JsonMember> members_;  // of each container that is being read
};

// Each level of nesting has a delimiter of its own, and a map takes two.
class HiveNesting {
 public:
  HiveNesting(char collectionDelimiter, char mapKeyDelimiter, std::string nullAs);

  void check(const TableField& field) const;  // throws if it is nested more deeply than there are delimiters
  std::optional<Value> read(std::string_view text, FitTarget target, Arena& arena, size_t level = 0) const;

  // False if the value holds a delimiter that would cut it.
  bool print(Value value, const HiveType& type, TextBuilder& out, size_t level = 0) const;

 private:
  std::string delimiters_;
  std::string nullAs_;
};

}  // namespace drover
