// Piggybank's MultiStorage: a folder for each value of some fields.
#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <unordered_map>

#include "engine/storage/formats/formats.h"
#include "engine/storage/io/sequencer.h"
#include "engine/storage/locations.h"
#include "engine/storage/text/delimited.h"
#include "engine/values/text.h"
#include "system/ascii.h"
#include "system/parallel.h"

namespace drover {
namespace {

constexpr size_t kBufferedBytes = 32 << 20;

struct MultiOptions {
  std::vector<size_t> keys;
  Codec codec = Codec::None;
  char delimiter = '\t';
  bool removesKeys = false;
};

using TextsByKey = std::unordered_map<std::string, std::string>;  // each of a key's values ends in a slash

// No file stays open, so there can be any number of keys.
class KeyedSink : public Sink {
 public:
  KeyedSink(StoreRequest request, MultiOptions options, unsigned threads)
      : request_(std::move(request)), options_(std::move(options)), threads_(threads) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<KeyedWriter>(*this); }
  void abandon() override { sequencer_.abandon(); }
  void finish() override {
    flush();
    markSuccess(request_.folder);
  }

 private:
  class KeyedWriter : public SequencedWriter {
   public:
    explicit KeyedWriter(KeyedSink& sink) : SequencedWriter(sink.sequencer_, sink.request_.ordered), sink_(sink) {}

    void write(const Batch& batch) override {
      TextsByKey texts;
      size_t row = 0, bytes = 0;
      forEachPrintedRow(batch, sink_.request_.row.isOpen(), scratch_,
                        [&](auto fields) { bytes += appendRow(fields, texts[keyOf(batch, row++, fields)]); });
      scratch_.reset();
      add(bytes, [&sink = sink_, texts = std::move(texts), bytes] { sink.take(texts, bytes); });
    }
    void finish() override {}

   private:
    const std::string& keyOf(const Batch& batch, size_t row, std::span<const std::string_view> fields) {
      key_.clear();
      for (const size_t index : sink_.options_.keys) {
        if (index >= fields.size()) {
          throw Error(Fault::Data,
                      fmt::format("MultiStorage splits by ${}, but a row has {} fields", index, fields.size()));
        }
        const bool isNull = sink_.request_.row.isOpen() ? Members(batch.columns[0].texts()[row]).at(index).isNull()
                                                        : batch.columns[index].nulls[row];
        const std::string_view value = isNull ? "null" : fields[index];
        if (value == "." || value == ".." || value.contains('\0')) {
          throw Error(Fault::Data, fmt::format("MultiStorage cannot name a folder {}", quoteExcerpt(value)));
        }
        std::ranges::replace_copy(value, std::back_inserter(key_), '/', '-');
        key_ += '/';
      }
      return key_;
    }

    size_t appendRow(std::span<const std::string_view> fields, std::string& text) const {
      const MultiOptions& options = sink_.options_;
      const size_t start = text.size();
      for (size_t i = 0; i < fields.size(); ++i) {
        if (options.removesKeys && std::ranges::find(options.keys, i) != options.keys.end()) continue;
        text += fields[i];
        text += options.delimiter;
      }
      if (text.size() > start) text.pop_back();
      text += '\n';
      return text.size() - start;
    }

    KeyedSink& sink_;
    Arena scratch_;
    std::string key_;
  };

  void take(const TextsByKey& texts, size_t bytes) {
    for (const auto& [key, text] : texts) buffered_[key] += text;
    bufferedBytes_ += bytes;
    if (bufferedBytes_ >= kBufferedBytes) flush();
  }

  void flush() {
    std::vector<const TextsByKey::value_type*> entries;
    for (const auto& entry : buffered_) entries.push_back(&entry);
    parallelFor(entries.size(), threads_, [&](size_t i) { append(entries[i]->first, entries[i]->second); });
    buffered_.clear();
    bufferedBytes_ = 0;
  }

  void append(std::string key, std::string_view text) const {
    const std::string_view ending = fileEnding(options_.codec);
    const std::string folder = fmt::format("{}/{}{}", request_.folder.native(), key.substr(0, key.size() - 1),
                                           key.ends_with("//") || key == "/" ? "" : ending);
    std::error_code problem;
    std::filesystem::create_directories(folder, problem);
    if (problem) throw Error(Fault::Environment, fmt::format("cannot create {}: {}", folder, problem.message()));
    std::ranges::replace(key, '/', '-');
    File file = File::open(fmt::format("{}/{}0000{}", folder, key, ending), O_WRONLY | O_CREAT | O_APPEND);
    ByteBuffer packed;
    if (options_.codec != Codec::None) compress(text, options_.codec, packed);
    file.write(packed.empty() ? text : packed.view());
    file.close();
  }

  const StoreRequest request_;
  const MultiOptions options_;
  const unsigned threads_;
  Sequencer sequencer_{kBufferedBytes};
  TextsByKey buffered_;
  size_t bufferedBytes_ = 0;
};

}  // namespace

// The first argument repeats the STORE's location.
Writing writeByKey(const FormatCall& call) {
  MultiOptions options{.codec = codecNamed(call.choice(2, {"none", "gz", "bz2", "bz", "zst"})).value_or(Codec::None),
                       .delimiter = parseDelimiter(call.argument(3, "\t")),
                       .removesKeys = call.choice(4, {"false", "true"}) == "true"};
  for (const auto& part : splitLocations(call.argument(1))) {
    const std::string_view number = trimmed(part);
    const auto parsed = std::from_chars(number.begin(), number.end(), options.keys.emplace_back());
    if (parsed.ec != std::errc() || parsed.ptr != number.end()) {
      throw call.mistake(fmt::format("takes the positions of fields, from 0, not '{}'", number));
    }
  }
  const auto open = [&context = call.context, options](const StoreRequest& request) {
    return std::make_unique<KeyedSink>(request, options, context.settings.threads);
  };
  const auto check = [call, last = std::ranges::max(options.keys)](const Type& row) {
    if (row.isOpen() || last < row.fields().size()) return;
    throw call.mistake(fmt::format("splits by ${}, but the relation has {} fields", last, row.fields().size()));
  };
  return {open, check};
}

}  // namespace drover
