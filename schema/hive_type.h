// The types that views and tables declare, by Hive's names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drover {

struct HiveType {
  enum class Kind {
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal,
    String,
    Binary,
    Date,
    Timestamp,
    Array,
    Map,
    Struct
  };

  Kind kind = Kind::String;
  int precision = 0;               // of a decimal
  int scale = 0;                   // of a decimal
  std::vector<HiveType> children;  // an array's element; a map's key and value; a struct's members
  std::vector<std::string> names;  // of a struct's members

  // Reads "map<string,int>" and the like, in any letter case. Throws a Fault::Definition error without a span.
  static HiveType parse(std::string_view text);
  std::string text() const;
  bool operator==(const HiveType&) const = default;
};

}  // namespace drover
