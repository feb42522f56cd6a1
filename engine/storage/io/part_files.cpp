#include "engine/storage/io/part_files.h"

#include <fmt/format.h>

#include <mutex>

#include "diagnostics/error.h"
#include "engine/storage/io/sequencer.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr size_t kPieceBytes = 192 << 10;    // written while it is still in the cache
constexpr size_t kSmallestPiece = 48 << 10;  // smaller ones are joined first: fewer calls, and better compression
constexpr size_t kOwnFileBytes = 16 << 20;   // a writer with this much to say gets a file to itself
constexpr size_t kWaitingBytes = 48 << 20;
constexpr size_t kMostParts = 100'000;  // past five digits, names no longer sort

class PartSink : public Sink {
 public:
  PartSink(const StoreRequest& request, PartOptions options)
      : folder_(request.folder), ordered_(request.ordered), options_(std::move(options)) {
    if (!options_.header.empty()) compress(options_.header, options_.codec, header_);
  }

  std::unique_ptr<Writer> writer() override { return std::make_unique<PartWriter>(*this); }
  void abandon() override { sequencer_.abandon(); }

  void finish() override {
    flushSmallPieces();
    if (!current_) {
      ByteBuffer nothing;
      compress({}, options_.codec, nothing);
      current_ = File::create(nextPart());
      current_.write(nothing.view());
    }
    current_.close();
    if (options_.finished) options_.finished();
    markSuccess(folder_);
  }

 private:
  class PartWriter : public SequencedWriter {
   public:
    explicit PartWriter(PartSink& sink) : SequencedWriter(sink.sequencer_, sink.ordered_), sink_(sink) {}

    void write(const Batch& batch) override {
      sink_.options_.format(batch, text_, scratch_);
      scratch_.reset();
      if (text_.size() >= kPieceBytes) flush();
    }

    void endSplit() override {
      if (isOrdered()) finish();
      SequencedWriter::endSplit();
    }

    void finish() override {
      flush();
      written_ = 0;
      if (!own_) return;
      add(0, [&sink = sink_, file = std::move(own_)]() mutable { sink.adopt(std::move(file)); });
    }

   private:
    void flush() {
      if (text_.empty()) return;
      // One file takes one write at a time, and a long split would have to wait for all before it.
      const bool wouldWait = !isOrdered() || !hasTurn();
      if (!own_ && written_ >= kOwnFileBytes && wouldWait) own_ = sink_.createOwnFile();
      written_ += text_.size();
      const bool small = !own_ && text_.size() < kSmallestPiece;
      if (!small && sink_.options_.codec != Codec::None) {
        packed_.clear();
        compress(text_.view(), sink_.options_.codec, packed_);
        std::swap(text_, packed_);
      }
      if (own_) {
        own_.write(text_.view());
      } else if (small) {
        add(text_.size(), [&sink = sink_, text = std::string(text_.view())] { sink.appendSmallPiece(text); });
      } else {
        const size_t size = std::max(text_.size(), kPieceBytes);
        add(size, [&sink = sink_, piece = std::move(text_)]() mutable {
          sink.flushSmallPieces();
          sink.append(piece.view());
          sink.keepSpare(std::move(piece));
        });
        text_ = sink_.takeSpare();
      }
      text_.clear();
    }

    PartSink& sink_;
    size_t written_ = 0;
    File own_;
    ByteBuffer text_, packed_;
    Arena scratch_;
  };

  // Fresh memory costs more to touch than to fill.
  void keepSpare(ByteBuffer buffer) {
    const std::scoped_lock lock(sparesMutex_);
    spares_.push_back(std::move(buffer));
  }
  ByteBuffer takeSpare() {
    const std::scoped_lock lock(sparesMutex_);
    if (spares_.empty()) return {};
    ByteBuffer buffer = std::move(spares_.back());
    spares_.pop_back();
    return buffer;
  }

  File createOwnFile() {
    const size_t number = ownFiles_++;
    if (number + 1 >= kMostParts) return {};
    return create(folder_ / fmt::format("_pending-{}", number));
  }

  File create(const Path& path) const {
    File file = File::create(path);
    file.write(header_.view());
    return file;
  }

  // The rest runs in the sequencer's order.

  Path nextPart() { return folder_ / partName(parts_++, fileEnding(options_.codec)); }

  void append(std::string_view bytes) {
    if (!current_) current_ = create(nextPart());
    current_.write(bytes);
  }

  void appendSmallPiece(std::string_view text) {
    smallPieces_.append(text);
    if (smallPieces_.size() >= kPieceBytes) flushSmallPieces();
  }

  void flushSmallPieces() {
    if (smallPieces_.empty()) return;
    ByteBuffer packed;
    if (options_.codec != Codec::None) compress(smallPieces_.view(), options_.codec, packed);
    append(packed.empty() ? smallPieces_.view() : packed.view());
    smallPieces_.clear();
  }

  void adopt(File file) {
    flushSmallPieces();
    current_.close();
    const Path part = nextPart();
    if (::rename(file.name().c_str(), part.c_str()) != 0) throw systemError("cannot create " + part.string());
    current_ = std::move(file);
  }

  const Path folder_;
  const bool ordered_;
  const PartOptions options_;
  ByteBuffer header_;
  std::atomic<size_t> ownFiles_ = 0;
  std::mutex sparesMutex_;
  std::vector<ByteBuffer> spares_;
  Sequencer sequencer_{kWaitingBytes};
  File current_;
  size_t parts_ = 0;
  ByteBuffer smallPieces_;
};

}  // namespace

std::unique_ptr<Sink> writeParts(const StoreRequest& request, PartOptions options) {
  return std::make_unique<PartSink>(request, std::move(options));
}

std::string_view propertyOf(const Settings& settings, std::string_view name) {
  const auto found = settings.properties.find(name);
  return found == settings.properties.end() ? std::string_view() : found->second;
}

Codec outputCodec(const StoreRequest& request, const Settings& settings) {
  if (!equalsIgnoringCase(propertyOf(settings, "output.compression.enabled"), "true")) {
    std::string_view location = request.location;
    while (location.ends_with('/')) location.remove_suffix(1);
    const size_t dot = location.rfind('.');
    const auto codec = dot == std::string_view::npos ? std::nullopt : codecNamed(location.substr(dot));
    return codec ? codecOfFile(location) : Codec::None;
  }
  const std::string_view name = propertyOf(settings, "output.compression.codec");
  if (const auto codec = codecNamed(name)) return *codec;
  throw Error(Fault::Definition,
              name.empty() ? "output.compression.enabled is set, but output.compression.codec is not"
                           : fmt::format("the compression codec '{}' is not supported", name),
              {}, "use org.apache.hadoop.io.compress.GzipCodec, BZip2Codec, ZStandardCodec or DefaultCodec");
}

std::string partName(size_t number, std::string_view ending) { return fmt::format("part-m-{:05}{}", number, ending); }

void markSuccess(const Path& folder) { writeFile(folder / "_SUCCESS", {}); }

}  // namespace drover
