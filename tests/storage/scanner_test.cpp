#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

#include "engine/storage/row_digest.h"
#include "engine/storage/text/csv.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"
#include "engine/storage/text/short_numbers.h"
#include "engine/values/cast.h"
#include "system/scope_exit.h"

namespace drover {
namespace {

using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }
  std::string text(std::string_view alphabet, size_t longest) {
    std::string text(below(longest + 1), ' ');
    for (char& c : text) c = alphabet[below(alphabet.size())];
    return text;
  }
  Rows rows(std::string_view alphabet, size_t most) {
    const size_t longest = size_t{1} << below(9);
    Rows rows(1 + below(most));
    for (Row& row : rows) {
      row.resize(1 + below(6));
      for (std::string& field : row) field = text(alphabet, below(50) == 0 ? 3000 : longest);
    }
    return rows;
  }

 private:
  std::mt19937 engine_;
};

std::string joined(const Rows& rows, char delimiter, std::string_view lineEnd, const CsvDialect* csv = nullptr) {
  ByteBuffer out;
  for (const Row& row : rows) {
    for (const std::string& field : row) {
      if (&field != row.data()) out.append(delimiter);
      csv ? csv->appendField(field, out) : out.append(field);
    }
    out.append(lineEnd);
  }
  return std::string(out.view());
}

// Keeps the rows of each split.
class Collector : public Sink {
 public:
  std::unique_ptr<Writer> writer() override { return std::make_unique<SplitWriter>(*this); }
  void finish() override {}

  Rows rows() const {
    Rows all;
    for (const auto& [index, rows] : splits_) all.insert(all.end(), rows.begin(), rows.end());
    return all;
  }

 private:
  class SplitWriter : public Writer {
   public:
    explicit SplitWriter(Collector& owner) : owner_(owner) {}

    void beginSplit(size_t index) override {
      const std::scoped_lock lock(owner_.mutex_);
      rows_ = &owner_.splits_[index];
    }
    void write(const Batch& batch) override {
      forEachPrintedRow(batch, true, arena_, [&](auto fields) { rows_->emplace_back(fields.begin(), fields.end()); });
    }
    void finish() override {}

   private:
    Collector& owner_;
    Rows* rows_ = nullptr;
    Arena arena_;
  };

  std::mutex mutex_;
  std::map<size_t, Rows> splits_;
};

class Scanner : public testing::Test {
 protected:
  Path write(const std::string& name, std::string_view text) const {
    ByteBuffer packed;
    compress(text, codecOfFile(name), packed);
    writeFile(folder_.path() / name, packed.view());
    return folder_.path() / name;
  }

  std::unique_ptr<Source> scan(BlockInput input, Splitter splitter) {
    return scanFields(std::move(input), {std::move(splitter)}, {{ScanColumn::kWholeRow, Type::openTuple(Kind::Bytes)}},
                      context_);
  }

  Rows read(BlockInput input, Splitter splitter) {
    Collector collector;
    pump(*scan(std::move(input), std::move(splitter)), collector, context_);
    return collector.rows();
  }

  std::string digest(const Rows& rows, size_t blockBytes, bool ordered) {
    RowDigest digest;
    const auto sink = digestRows(std::make_unique<Collector>(), ordered, {}, digest);
    pump(*scan({{write("rows", joined(rows, ',', "\n"))}, {}, blockBytes}, splitLines(',')), *sink, context_);
    EXPECT_EQ(digest.rows, rows.size());
    return digest.hash;
  }

  TemporaryFolder folder_;
  Context context_{{.directory = folder_.path(), .threads = 3}, {}};
};

// A star ends each field that was quoted.
Rows rowsOf(const FieldIndex& index) {
  Rows rows(index.rows());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < index.width(row); ++i) {
      const std::string_view field = index.field(row, i);
      rows[row].push_back(std::string(field) + (FieldIndex::isQuoted(field) ? "*" : ""));
    }
  }
  return rows;
}

// Asking for a target that was not compiled gives the scalar one.
void forEachSimdTarget(const std::function<void()>& test) {
  const ScopeExit restore([] { hwy::SetSupportedTargetsForTest(0); });
  const int64_t targets = hwy::SupportedTargets();
  ASSERT_NE(targets, 0);
  for (int64_t left = targets; left != 0; left &= left - 1) {
    SCOPED_TRACE(hwy::TargetName(left & -left));
    hwy::SetSupportedTargetsForTest(left & -left);
    test();
  }
}

TEST(FieldIndex, EverySimdTargetFindsWhatAPlainLoopWrote) {
  forEachSimdTarget([] {
    Random random(1);
    FieldIndex index;
    for (int round = 0; round < 100; ++round) {
      const char delimiter = ",\t\1x\xfe"[round % 5];
      Rows rows = random.rows(round % 2 == 0 ? "ab y" : "ab\xff", 40);
      for (size_t row = round % 7 == 0; row < rows.size() && round % 3 == 0; ++row) rows[row].resize(3);
      std::string text = joined(rows, delimiter, "\n");
      const size_t size = text.size();
      const bool isAscii = std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
      text.resize(size + 64, '\n');
      index.indexLines(text.data(), size, delimiter);
      ASSERT_EQ(rowsOf(index), rows);
      ASSERT_EQ(index.isUtf8(), isAscii);

      Arena arena;
      const Column third = Column::uninitialised(Kind::Bytes, rows.size(), arena);
      index.gather(0, rows.size(), 2, NullFields::Empty, third.texts(), third.nulls);
      for (size_t row = 0; row < rows.size(); ++row) {
        ASSERT_EQ(third.texts()[row], rows[row].size() > 2 ? rows[row][2] : "");
        ASSERT_EQ(third.nulls[row], third.texts()[row].empty());
      }
    }
  });
}

// One byte at a time. Gives the whole records, as rowsOf() does, and their size.
std::pair<Rows, size_t> readCsvPlainly(std::string_view text) {
  Rows rows{{""}};
  size_t whole = 0;
  bool inQuotes = false, quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    std::string& field = rows.back().back();
    if (c == '"' && inQuotes && text.substr(at + 1).starts_with('"')) {
      field += text[at++];
    } else if (c == '"' && (inQuotes || (field.empty() && !quoted))) {
      inQuotes = !inQuotes;
      quoted = true;
    } else if (inQuotes || (c != ',' && c != '\n')) {
      field += c;
    } else {
      if (std::exchange(quoted, false)) field += '*';
      if (c == '\n') whole = at + 1;
      (c == ',' ? rows.back() : rows.emplace_back()).emplace_back();
    }
  }
  rows.pop_back();
  return {rows, whole};
}

TEST(Csv, EverySimdTargetReadsQuotesAsAPlainLoopDoes) {
  forEachSimdTarget([] {
    const std::array<std::string, 12> fields{"",         "abcdefg", "\"\"",   "\"a,b\"", "\"abcdefghijklmnop\"",
                                             "x",        "a\"b",    "a\"\"b", "\"a\"b",  "\"a\"\"b\"",
                                             "\"a\nb\"", "\""};
    const CsvDialect csv;
    Random random(7);
    FieldIndex index;
    for (int round = 0; round < 300; ++round) {
      std::string text;
      for (size_t count = 1 + random.below(60); count > 0; --count) {
        text += fields[random.below(random.below(20) == 0 ? fields.size() : 6)];
        text += count == 1 || random.below(4) == 0 ? '\n' : ',';
      }
      SCOPED_TRACE(text);
      const auto [rows, whole] = readCsvPlainly(text);
      ASSERT_EQ(csv.wholeRecords(text), whole);
      std::string padded = text + std::string(128, '"');
      Block block{padded.data(), text.size()};
      ASSERT_EQ(csv.split(block, index), whole == text.size());
      if (whole == text.size()) {
        ASSERT_EQ(rowsOf(index), rows);
      }
    }
  });
}

TEST(ShortNumbers, EverySimdTargetCastsColumnsByTheFullRules) {
  forEachSimdTarget([] {
    constexpr size_t kRows = 203;
    Random random(6);
    Arena arena;
    for (size_t round = 0; round < 80; ++round) {
      const Kind kind = round % 2 == 0 ? Kind::Int : Kind::Long;
      const Column texts = Column::uninitialised(Kind::Bytes, kRows, arena);
      for (size_t row = 0; row < kRows; ++row) {
        const bool isOdd = random.below(1 + round) == 0;
        texts.set(row, arena.copy(isOdd ? random.text("01-:/.", 3) : "2" + random.text("0123456789", round / 4)));
      }
      Misfits misfits;
      const Column numbers = castFields({texts.texts(), texts.nulls, kRows}, kind, {}, arena, misfits);
      for (size_t row = 0; row < kRows; ++row) {
        const std::string_view text = texts.texts()[row];
        ASSERT_EQ(Constant(numbers.value(row)), Constant(castValue({Kind::Bytes, text}, kind, {}, arena))) << text;
      }
    }
  });
}

TEST(ShortNumbers, AgreeWithTheFullRules) {
  Random random(2);
  size_t accepted = 0;
  const auto check = [&]<class T>(std::string_view text, std::optional<T> (*byFullRules)(std::string_view)) {
    T value = 0;
    if (!parseShortNumber(text, value)) return;
    ++accepted;
    ASSERT_EQ(value, byFullRules(text)) << text;
  };
  for (int round = 0; round < 30'000; ++round) {
    std::string padded = (round % 3 == 0 ? "-" : "") + random.text("0123456789012345678901234567.-:/", 18);
    const size_t size = padded.size();
    if (size == 0) continue;
    padded += random.text("19.", 16) + std::string(16, '7');
    const std::string_view text(padded.data(), size);
    check(text, bytesToInt);
    check(text, bytesToLong);
    check(text, bytesToFloat);
    check(text, bytesToDouble);
  }
  EXPECT_GT(accepted, 10'000);
}

TEST_F(Scanner, FindsLinesWhereverBlocksEnd) {
  Random random(3);
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    const std::string ending = std::array{"", "", "", ".gz", ".zst", ".bz2", ".deflate"}[round % 7];
    Rows all;
    std::vector<Path> files;
    for (size_t count = 1 + random.below(3); count > 0; --count) {
      Rows rows = random.rows("ab \"", 30);
      rows.push_back({"last"});
      const std::string lineEnd = std::array{"\n", "\r\n", "\r"}[random.below(3)];
      std::string text = (random.below(4) == 0 ? "\xef\xbb\xbf" : "") + joined(rows, '\t', lineEnd);
      if (random.below(2) == 0) text.resize(text.size() - lineEnd.size());
      files.push_back(write(std::to_string(count) + ending, text));
      all.insert(all.end(), rows.begin(), rows.end());
    }
    ASSERT_EQ(read({files, {}, 4 + random.below(size_t{4} << random.below(10))}, splitLines('\t')), all);
  }
}

TEST_F(Scanner, ReadsQuotedFieldsWhereverBlocksEnd) {
  Random random(4);
  const CsvDialect csv;
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    const Rows rows = random.rows(round % 4 == 0 ? "abcdefghijklmnopqrstuvw," : "ab,\"\n\r", 30);
    const Path file = write("rows.csv", joined(rows, ',', round % 3 == 0 ? "\r\n" : "\n", &csv));
    const auto split = [&](Block& block, FieldIndex& index) { EXPECT_TRUE(csv.split(block, index)); };
    ASSERT_EQ(read({{file}, csv.framing(), 4 + random.below(500)}, split), rows);
  }
}

TEST_F(Scanner, ReadsLinesFarLongerThanABlock) {
  const Rows rows{{"a"}, {std::string(5 << 20, 'x'), "b"}, Row(200'000, "c"), {"d"}};
  for (const std::string name : {"long", "long.gz"}) {
    EXPECT_TRUE(read({{write(name, joined(rows, ',', "\n"))}}, splitLines(',')) == rows);
  }
}

TEST_F(Scanner, DigestsRowsAndNotSplits) {
  Rows rows = Random(5).rows("ab", 500);
  rows.push_back({"first"});
  rows.push_back({"second"});
  const std::string ordered = digest(rows, 100, true), unordered = digest(rows, 100, false);
  EXPECT_EQ(digest(rows, kBlockBytes, true), ordered);
  std::swap(rows.back(), rows[rows.size() - 2]);
  EXPECT_NE(digest(rows, 100, true), ordered);
  EXPECT_EQ(digest(rows, 777, false), unordered);
  rows.back().emplace_back();
  EXPECT_NE(digest(rows, 100, false), unordered);
}

}  // namespace
}  // namespace drover
