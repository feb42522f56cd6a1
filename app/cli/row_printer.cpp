#include "app/cli/row_printer.h"

#include <fmt/format.h>

#include <algorithm>

namespace drover {
namespace {

using Print = std::function<void(std::string_view)>;

constexpr size_t kBufferBytes = 64 << 10;

// A row stays one line, and a cell one cell. On a terminal, no control character gets through.
void appendEscaped(std::string_view text, bool terminal, std::string& out) {
  const auto isControl = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7F'; };
  if (std::ranges::none_of(text, isControl)) {
    out += text;
    return;
  }
  for (const char c : text) {
    if (c == '\t' || c == '\n' || c == '\r') {
      out += c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\r";
    } else if (terminal && isControl(c)) {
      out += fmt::format("\\x{:02x}", c);
    } else {
      out += c;
    }
  }
}

class TabbedPrinter : public RowReceiver {
 public:
  explicit TabbedPrinter(Print print) : print_(std::move(print)) {}

  void begin(const std::vector<TableField>& /*columns*/) override { buffer_.clear(); }
  void end() override {
    print_(buffer_);
    buffer_.clear();
  }

  bool row(std::span<const Cell> cells) override {
    for (size_t i = 0; i < cells.size(); ++i) {
      if (i > 0) buffer_ += '\t';
      if (cells[i]) appendEscaped(*cells[i], false, buffer_);
    }
    buffer_ += '\n';
    if (buffer_.size() >= kBufferBytes) end();
    return true;
  }

 private:
  Print print_;
  std::string buffer_;
};

// Rows are held back a page at a time, to find the columns' widths.
class TablePrinter : public RowReceiver {
 public:
  explicit TablePrinter(Print print) : print_(std::move(print)) {}

  void begin(const std::vector<TableField>& columns) override {
    columns_ = columns;
    page_.clear();
    widths_.clear();
    rows_ = 0;
    std::vector<Cell> names;
    for (const TableField& column : columns) names.emplace_back(column.name);
    headed_ = !names.empty();
    if (headed_) add(names);
  }

  bool row(std::span<const Cell> cells) override {
    add(cells);
    if (++rows_ % kPageRows == 0) flush();
    return true;
  }

  void end() override {
    flush();
    print_(fmt::format("({} row{})\n", rows_, rows_ == 1 ? "" : "s"));
  }

 private:
  static constexpr size_t kPageRows = 1000;
  static constexpr size_t kWidest = 80;  // a longer cell pushes its neighbours aside

  // fmt knows which characters are wide, and shows it by how much it pads.
  static size_t widthOf(const std::string& text) {
    return kWidest - (fmt::formatted_size("{:<{}}", text, kWidest) - text.size());
  }

  void add(std::span<const Cell> cells) {
    auto& line = page_.emplace_back(cells.size());
    widths_.resize(std::max(widths_.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i) {
      appendEscaped(cells[i].value_or("NULL"), true, line[i]);
      widths_[i] = std::max(widths_[i], widthOf(line[i]));
    }
  }

  bool alignsRight(size_t column) const {
    using enum HiveType::Kind;
    return column < columns_.size() && columns_[column].type.kind >= TinyInt && columns_[column].type.kind <= Decimal;
  }

  void flush() {
    std::string out;
    for (const auto& line : page_) {
      for (size_t i = 0; i < line.size(); ++i) {
        if (i > 0) out += "  ";
        out += alignsRight(i) ? fmt::format("{:>{}}", line[i], widths_[i])
                              : fmt::format("{:<{}}", line[i], i + 1 < line.size() ? widths_[i] : 0);
      }
      out += '\n';
      if (!std::exchange(headed_, false)) continue;
      for (size_t i = 0; i < line.size(); ++i) out += fmt::format("{}{:-<{}}", i > 0 ? "  " : "", "", widths_[i]);
      out += '\n';
    }
    page_.clear();
    print_(out);
  }

  Print print_;
  std::vector<TableField> columns_;
  std::vector<std::vector<std::string>> page_;
  std::vector<size_t> widths_;
  uint64_t rows_ = 0;
  bool headed_ = false;  // the page starts with the columns' names
};

}  // namespace

std::unique_ptr<RowReceiver> makeRowPrinter(Print print, bool terminal) {
  if (terminal) return std::make_unique<TablePrinter>(std::move(print));
  return std::make_unique<TabbedPrinter>(std::move(print));
}

}  // namespace drover
