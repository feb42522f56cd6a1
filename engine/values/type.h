// Pig's types.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace drover {

// The numbers are in the order in which operands widen.
enum class Kind : uint8_t {
  Null,  // of a value only; the literal null has the type Any
  Boolean,
  Int,
  Long,
  Float,
  Double,
  BigInteger,
  BigDecimal,
  CharArray,
  Bytes,  // a bytearray that is known to hold a loader's bytes
  DateTime,
  Tuple,
  Bag,
  Map,
  Any,  // of a type only: a bytearray whose values each have a kind of their own
};

constexpr bool isNumber(Kind kind) { return kind >= Kind::Int && kind <= Kind::BigDecimal; }
constexpr bool isByteArray(Kind kind) { return kind == Kind::Bytes || kind == Kind::Any; }
constexpr bool isContainer(Kind kind) { return kind >= Kind::Tuple && kind <= Kind::Map; }

struct Field;

class Type {
 public:
  // A container made this way says nothing of its contents, which are then Any.
  Type(Kind kind = Kind::Any) : kind_(kind) {}

  static Type tuple(std::vector<Field> fields);
  static Type openTuple(Type member);  // of unknown width
  static Type bag(Type tuple, std::string tupleName = {});
  static Type map(Type value);

  Kind kind() const { return kind_; }
  bool isOpen() const;                        // a tuple of unknown width
  const std::vector<Field>& fields() const;   // of a tuple that is not open; otherwise none
  const Type& member() const;                 // a bag's tuple, a map's value, or each field of an open tuple
  const Type& fieldType(size_t index) const;  // of any tuple
  const std::string& tupleName() const;       // of a bag

  bool operator==(const Type& other) const;  // names count for nothing
  std::string describe() const;              // as DESCRIBE prints it

 private:
  struct Contents;

  Kind kind_;
  std::shared_ptr<const Contents> contents_;
};

struct Field {
  std::string name;  // may be empty
  Type type;
};

// "k: chararray,n: int"
std::string describe(const std::vector<Field>& fields);

// A relation's row type is a tuple. Its batches have a column for each field or, when the tuple is open (the relation
// has no schema), one column that holds the whole tuple.
std::vector<Type> columnTypes(const Type& row);

}  // namespace drover
