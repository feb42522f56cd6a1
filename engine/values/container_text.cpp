#include "engine/values/container_text.h"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "diagnostics/error.h"
#include "engine/values/byte_marks.h"
#include "engine/values/cast.h"
#include "engine/values/maps.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

// Steps from one punctuation mark of the text to the next, without looking at the bytes between.
class Marks {
 public:
  explicit Marks(std::string_view text) : text_(text), rest_(text.data()) { load(); }

  // Moves past the next mark and returns it, or 0 at the end.
  [[gnu::always_inline]] char next() {
    while (marks_ == 0) {
      if (block_ + kMarkBlock >= text_.size()) return 0;
      block_ += kMarkBlock;
      load();
    }
    const char* mark = text_.data() + block_ + std::countr_zero(marks_);
    marks_ &= marks_ - 1;
    rest_ = mark + 1;
    return *mark;
  }

  [[gnu::always_inline]] bool skipPast(char wanted) {
    char mark = next();
    while (mark != wanted && mark != 0) mark = next();
    return mark != 0;
  }

  // Moves past the next comma or `closer` that is in no brackets, and returns it; 0 if the brackets are malformed.
  // Inside a map's values, Pig overlooks a bracket that closes another kind.
  [[gnu::always_inline]] char skipValue(char closer) {
    for (;;) {
      const char mark = next();
      if (mark == ',' || mark == closer) return mark;
      if (mark != '#' && !(closerOf(mark) != 0 && skipBrackets(mark, closer == ']'))) return 0;
    }
  }

  const char* position() const { return rest_; }
  std::string_view since(const char* start) const { return {start, rest_ - 1}; }  // without the last mark

 private:
  static char closerOf(char mark) { return mark == '(' ? ')' : mark == '[' ? ']' : mark == '{' ? '}' : '\0'; }

  [[gnu::noinline]] bool skipBrackets(char opener, bool lenient) {
    std::array<char, kDeepestBrackets> closers;
    closers[0] = closerOf(opener);
    for (size_t depth = 1; depth > 0;) {
      const char mark = next();
      if (mark == 0) return false;
      if (const char closer = closerOf(mark)) {
        if (depth == closers.size()) {
          throw Error(Fault::Data, fmt::format("brackets nest more than {} deep in {}", depth, quoteExcerpt(text_)));
        }
        closers[depth++] = closer;
      } else if (mark == closers[depth - 1]) {
        --depth;
      } else if (mark != ',' && mark != '#' && !lenient) {
        return false;
      }
    }
    return true;
  }

  void load() {
    marks_ = markBlock(text_, block_, [](Lane bytes) {
      return ((bytes | 1) == ')') | ((bytes | 0x20) == '{') | ((bytes | 0x20) == '}') | (bytes == ',') | (bytes == '#');
    });
  }

  std::string_view text_;
  const char* rest_;
  size_t block_ = 0;
  uint64_t marks_ = 0;
};

// Calls `visit(key, value)` for each entry of the next map, for as long as it returns true.
template <class Visit>
bool walkMap(Marks& marks, Visit visit) {
  if (!marks.skipPast('[')) return false;
  for (bool first = true;; first = false) {
    const char* start = marks.position();
    char mark = marks.next();
    if (first && mark == ']' && marks.since(start).empty()) return true;
    if (mark != '#' && !marks.skipPast('#')) return false;
    const auto key = marks.since(start);
    start = marks.position();
    mark = marks.skipValue(']');
    if (mark == 0 || key.empty() || !visit(key, marks.since(start))) return false;
    if (mark == ']') return true;
  }
}

// The type leads the way, as in Pig: a typed field ends at its delimiter whatever brackets it holds, and text before an
// opening bracket is skipped. So the recursion is no deeper than the type.
class Reader {
 public:
  Reader(std::string_view text, const Zone& zone, Arena& arena, ValueWriter& out)
      : text_(text), ascii_(isAscii(text)), zone_(zone), arena_(arena), out_(out) {}

  bool members(Marks& marks, const Type& type) {
    if (type.kind() == Kind::Bag) return bag(marks, type.member());
    if (type.kind() == Kind::Map) return map(marks, type.member());
    return marks.skipPast('(') && fields(marks, type, type.fields());
  }

 private:
  [[gnu::noinline]] bool container(Marks& marks, const Type& type) {
    const size_t start = out_.open(type.kind());
    if (!members(marks, type)) return false;
    out_.close(start);
    return true;
  }

  // Reads the word that ends with the digits, so that their number causes no branch.
  bool readSmallCount(std::string_view digits, uint64_t& number) const {
    const size_t size = digits.size();
    if (size - 1 >= 8) return false;
    if (digits.end() - text_.begin() < 8) return readFewDigits(digits.data(), size, number);
    return readDigitWord(loadUnaligned<uint64_t>(digits.end() - 8) >> (8 * (8 - size)), size, number);
  }

  [[gnu::always_inline]] void scalar(std::string_view text, const Type& type) {
    const Kind kind = type.kind();
    if (uint64_t number = 0; kind == Kind::Int && readSmallCount(text, number)) {
      out_.put(Value(static_cast<int32_t>(number)));
    } else if (kind == Kind::CharArray && ascii_) {
      putPart(out_, kind, text, text_);
    } else if (isByteArray(kind)) {
      putPart(out_, Kind::Bytes, text, text_);
    } else {
      out_.put(castValue({Kind::Bytes, text}, type, zone_, arena_));
    }
  }

  bool delimited(std::string_view text, const Type& type) {
    if (!isContainer(type.kind())) return scalar(text, type), true;
    Marks marks(text);
    return container(marks, type);
  }

  // After the tuple's opening bracket.
  [[gnu::always_inline]] bool fields(Marks& marks, const Type& tuple, const std::vector<Field>& known) {
    if (known.empty()) return unknownFields(marks, tuple.member());
    for (const Field& field : known) {
      const char delimiter = &field == &known.back() ? ')' : ',';
      const char* start = marks.position();
      if (isContainer(field.type.kind())) {
        if (!container(marks, field.type) || !marks.skipPast(delimiter)) return false;
      } else {
        if (!marks.skipPast(delimiter)) return false;
        scalar(marks.since(start), field.type);
      }
    }
    return true;
  }

  bool unknownFields(Marks& marks, const Type& type) {
    for (char mark = ','; mark == ',';) {
      const char* start = marks.position();
      mark = marks.skipValue(')');
      if (mark == 0 || !delimited(marks.since(start), type)) return false;
    }
    return true;
  }

  bool bag(Marks& marks, const Type& tuple) {
    if (!marks.skipPast('{')) return false;
    const auto& known = tuple.fields();
    bool wantsTuple = true;
    for (char mark = marks.next(); mark != '}'; mark = marks.next()) {
      if (mark == 0) return false;
      if (mark == ',') wantsTuple = true;
      if (mark != '(' || !wantsTuple) continue;
      const size_t start = out_.open(Kind::Tuple);
      if (!fields(marks, tuple, known)) return false;
      out_.close(start);
      wantsTuple = false;
    }
    return true;
  }

  bool map(Marks& marks, const Type& type) {
    const size_t start = out_.size();
    const Type text(Kind::CharArray);
    uint64_t seen = 0, repeated = 0;  // a bit for each key's hash
    const bool wellFormed = walkMap(marks, [&](std::string_view key, std::string_view value) {
      const size_t keyStart = out_.size();
      scalar(key, text);
      key = Value::decode(out_.view().substr(keyStart)).bytes();
      const uint64_t bit = uint64_t{1} << ((key.size() * 11 + key.front() * 5 + key.back()) % 64);
      repeated |= seen & bit;
      seen |= bit;
      if (value.empty()) out_.put(Value());
      return value.empty() || delimited(value, type);
    });
    if (wellFormed && repeated != 0) dropRepeatedKeys(out_, start);
    return wellFormed;
  }

  std::string_view text_;
  bool ascii_;
  const Zone& zone_;
  Arena& arena_;
  ValueWriter& out_;
};

}  // namespace

bool readContainer(std::string_view text, const Type& type, const Zone& zone, Arena& arena, ValueWriter& out) {
  const size_t start = out.size();
  Marks marks(text);
  if (Reader(text, zone, arena, out).members(marks, type)) return true;
  out.truncate(start);
  return false;
}

std::optional<std::string_view> lookUpInMapText(std::string_view map, std::string_view key, const Type& valueType) {
  if (isContainer(valueType.kind())) {  // one malformed value makes the whole map null
    Arena scratch;
    if (castValue({Kind::Bytes, map}, Type::map(valueType), {}, scratch).isNull()) return {};
  }
  std::string_view found;
  Marks marks(map);
  const bool wellFormed = walkMap(marks, [&](std::string_view candidate, std::string_view value) {
    if (sameBytes(candidate, key)) found = value;
    return true;
  });
  return wellFormed && !found.empty() ? std::optional(found) : std::nullopt;
}

}  // namespace drover
