// BinStorage: each record is three marker bytes and a tuple. A value is its type's code and big-endian contents.
#include <fmt/format.h>

#include <bit>

#include "engine/storage/formats/formats.h"
#include "engine/storage/formats/record_parser.h"
#include "engine/storage/formats/type_codes.h"
#include "engine/storage/io/decoders.h"
#include "engine/storage/io/part_files.h"
#include "engine/values/big_number.h"
#include "engine/values/calendar.h"
#include "engine/values/cast.h"
#include "engine/values/maps.h"

namespace drover {
namespace {

constexpr std::string_view kMarker = "\x01\x02\x03";
constexpr uint8_t kLongCharArray = 60;
constexpr size_t kDeepestValue = 1000;

// Digits in one base to digits in another, most significant first.
std::string rebase(std::string_view digits, unsigned from, unsigned to) {
  std::string out;
  for (const uint8_t digit : digits) {
    unsigned carry = digit;
    for (size_t i = 0; i < out.size() || carry > 0; ++i, carry /= to) {
      if (i == out.size()) out += '\0';
      carry += static_cast<uint8_t>(out[i]) * from;
      out[i] = static_cast<char>(carry % to);
    }
  }
  return {out.rbegin(), out.rend()};
}

void negate(std::string& twosComplement) {
  bool carry = true;
  for (auto byte = twosComplement.rbegin(); byte != twosComplement.rend(); ++byte) {
    *byte = static_cast<char>(~*byte + carry);
    carry = carry && *byte == 0;
  }
}

std::string bigIntegerToBytes(std::string_view text) {
  Decimal number = Decimal::of(text);
  for (char& digit : number.digits) digit -= '0';
  std::string bytes = '\0' + rebase(number.digits, 10, 256);
  if (number.negative) negate(bytes);
  return bytes;
}

std::string bytesToBigInteger(std::string bytes) {
  const bool negative = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0;
  if (negative) negate(bytes);
  Decimal number{negative, rebase(bytes, 256, 10)};
  for (char& digit : number.digits) digit += '0';
  return number.text();
}

template <class T>
void putNumber(T number, ByteBuffer& out) {
  number = std::byteswap(number);
  out.append({reinterpret_cast<const char*>(&number), sizeof number});
}

void putValue(Value value, ByteBuffer& out) {
  const Kind kind = value.kind();
  const bool isLongText = kind == Kind::CharArray && value.bytes().size() >= UINT16_MAX;
  out.append(static_cast<char>(isLongText ? kLongCharArray : codeOfKind(kind)));
  switch (kind) {
    case Kind::Boolean: return out.append(static_cast<char>(value.asBoolean()));
    case Kind::Int:
    case Kind::Float: return putNumber<uint32_t>(value.bits(), out);
    case Kind::Long:
    case Kind::Double: return putNumber(value.bits(), out);
    case Kind::BigInteger: return putValue({Kind::Bytes, bigIntegerToBytes(value.bytes())}, out);
    case Kind::BigDecimal: return putValue(Value::text(value.bytes()), out);
    case Kind::CharArray:
    case Kind::Bytes:
      kind == Kind::Bytes || isLongText ? putNumber<uint32_t>(value.bytes().size(), out)
                                        : putNumber<uint16_t>(value.bytes().size(), out);
      return out.append(value.bytes());
    case Kind::DateTime: {
      const DateTime time = DateTime::decode(value.bytes());
      putNumber(time.millis, out);
      return putNumber<int16_t>(time.zone.offsetAt(time.millis) / kMinuteMillis, out);
    }
    case Kind::Tuple: putNumber<uint32_t>(value.members().count(), out); break;
    case Kind::Bag: putNumber<uint64_t>(value.members().count(), out); break;
    case Kind::Map: putNumber<uint32_t>(value.members().count() / 2, out); break;
    default: return;
  }
  for (const Value member : value.members()) putValue(member, out);
}

void formatColumns(const Batch& batch, ByteBuffer& out, Arena& /*scratch*/) {
  for (size_t row = 0; row < batch.rows; ++row) {
    out.append(kMarker);
    out.append(static_cast<char>(codeOfKind(Kind::Tuple)));
    putNumber<uint32_t>(batch.columns.size(), out);
    for (const Column& column : batch.columns) putValue(column.value(row), out);
  }
}

void formatTuples(const Batch& batch, ByteBuffer& out, Arena& /*scratch*/) {
  for (size_t row = 0; row < batch.rows; ++row) {
    out.append(kMarker);
    putValue({Kind::Tuple, batch.columns[0].texts()[row]}, out);
  }
}

// Reads records until the bytes run out or make no sense, and is `stuck()` from then on.
class RecordDecoder {
 public:
  explicit RecordDecoder(std::string_view bytes = {}) : rest_(bytes) {}

  // Without an arena it only skips.
  bool next(std::vector<Value>& fields, Arena* arena) {
    if (rest_.empty()) return false;
    arena_ = arena;
    require(take(kMarker.size()) == kMarker && number<uint8_t>() == codeOfKind(Kind::Tuple));
    for (auto count = number<uint32_t>(); count > 0 && !stuck(); --count) {
      const Value field = value(0);
      if (arena) fields.push_back(field);
    }
    return !stuck();
  }

  size_t left() const { return rest_.size(); }
  bool stuck() const { return isCut_ || isMalformed_; }
  bool isMalformed() const { return isMalformed_; }

 private:
  void require(bool condition) { isMalformed_ |= !condition && !isCut_; }

  std::string_view take(size_t size) {
    isCut_ |= size > rest_.size();
    if (stuck()) return {};
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <class T>
  T number() {
    T value = 0;
    if (const auto bytes = take(sizeof value); !bytes.empty()) std::memcpy(&value, bytes.data(), sizeof value);
    return std::byteswap(value);
  }

  Value text(std::string_view bytes) { return Value::text(arena_ ? bytesToText(bytes, *arena_) : bytes); }

  Value value(size_t depth) {
    const auto code = number<uint8_t>();
    if (code == kLongCharArray) return text(take(number<uint32_t>()));
    const auto kind = kindOfCode(code);
    require(kind && depth < kDeepestValue);
    if (stuck()) return {};
    switch (*kind) {
      case Kind::Boolean: return Value(number<uint8_t>() != 0);
      case Kind::Int: return Value(number<int32_t>());
      case Kind::Long: return Value(number<int64_t>());
      case Kind::Float: return Value(std::bit_cast<float>(number<uint32_t>()));
      case Kind::Double: return Value(std::bit_cast<double>(number<uint64_t>()));
      case Kind::CharArray: return text(take(number<uint16_t>()));
      case Kind::Bytes: return {Kind::Bytes, take(number<uint32_t>())};
      case Kind::BigInteger:
      case Kind::BigDecimal: return bigNumber(*kind, value(depth + 1));
      case Kind::DateTime: {
        const auto millis = number<int64_t>();
        const int64_t offset = number<int16_t>() * kMinuteMillis;
        require(std::abs(offset) < kDayMillis);
        if (!arena_ || stuck()) return {};
        return {Kind::DateTime, DateTime{millis, Zone::fixed(offset)}.encode(*arena_)};
      }
      case Kind::Tuple: return container(*kind, number<uint32_t>(), depth);
      case Kind::Bag: return container(*kind, number<uint64_t>(), depth);
      case Kind::Map: return container(*kind, uint64_t{2} * number<uint32_t>(), depth);
      default: return {};
    }
  }

  Value bigNumber(Kind kind, Value contents) {
    require(contents.kind() == (kind == Kind::BigInteger ? Kind::Bytes : Kind::CharArray));
    if (!arena_ || stuck()) return {};
    require(contents.bytes().size() <= kMostBigDigits &&
            (kind == Kind::BigInteger || Decimal::parse(contents.bytes())));
    if (stuck()) return {};
    const std::string bytes(contents.bytes());
    return {kind, arena_->copy(kind == Kind::BigInteger ? bytesToBigInteger(bytes) : Decimal::of(bytes).text())};
  }

  Value container(Kind kind, uint64_t count, size_t depth) {
    std::vector<Value> members;
    for (uint64_t i = 0; i < count && !stuck(); ++i) {
      const Value member = value(depth + 1);
      if (kind == Kind::Bag) require(member.kind() == Kind::Tuple);
      if (kind == Kind::Map && i % 2 == 0) require(member.kind() == Kind::CharArray);
      if (arena_) members.push_back(member);
    }
    if (!arena_ || stuck()) return {kind, {}};
    ValueWriter out(*arena_);
    for (const Value member : members) out.put(member);
    if (kind == Kind::Map) dropRepeatedKeys(out, 0);
    return {kind, out.finish()};
  }

  std::string_view rest_;
  Arena* arena_ = nullptr;
  bool isCut_ = false, isMalformed_ = false;
};

// What is malformed goes to the parser at once, which reports it.
size_t wholeRecords(const Block& bytes) {
  RecordDecoder decoder(bytes.text());
  std::vector<Value> none;
  size_t whole = 0;
  while (decoder.next(none, nullptr)) whole = bytes.size - decoder.left();
  return decoder.isMalformed() ? bytes.size : whole;
}

class BinParser : public RecordParser {
 public:
  BinParser(const std::vector<ScanColumn>& columns, const Zone& zone) : RecordParser(columns, Kind::Tuple, zone) {}

  void start(Block block) override {
    decoder_ = RecordDecoder(block.text());
    origin_ = block.origin;
  }

 private:
  bool next(std::vector<Value>& fields, Arena& arena) override {
    if (decoder_.next(fields, &arena)) return true;
    if (!decoder_.stuck()) return false;
    throw damagedFile(origin_->shownAs, decoder_.isMalformed() ? "it is not BinStorage's" : "it ends too early");
  }

  RecordDecoder decoder_;
  const BlockOrigin* origin_ = nullptr;
};

std::unique_ptr<Source> scan(std::vector<Path> files, const std::vector<ScanColumn>& columns, Context& context) {
  const auto makeParser = [columns, zone = context.settings.zone] {
    return std::make_unique<BinParser>(columns, zone);
  };
  return scanBlocks({std::move(files), wholeRecords}, makeParser, context);
}

// As in Pig, the first record tells the types.
Type typeOfFirstRecord(const FormatCall& call) {
  const auto source = scan(call.filesIfAny(), {{ScanColumn::kWholeRow, Kind::Tuple}}, call.context);
  const auto reader = source->reader();
  Batch batch;
  Arena arena;
  while (reader->nextSplit()) {
    if (!reader->read(batch, arena)) continue;
    std::vector<Field> fields;
    for (const Value field : Members(batch.columns[0].texts()[0])) {
      fields.push_back({"", field.isNull() || field.kind() == Kind::Bytes ? Kind::Any : field.kind()});
    }
    if (!fields.empty()) return Type::tuple(std::move(fields));
    break;
  }
  return Kind::Tuple;
}

void checkConverter(const FormatCall& call) {
  if (call.arguments.empty() || call.argument(0).ends_with("Utf8StorageConverter")) return;
  throw call.mistake(fmt::format("has no converter '{}'", call.argument(0)), "Utf8StorageConverter is the only one");
}

}  // namespace

Reading readBinStorage(const FormatCall& call) {
  checkConverter(call);
  return {[&context = call.context](std::vector<Path> files, const std::vector<ScanColumn>& columns) {
            return scan(std::move(files), columns, context);
          },
          [call] { return typeOfFirstRecord(call); }, false};
}

Writing writeBinStorage(const FormatCall& call) {
  checkConverter(call);
  return {[](const StoreRequest& request) {
    return writeParts(request, {request.row.isOpen() ? formatTuples : formatColumns});
  }};
}

}  // namespace drover
