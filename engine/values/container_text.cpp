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
  char next() {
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

  bool skipPast(char wanted) {
    char mark = next();
    while (mark != wanted && mark != 0) mark = next();
    return mark != 0;
  }

  // Moves past the next comma or `closer` that is in no brackets, and returns it; 0 if the brackets are malformed.
  // Inside a map's values, Pig overlooks a bracket that closes another kind.
  char skipValue(char closer) {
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
  Reader(bool ascii, const Zone& zone, Arena& arena, ValueWriter& out)
      : ascii_(ascii), zone_(zone), arena_(arena), out_(out) {}

  bool members(Marks& marks, const Type& type) {
    if (type.kind() == Kind::Bag) return bag(marks, type.member());
    if (type.kind() == Kind::Map) return map(marks, type.member());
    return marks.skipPast('(') && fields(marks, type, type.fields());
  }

 private:
  bool container(Marks& marks, const Type& type) {
    const size_t start = out_.open(type.kind());
    if (!members(marks, type)) return false;
    out_.close(start);
    return true;
  }

  [[gnu::always_inline]] void scalar(std::string_view text, const Type& type) {
    const Kind kind = type.kind();
    int64_t number = 0;
    if (kind == Kind::CharArray) {
      out_.put(kind, ascii_ ? text : bytesToText(text, arena_));
    } else if (kind == Kind::Int && readPlainInteger(text, number) && std::in_range<int32_t>(number)) {
      out_.put(Value(static_cast<int32_t>(number)));
    } else if (isByteArray(kind)) {
      out_.put(Kind::Bytes, text);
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
  bool fields(Marks& marks, const Type& tuple, const std::vector<Field>& known) {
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
    uint64_t seen = 0, repeated = 0;  // a bit for each key's hash
    const bool wellFormed = walkMap(marks, [&](std::string_view key, std::string_view value) {
      if (!ascii_) key = bytesToText(key, arena_);
      const uint64_t bit = uint64_t{1} << ((key.size() * 11 + key.front() * 5 + key.back()) % 64);
      repeated |= seen & bit;
      seen |= bit;
      out_.put(Kind::CharArray, key);
      if (value.empty()) out_.put(Value());
      return value.empty() || delimited(value, type);
    });
    if (wellFormed && repeated != 0) dropRepeatedKeys(out_, start);
    return wellFormed;
  }

  bool ascii_;
  const Zone& zone_;
  Arena& arena_;
  ValueWriter& out_;
};

}  // namespace

bool readContainer(std::string_view text, const Type& type, const Zone& zone, Arena& arena, ValueWriter& out) {
  const size_t start = out.size();
  Marks marks(text);
  if (Reader(isAscii(text), zone, arena, out).members(marks, type)) return true;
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
    if (candidate == key) found = value;
    return true;
  });
  return wellFormed && !found.empty() ? std::optional(found) : std::nullopt;
}

}  // namespace drover
