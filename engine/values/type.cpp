#include "engine/values/type.h"

#include <algorithm>

namespace drover {

struct Type::Contents {
  bool hasFields = false;
  std::vector<Field> fields;
  Type member;
  std::string tupleName;
};

Type Type::tuple(std::vector<Field> fields) {
  Type type(Kind::Tuple);
  type.contents_ = std::make_shared<const Contents>(Contents{.hasFields = true, .fields = std::move(fields)});
  return type;
}

Type Type::openTuple(Type member) {
  Type type(Kind::Tuple);
  type.contents_ = std::make_shared<const Contents>(Contents{.member = std::move(member)});
  return type;
}

Type Type::bag(Type tuple, std::string tupleName) {
  Type type(Kind::Bag);
  type.contents_ =
      std::make_shared<const Contents>(Contents{.member = std::move(tuple), .tupleName = std::move(tupleName)});
  return type;
}

Type Type::map(Type value) {
  Type type(Kind::Map);
  type.contents_ = std::make_shared<const Contents>(Contents{.member = std::move(value)});
  return type;
}

bool Type::isOpen() const { return kind_ == Kind::Tuple && !(contents_ && contents_->hasFields); }

const std::vector<Field>& Type::fields() const {
  static const std::vector<Field> none;
  return contents_ ? contents_->fields : none;
}

const Type& Type::member() const {
  static const Type any, anyTuple(Kind::Tuple);
  if (contents_) return contents_->member;
  return kind_ == Kind::Bag ? anyTuple : any;
}

const Type& Type::fieldType(size_t index) const { return index < fields().size() ? fields()[index].type : member(); }

const std::string& Type::tupleName() const {
  static const std::string none;
  return contents_ ? contents_->tupleName : none;
}

bool Type::operator==(const Type& other) const {
  if (kind_ != other.kind_) return false;
  if (!isContainer(kind_) || contents_ == other.contents_) return true;
  return isOpen() == other.isOpen() && member() == other.member() &&
         std::ranges::equal(fields(), other.fields(), {}, &Field::type, &Field::type);
}

std::string Type::describe() const {
  switch (kind_) {
    case Kind::Boolean: return "boolean";
    case Kind::Int: return "int";
    case Kind::Long: return "long";
    case Kind::Float: return "float";
    case Kind::Double: return "double";
    case Kind::BigInteger: return "biginteger";
    case Kind::BigDecimal: return "bigdecimal";
    case Kind::CharArray: return "chararray";
    case Kind::DateTime: return "datetime";
    case Kind::Tuple: return "(" + drover::describe(fields()) + ")";
    case Kind::Bag: return contents_ ? "{" + drover::describe({{tupleName(), member()}}) + "}" : "{}";
    case Kind::Map: return isByteArray(member().kind()) ? "map[]" : "map[" + member().describe() + "]";
    default: return "bytearray";
  }
}

std::string describe(const std::vector<Field>& fields) {
  std::string out;
  for (const auto& [name, type] : fields) {
    if (!out.empty()) out += ',';
    if (!name.empty()) out += name + ": ";
    out += type.describe();
  }
  return out;
}

std::vector<Type> columnTypes(const Type& row) {
  if (row.isOpen()) return {row};
  std::vector<Type> types;
  for (const auto& field : row.fields()) types.push_back(field.type);
  return types;
}

}  // namespace drover
