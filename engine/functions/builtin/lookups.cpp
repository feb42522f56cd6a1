// Functions that look values up in files: Pig's Bloom filters, and Piggybank's LookupInFiles.
#include <fmt/format.h>

#include <cmath>
#include <mutex>
#include <numbers>
#include <sstream>
#include <unordered_set>

#include "engine/functions/families.h"
#include "engine/functions/support/random.h"
#include "engine/storage/locations.h"
#include "engine/values/number_text.h"
#include "engine/values/print.h"

namespace drover {
namespace {

std::string readInputs(std::string_view location, Context& context) {
  std::string text;
  for (const Path& file : listInputFiles(location, context.settings)) {
    context.noteInput(file);
    text += readFile(file);
    if (!text.empty() && text.back() != '\n') text += '\n';
  }
  return text;
}

// It is one line of text, so that any storer keeps it: kFormat, the number of hashes, ':', and six bits a character.
class BloomFilter {
 public:
  BloomFilter(double bits, double hashes) {
    if (!(bits >= 1 && bits <= kMostBits && hashes >= 1 && hashes <= kMostHashes)) {
      failCall(fmt::format("a filter has from 1 to {} bits and from 1 to {} hashes", kMostBits, kMostHashes));
    }
    hashes_ = static_cast<int64_t>(hashes);
    cells_.assign(static_cast<size_t>(std::ceil(bits / 6)), kEmptyCell);
  }

  explicit BloomFilter(std::string_view text) {
    const size_t colon = text.find(':');
    if (text.starts_with(kFormat) && colon != text.npos) {
      hashes_ = parseInteger(text.substr(kFormat.size(), colon - kFormat.size())).value_or(0);
      cells_ = trimBlanks(text.substr(colon + 1));
    }
    if (hashes_ < 1 || hashes_ > kMostHashes || cells_.empty() || cells_.contains('\n')) {
      failCall("its file is not one filter that drover's BuildBloom made", "build the filter again");
    }
  }

  void add(uint64_t hash) {
    for (int64_t i = 0; i < hashes_; ++i) {
      const auto [cell, bit] = place(hash, i);
      cells_[cell] = static_cast<char>(kEmptyCell + ((cells_[cell] - kEmptyCell) | bit));
    }
  }

  bool mayHold(uint64_t hash) const {
    for (int64_t i = 0; i < hashes_; ++i) {
      if (const auto [cell, bit] = place(hash, i); ((cells_[cell] - kEmptyCell) & bit) == 0) return false;
    }
    return true;
  }

  std::string text() const { return fmt::format("{}{}:{}", kFormat, hashes_, cells_); }

 private:
  static constexpr std::string_view kFormat = "drover-bloom-1-";
  static constexpr char kEmptyCell = '<';  // the 64 characters from here hold no tab, comma, semicolon or bar
  static constexpr int64_t kMostBits = INT32_MAX, kMostHashes = 100;

  std::pair<size_t, int> place(uint64_t hash, int64_t round) const {
    const uint64_t bit = mixBits(hash + round * 0x9E3779B97F4A7C15) % (cells_.size() * 6);
    return {bit / 6, 1 << bit % 6};
  }

  int64_t hashes_ = 0;
  std::string cells_;
};

// Of the text of a key's fields, so that an int finds the equal long or bytearray.
template <class Fields>
uint64_t hashKey(const Fields& fields, TextBuilder& scratch) {
  for (const Value field : fields) {
    print(field, scratch);
    scratch.append('\t');
  }
  uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : scratch.view()) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  scratch.truncate(0);
  return hash;
}

BloomFilter emptyFilter(const Call& call) {
  if (call.options().size() == 4) return {call.number(2), call.number(3)};
  const double bitsPerKey = -std::log(call.number(2)) / (std::numbers::ln2 * std::numbers::ln2);
  return {std::ceil(bitsPerKey * call.number(1)), std::ceil(bitsPerKey * std::numbers::ln2)};
}

RowFunction buildBloom(const Call& call) {
  call.returns(Kind::Bytes);
  return [empty = std::make_shared<const BloomFilter>(emptyFilter(call))](Row& row) {
    BloomFilter filter = *empty;
    for (const Value key : row.members(0)) filter.add(hashKey(key.members(), row.out));
    return filter.text();
  };
}

// The first thread that needs a file's contents reads them for all.
template <class T>
struct Shared {
  std::once_flag once;
  std::optional<T> value;
};

RowFunction testBloom(const Call& call) {
  if (call.options().empty()) failCall("its DEFINE must give the location of a stored filter");
  return [location = call.options()[0], filter = std::make_shared<Shared<BloomFilter>>()](Row& row) {
    std::call_once(filter->once, [&] { filter->value.emplace(readInputs(location, row.context)); });
    return filter->value->mayHold(hashKey(row.values(), row.out));
  };
}

RowFunction lookUpInFiles(const Call& call) {
  std::vector<std::string> locations;
  for (size_t i = 1; i < call.size(); ++i) {
    if (!call.constant(i)) failCall("its files must be literal chararrays");
    locations.emplace_back(*call.constant(i));
  }
  return [locations, lines = std::make_shared<Shared<std::unordered_set<std::string>>>()](Row& row) -> int32_t {
    std::call_once(lines->once, [&] {
      auto& set = lines->value.emplace();
      for (const auto& location : locations) {
        std::istringstream text(readInputs(location, row.context));
        for (std::string line; std::getline(text, line);)
          set.insert(line.substr(0, line.size() - line.ends_with('\r')));
      }
    });
    print(row.value(0), row.out);
    return lines->value->contains(std::string(row.out.finish()));
  };
}

}  // namespace

void addLookups(FunctionTable& table) {
  table.enterPackage(std::string(kBuiltInPackage));
  table.add("BuildBloom", "(keys: bag) -> bytearray",
            "A Bloom filter to store. `DEFINE` takes a hash name, the number of keys and the rate of false positives; "
            "or a hash name, `'fixed'`, bits and hashes.",
            buildBloom);
  table.add("Bloom", "(key: any?..) -> boolean", "Whether the filter at `DEFINE`'s location may hold the key.",
            testBloom);

  table.enterPackage(piggybankPackage(".string"));
  table.add("LookupInFiles", "(value: any, files: chararray..) -> int",
            "1 if the value is a line of one of the files, else 0.", lookUpInFiles);
}

}  // namespace drover
