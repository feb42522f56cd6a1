#include <unistd.h>

#include "engine/storage/tables/spellings.h"
#include "engine/storage/text/json_text.h"
#include "scheduler/exports/targets.h"
#include "system/ascii.h"
#include "system/replace.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;

constexpr size_t kBytesPerWrite = 256 << 10;

// Written under a hidden name, which is the same each time so that a killed attempt's file does not stay.
class FileTarget : public RowReceiver {
 public:
  explicit FileTarget(Path path)
      : path_(std::move(path)), unfinished_(path_.parent_path() / ("." + path_.filename().string() + ".unfinished")) {}
  ~FileTarget() override { ::unlink(unfinished_.c_str()); }

  void begin(const std::vector<TableField>& columns) final {
    fields = columns;
    std::filesystem::create_directories(path_.parent_path());
    file_ = File::create(unfinished_);
    appendStart();
  }

  bool row(std::span<const Cell> cells) final {
    appendRow(cells);
    if (out.size() >= kBytesPerWrite) flush();
    return true;
  }

  void end() final {
    appendEnd();
    flush();
    file_.sync();
    file_.close();
    if (::rename(unfinished_.c_str(), path_.c_str()) != 0) throw systemError("cannot replace " + path_.string());
    File::openForReading(path_.parent_path()).sync();
  }

 protected:
  virtual void appendStart() = 0;
  virtual void appendRow(std::span<const Cell> cells) = 0;
  virtual void appendEnd() {}

  // In Base64 and in quotes, which suits both formats.
  void appendBinary(std::string_view bytes) { appendAsJson({Kind::Bytes, bytes}, {Hive::Binary}, out, scratch_); }

  std::vector<TableField> fields;
  ByteBuffer out;

 private:
  void flush() {
    file_.write(out.view());
    out.clear();
  }

  Path path_, unfinished_;
  File file_;
  Arena scratch_;
};

bool looksLikeFormula(std::string_view text) {
  if (text.empty() || !std::string_view("=+-@\t\r").contains(text[0])) return false;
  const bool isSigned = text[0] == '-' || text[0] == '+';
  return !isSigned || text.find_first_not_of("0123456789.", 1) != text.npos;
}

class CsvTarget : public FileTarget {
 public:
  CsvTarget(Path path, bool verbatim) : FileTarget(std::move(path)), verbatim_(verbatim) {}

 private:
  void appendStart() override {
    for (const TableField& field : fields) {
      appendText(field.name, true);
      out.append(&field == &fields.back() ? '\n' : ',');
    }
  }

  void appendRow(std::span<const Cell> cells) override {
    for (const auto& [cell, field] : std::views::zip(cells, fields)) {
      const Hive kind = field.type.kind;
      if (cell) kind == Hive::Binary ? appendBinary(*cell) : appendText(*cell, kind == Hive::String);
      out.append(&field == &fields.back() ? '\n' : ',');
    }
  }

  // Quotes tell an empty string from null.
  void appendText(std::string_view text, bool isUsers) {
    const bool guarded = isUsers && !verbatim_ && looksLikeFormula(text);
    const auto isSpecial = [](char c) {
      return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\n' || c == '\r';
    };
    if (!guarded && !text.empty() && std::ranges::none_of(text, isSpecial)) return out.append(text);
    out.append(guarded ? "\"'" : "\"");
    out.append(replaceAll(text, "\"", "\"\""));
    out.append('"');
  }

  bool verbatim_;
};

class JsonTarget : public FileTarget {
 public:
  explicit JsonTarget(const Path& path) : FileTarget(path), isArray_(lowerCase(path.extension().native()) == ".json") {}

 private:
  void appendStart() override { out.append(isArray_ ? "[" : ""); }
  void appendEnd() override { out.append(isArray_ ? "\n]\n" : ""); }

  void appendRow(std::span<const Cell> cells) override {
    if (isArray_) out.append(std::exchange(isFirst_, false) ? "\n" : ",\n");
    for (const auto& [cell, field] : std::views::zip(cells, fields)) {
      out.append(&field == fields.data() ? '{' : ',');
      appendJsonString(field.name, out);
      out.append(':');
      cell ? appendValue(*cell, field.type) : out.append("null");
    }
    out.append(isArray_ ? "}" : "}\n");
  }

  void appendValue(std::string_view text, const HiveType& type) {
    if (type.kind == Hive::Binary) return appendBinary(text);
    const bool isNumber = type.kind <= Hive::Decimal && isDigit(text.back());  // NaN and Infinity become strings
    isNumber || type.kind == Hive::Boolean || !type.children.empty() ? out.append(text) : appendJsonString(text, out);
  }

  bool isArray_;
  bool isFirst_ = true;
};

}  // namespace

std::unique_ptr<RowReceiver> csvTarget(const Path& file, bool verbatim) {
  return std::make_unique<CsvTarget>(file, verbatim);
}

std::unique_ptr<RowReceiver> jsonTarget(const Path& file) { return std::make_unique<JsonTarget>(file); }

}  // namespace drover
