#include "engine/storage/io/blocks.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <mutex>

#include "diagnostics/error.h"
#include "engine/storage/io/compression.h"
#include "engine/storage/locations.h"

namespace drover {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Counts line ends in bytes that come in pieces.
class LineCounter {
 public:
  void add(std::string_view bytes) {
    for (const char c : bytes) {
      lines_ += c == '\r' || (c == '\n' && previous_ != '\r');
      previous_ = c;
    }
  }
  uint64_t lines() const { return lines_; }

 private:
  uint64_t lines_ = 0;
  char previous_ = 0;
};

// A CR at the very end may be half of a CRLF.
size_t wholeLines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text.find_last_of("\n\r") + 1;
}

// Where the line after the first line end starts, or npos if the text does not tell.
size_t nextLineStart(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const size_t at = end - text.begin();
  if (at == text.size() || (*end == '\r' && at + 1 == text.size())) return std::string_view::npos;
  return at + (*end == '\r' && end[1] == '\n' ? 2 : 1);
}

Error recordTooLong(const BlockOrigin& origin) {
  return {Fault::Data,
          fmt::format("{}: a record is longer than {} MB", origin.place(0), kLongestRecord >> 20),
          {},
          "check that the file has the format that it is loaded as, and that its quotes are closed"};
}

struct InputFile {
  std::string path;
  Codec codec = Codec::None;
  std::optional<uint64_t> size;  // a pipe has none

  uint64_t expectedBytes() const { return size.value_or(1 << 20) * (codec == Codec::None ? 1 : 5); }
};

// A file that is read from its start.
class Stream {
 public:
  Stream(const BlockInput& input, size_t index, const InputFile& facts, File file, BlockOrigin origin)
      : input_(input),
        index_(index),
        origin_(std::move(origin)),
        countsLines_(!facts.size),
        reader_(decompress(std::move(file), facts.codec)) {}

  bool next(ByteBuffer& buffer, BlockOrigin& origin, Block& block) {
    if (ended_) return false;
    origin = origin_;
    if (countsLines_) origin.linesBefore = counter_.lines();
    buffer.clear();
    buffer.append(rest_);
    size_t skipped = 0, whole = 0;
    for (size_t wanted = buffer.size() + input_.blockBytes; whole == 0 && !ended_; wanted *= 2) {
      if (buffer.size() > kLongestRecord) throw recordTooLong(origin);
      fill(buffer, std::min(wanted, kLongestRecord + input_.blockBytes));
      const bool startsFile = origin.offset == 0;
      if (startsFile && buffer.view().starts_with(kByteOrderMark)) skipped = kByteOrderMark.size();
      block = {buffer.data() + skipped, buffer.size() - skipped, index_, startsFile, ended_, &origin};
      whole = input_.framing ? input_.framing(block) : wholeLines(block.text());
    }
    if (!ended_) {
      rest_ = block.text().substr(whole);
      block.size = whole;
    }
    origin_.offset += skipped + block.size;
    if (countsLines_) counter_.add(block.text());
    return block.size > 0;
  }

 private:
  void fill(ByteBuffer& buffer, size_t size) {
    while (buffer.size() < size && !ended_) {
      const size_t missing = size - buffer.size();
      const size_t got = reader_->read(buffer.reserve(missing), missing);
      buffer.advance(got);
      ended_ = got == 0;
    }
  }

  const BlockInput& input_;
  size_t index_;
  BlockOrigin origin_;
  bool countsLines_;
  std::unique_ptr<ByteReader> reader_;
  std::string rest_;
  LineCounter counter_;
  bool ended_ = false;
};

class BlockSource : public Source {
 public:
  BlockSource(BlockInput input, std::function<std::unique_ptr<BlockParser>()> makeParser, Context& context)
      : input_(std::move(input)), makeParser_(std::move(makeParser)), context_(context) {
    for (const Path& path : input_.files) {
      context.noteInput(path);
      struct stat facts{};
      if (::stat(path.c_str(), &facts) != 0) throw systemError("cannot read " + path.string());
      files_.push_back({path, codecOfFile(path.native())});
      if (S_ISREG(facts.st_mode)) files_.back().size = facts.st_size;
    }
    for (const auto& file : files_) totalBytes_ += file.expectedBytes();
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<BlockReader>(*this); }
  size_t splits() const override {
    // Opening a file costs about as much as parsing 4 KB.
    return (totalBytes_ + (4 << 10) * files_.size()) / input_.blockBytes + 1;
  }
  uint64_t expectedRows() const override { return totalBytes_ / 64 + 1; }
  double progress() const override {
    return std::min(1.0, static_cast<double>(doneBytes_) / static_cast<double>(totalBytes_ + 1));
  }

 private:
  // A split is one of three things: the lines that start in a range of a large, plain file; one block of a stream that
  // all readers share; or some whole files.
  class BlockReader : public Reader {
   public:
    explicit BlockReader(BlockSource& source) : source_(source), parser_(source.makeParser_()) {}

    std::optional<size_t> nextSplit() override {
      const std::scoped_lock lock(source_.mutex_);
      return take() ? std::optional(source_.nextSplit_++) : std::nullopt;
    }

    bool read(Batch& batch, Arena& arena) override {
      while (!parser_->read(batch, arena)) {
        if (!nextBlock()) return false;
        source_.doneBytes_ += block_.size;
        parser_->start(block_);
      }
      return true;
    }

   private:
    bool take() {
      BlockSource& all = source_;
      for (; all.nextFile_ < all.files_.size(); ++all.nextFile_) {
        const InputFile& file = all.files_[all.nextFile_];
        if (all.readsInRanges(file)) {
          range_ = {all.nextFile_, all.nextOffset_};
          all.nextOffset_ += all.input_.blockBytes;
          if (all.nextOffset_ >= *file.size) {
            all.nextOffset_ = 0;
            ++all.nextFile_;
          }
          return true;
        }
        if (!all.isShared(file)) return takeWholeFiles();
        if (!all.shared_) all.shared_ = all.openStream(all.nextFile_);
        hasBlock_ = takeSharedBlock();
        if (hasBlock_) return true;
        all.shared_.reset();
      }
      return false;
    }

    // A decoder that has failed cannot be asked again, so the other readers get the same error.
    bool takeSharedBlock() {
      if (source_.failure_) std::rethrow_exception(source_.failure_);
      try {
        return source_.shared_->next(buffer_, origin_, block_);
      } catch (...) {
        source_.failure_ = std::current_exception();
        throw;
      }
    }

    bool takeWholeFiles() {
      constexpr size_t kMostFiles = 64;
      BlockSource& all = source_;
      nextFile_ = all.nextFile_;
      uint64_t bytes = all.files_[nextFile_].expectedBytes();
      for (endFile_ = nextFile_ + 1; endFile_ < std::min(all.files_.size(), nextFile_ + kMostFiles); ++endFile_) {
        bytes += all.files_[endFile_].expectedBytes();
        if (bytes > all.input_.blockBytes) break;
      }
      all.nextFile_ = endFile_;
      return true;
    }

    bool nextBlock() {
      if (std::exchange(hasBlock_, false)) return true;
      if (const auto range = std::exchange(range_, std::nullopt)) return readRange(range->first, range->second);
      while (!stream_ || !stream_->next(buffer_, origin_, block_)) {
        stream_.reset();
        if (nextFile_ == endFile_) return false;
        stream_ = source_.openStream(nextFile_++);
      }
      return true;
    }

    // A line belongs to the range that it starts in. The byte before the range tells whether one starts right there.
    bool readRange(size_t index, uint64_t begin) {
      constexpr size_t kLookAhead = 1024;
      const InputFile& facts = source_.files_[index];
      if (!file_ || file_.name() != facts.path) file_ = File::openForReading(facts.path);
      const uint64_t from = begin == 0 ? 0 : begin - 1;
      const size_t left = *facts.size - from;
      const size_t inRange = std::min<uint64_t>(begin + source_.input_.blockBytes, *facts.size) - from;
      const auto load = [&](size_t size) {
        const size_t missing = std::min(size, left) - buffer_.size();
        if (file_.readAt(from + buffer_.size(), buffer_.reserve(missing), missing) != missing) {
          throw Error(Fault::Environment, fmt::format("{} became shorter while it was read", facts.path));
        }
        buffer_.advance(missing);
      };
      buffer_.clear();
      load(inRange + kLookAhead);

      size_t first = buffer_.view().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
      if (begin > 0) first = nextLineStart(buffer_.view());
      if (first >= inRange) return false;
      origin_ = source_.originOf(index);
      origin_.offset = from + first;

      size_t beyond = 0;
      while ((beyond = nextLineStart(buffer_.view().substr(inRange - 1))) == std::string_view::npos &&
             buffer_.size() < left) {
        if (buffer_.size() - inRange > kLongestRecord) throw recordTooLong(origin_);
        load(inRange + std::min(4 * (buffer_.size() - inRange), kLongestRecord + 1));
      }
      const size_t end = beyond == std::string_view::npos ? buffer_.size() : inRange - 1 + beyond;
      block_ = {buffer_.data() + first, end - first, index, begin == 0, end == left, &origin_};
      return true;
    }

    BlockSource& source_;
    std::unique_ptr<BlockParser> parser_;
    ByteBuffer buffer_;
    BlockOrigin origin_;
    Block block_;
    bool hasBlock_ = false;
    std::optional<std::pair<size_t, uint64_t>> range_;
    File file_;
    size_t nextFile_ = 0, endFile_ = 0;
    std::unique_ptr<Stream> stream_;
  };

  bool readsInRanges(const InputFile& file) const {
    return !input_.framing && file.codec == Codec::None && file.size > input_.blockBytes;
  }

  // Only one thread at a time can decompress a file, so several like files are better read side by side.
  bool isShared(const InputFile& file) const {
    const uint64_t bytes = file.expectedBytes();
    return bytes > input_.blockBytes && (file.codec == Codec::None || bytes > totalBytes_ / 5 * 3);
  }

  BlockOrigin originOf(size_t index) const {
    return {files_[index].path, shownPath(input_.files[index], context_.settings)};
  }

  std::unique_ptr<Stream> openStream(size_t index) {
    File file = File::openForReading(input_.files[index]);
    return std::make_unique<Stream>(input_, index, files_[index], std::move(file), originOf(index));
  }

  BlockInput input_;
  const std::function<std::unique_ptr<BlockParser>()> makeParser_;
  Context& context_;
  std::vector<InputFile> files_;
  uint64_t totalBytes_ = 0;
  std::atomic<uint64_t> doneBytes_ = 0;

  std::mutex mutex_;
  size_t nextSplit_ = 0, nextFile_ = 0;
  uint64_t nextOffset_ = 0;
  std::unique_ptr<Stream> shared_;
  std::exception_ptr failure_;
};

uint64_t countLines(const std::string& path, uint64_t bytes) {
  const auto reader = decompress(File::openForReading(path), codecOfFile(path));
  ByteBuffer buffer;
  char* start = buffer.reserve(kBlockBytes);
  LineCounter counter;
  while (bytes > 0) {
    const size_t got = reader->read(start, std::min<uint64_t>(bytes, kBlockBytes));
    if (got == 0) break;
    counter.add({start, got});
    bytes -= got;
  }
  return counter.lines();
}

}  // namespace

std::string BlockOrigin::place(uint64_t linesIntoBlock) const {
  try {
    const uint64_t before = linesBefore ? *linesBefore : offset == 0 ? 0 : countLines(path, offset);
    return fmt::format("{}:{}", shownAs, before + linesIntoBlock + 1);
  } catch (const Error&) {  // the script has removed the file since
    return shownAs;
  }
}

std::unique_ptr<Source> scanBlocks(BlockInput input, std::function<std::unique_ptr<BlockParser>()> makeParser,
                                   Context& context) {
  return std::make_unique<BlockSource>(std::move(input), std::move(makeParser), context);
}

Framing recordsEndingIn(std::string delimiter) {
  // From the front, since a delimiter such as "\n\n" can overlap itself.
  return [delimiter = std::move(delimiter)](const Block& bytes) {
    size_t whole = 0;
    for (size_t at = 0; (at = bytes.text().find(delimiter, whole)) != std::string_view::npos;) {
      whole = at + delimiter.size();
    }
    return whole;
  };
}

void normalizeLineEnds(Block& block) {
  char* const end = block.data + block.size;
  auto* from = static_cast<char*>(std::memchr(block.data, '\r', block.size));
  if (from) {
    char* to = from;
    while (from != end) {
      *to++ = '\n';
      from += from + 1 != end && from[1] == '\n' ? 2 : 1;
      auto* next = static_cast<char*>(std::memchr(from, '\r', end - from));
      if (!next) next = end;
      std::memmove(to, from, next - from);
      to += next - from;
      from = next;
    }
    block.size = to - block.data;
  }
  if (!block.text().ends_with('\n')) block.data[block.size++] = '\n';
}

}  // namespace drover
