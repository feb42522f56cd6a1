#include "engine/storage/table_types.h"

#include <fmt/format.h>

#include <unordered_map>

#include "system/ascii.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;

std::string_view lastPart(std::string_view name) {
  const size_t colons = name.rfind("::");
  return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

}  // namespace

Type pigType(const HiveType& type, Timestamps timestamps) {
  if (const auto kind = plainKind(type.kind)) return *kind;
  switch (type.kind) {
    case Hive::Decimal: return Kind::BigDecimal;
    case Hive::Timestamp: return timestamps == Timestamps::AsText ? Kind::CharArray : Kind::DateTime;
    case Hive::Array: {
      const Type element = pigType(type.children[0], timestamps);
      return Type::bag(element.kind() == Kind::Tuple ? element : Type::tuple({{"innerfield", element}}));
    }
    case Hive::Map: return Type::map(pigType(type.children[1], timestamps));
    case Hive::Struct: {
      std::vector<Field> fields;
      for (size_t i = 0; i < type.names.size(); ++i) {
        fields.push_back({type.names[i], pigType(type.children[i], timestamps)});
      }
      return Type::tuple(std::move(fields));
    }
    default: return Kind::CharArray;
  }
}

Type pigRowType(const std::vector<TableField>& fields, Timestamps timestamps) {
  return pigType(structOf(fields), timestamps);
}

HiveType structOf(const std::vector<TableField>& fields) {
  HiveType members{Hive::Struct};
  for (const TableField& field : fields) {
    members.names.push_back(field.name);
    members.children.push_back(field.type);
  }
  return members;
}

HiveType hiveType(const Type& type) {
  switch (type.kind()) {
    case Kind::Boolean: return {Hive::Boolean};
    case Kind::Int: return {Hive::Int};
    case Kind::Long: return {Hive::BigInt};
    case Kind::Float: return {Hive::Float};
    case Kind::Double: return {Hive::Double};
    case Kind::BigInteger: return {Hive::Decimal, 38, 0};
    case Kind::BigDecimal: return {Hive::Decimal, 38, 18};
    case Kind::DateTime: return {Hive::Timestamp};
    case Kind::Map: return {.kind = Hive::Map, .children = {{Hive::String}, hiveType(type.member())}};
    case Kind::Tuple: return type.fields().empty() ? HiveType() : structOf(tableFields(type));
    case Kind::Bag: {
      const auto& fields = type.member().fields();
      if (fields.empty()) return {};
      const bool isLone = fields.size() == 1 && fields[0].type.kind() != Kind::Tuple;
      return {.kind = Hive::Array, .children = {hiveType(isLone ? fields[0].type : type.member())}};
    }
    default: return {};
  }
}

std::vector<TableField> tableFields(const Type& row) {
  std::unordered_map<std::string, int> uses;
  for (const Field& field : row.fields()) ++uses[lowerCase(lastPart(field.name))];
  std::vector<TableField> fields;
  for (const auto& [name, type] : row.fields()) {
    const std::string_view chosen = uses[lowerCase(lastPart(name))] == 1 ? lastPart(name) : name;
    fields.push_back({chosen.empty() ? fmt::format("_c{}", fields.size()) : std::string(chosen), hiveType(type)});
  }
  return fields;
}

}  // namespace drover
