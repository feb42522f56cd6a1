#include "engine/hosts/pickle.h"

#include <bit>

namespace drover::hosts {
namespace {

// The operations of pickle's protocol 3, by their names in Python's pickletools.
constexpr char kMark = '(', kNone = 'N', kNewTrue = '\x88', kNewFalse = '\x89', kBinInt = 'J', kLong1 = '\x8A',
               kBinFloat = 'G', kBinUnicode = 'X', kBinBytes = 'B', kTuple = 't', kList = 'l', kDict = 'd',
               kBinPut = 'q', kBinGet = 'h', kPop = '0', kTuple1 = '\x85', kReduce = 'R', kStop = '.';

// What makes a value of each other kind from its bytes. A pickle remembers them under the kinds' numbers.
constexpr std::pair<Kind, std::string_view> kMakers[] = {{Kind::BigInteger, "cbuiltins\nint\n"},
                                                         {Kind::BigDecimal, "cdrover_host.values\ndecode_decimal\n"},
                                                         {Kind::Bytes, "cdrover_host.values\nByteArray\n"},
                                                         {Kind::DateTime, "cdrover_host.values\ndecode_datetime\n"}};

template <class Operand>
void put(char operation, Operand operand, TextBuilder& out) {
  out.append(operation);
  out.append({reinterpret_cast<const char*>(&operand), sizeof operand});
}

void putSized(char operation, std::string_view bytes, TextBuilder& out) {
  put(operation, static_cast<uint32_t>(bytes.size()), out);
  out.append(bytes);
}

void putReal(double value, TextBuilder& out) { put(kBinFloat, std::byteswap(std::bit_cast<uint64_t>(value)), out); }

void pickle(Value value, TextBuilder& out) {
  switch (value.kind()) {
    case Kind::Null: return out.append(kNone);
    case Kind::Boolean: return out.append(value.asBoolean() ? kNewTrue : kNewFalse);
    case Kind::Int: return put(kBinInt, value.asInt(), out);
    case Kind::Long: out.append(kLong1); return put(sizeof(int64_t), value.asLong(), out);
    case Kind::Float: return putReal(value.asFloat(), out);
    case Kind::Double: return putReal(value.asDouble(), out);
    case Kind::CharArray: return putSized(kBinUnicode, value.bytes(), out);
    case Kind::Tuple:
    case Kind::Bag:
    case Kind::Map:
      out.append(kMark);
      for (const Value member : value.members()) pickle(member, out);
      return out.append(value.kind() == Kind::Tuple ? kTuple : value.kind() == Kind::Bag ? kList : kDict);
    default:
      put(kBinGet, value.kind(), out);
      putSized(kBinBytes, value.bytes(), out);
      put(kTuple1, kReduce, out);
  }
}

}  // namespace

void putPickledColumn(const Column& column, size_t rows, Message& message) {
  message.putNumber(static_cast<size_t>(Kind::Null));
  message.put(Kind::Bytes, {});
  const size_t start = message.open(Kind::Bytes);
  message.append("\x80\x03");
  for (const auto& [kind, maker] : kMakers) {
    message.append(maker);
    put(kBinPut, kind, message);
    message.append(kPop);
  }
  message.append(kMark);
  for (size_t row = 0; row < rows; ++row) pickle(column.value(row), message);
  put(kList, kStop, message);
  message.close(start);
}

}  // namespace drover::hosts
