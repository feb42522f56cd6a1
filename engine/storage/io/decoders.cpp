#include "engine/storage/io/decoders.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>

#include "engine/storage/io/compression.h"

namespace drover {
namespace {

class PlainReader : public ByteReader {
 public:
  explicit PlainReader(File file) : file_(std::move(file)) {}
  size_t read(char* into, size_t size) override { return file_.read(into, size); }

 private:
  File file_;
};

// Feeds a file of one or more streams to a library.
class Decoder : public ByteReader {
 public:
  explicit Decoder(File file) : file_(std::move(file)) {}

  size_t read(char* into, size_t size) final {
    std::span<char> out(into, std::min<size_t>(size, 1 << 30));
    while (out.data() == into) {
      const bool hasInput = !input_.empty() || refill();
      if (betweenStreams_) {
        if (!hasInput) break;
        // Tapes and some archivers pad a file with zeros.
        input_.remove_prefix(std::min(input_.find_first_not_of('\0'), input_.size()));
        if (input_.empty()) continue;
      }
      betweenStreams_ = decode(input_, out);
      if (!hasInput && !betweenStreams_ && out.data() == into) fail("it ends too early");
    }
    return out.data() - into;
  }

 protected:
  // Takes from the front of both. True at the end of a stream, after which it must be ready for another.
  virtual bool decode(std::string_view& in, std::span<char>& out) = 0;
  [[noreturn]] void fail(std::string_view problem) const { throw damagedFile(file_.name(), problem); }

 private:
  bool refill() {
    constexpr size_t kInputBytes = 64 << 10;
    char* start = buffer_.reserve(kInputBytes);
    input_ = {start, file_.read(start, kInputBytes)};
    return !input_.empty();
  }

  File file_;
  ByteBuffer buffer_;
  std::string_view input_;
  bool betweenStreams_ = false;
};

class Inflater : public Decoder {
 public:
  Inflater(File file, uint32_t wrapper) : Decoder(std::move(file)), wrapper_(wrapper) { start(); }

 private:
  void start() {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper_;
  }

  bool decode(std::string_view& in, std::span<char>& out) override {
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = in.size();
    state_.next_out = reinterpret_cast<uint8_t*>(out.data());
    state_.avail_out = out.size();
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) fail("its checksum is wrong");
    if (status != ISAL_DECOMP_OK) fail(wrapper_ == ISAL_GZIP ? "it is not valid gzip" : "it is not valid zlib data");
    in.remove_prefix(in.size() - state_.avail_in);
    out = out.last(state_.avail_out);
    if (state_.block_state != ISAL_BLOCK_FINISH) return false;
    start();
    return true;
  }

  uint32_t wrapper_;
  inflate_state state_;
};

class Bzip2Decoder : public Decoder {
 public:
  explicit Bzip2Decoder(File file) : Decoder(std::move(file)) { start(); }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void start() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  bool decode(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = out.data();
    stream_.avail_out = out.size();
    const int status = BZ2_bzDecompress(&stream_);
    if (status != BZ_OK && status != BZ_STREAM_END) fail("it is not valid bzip2");
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == BZ_OK) return false;
    BZ2_bzDecompressEnd(&stream_);
    start();
    return true;
  }

  bz_stream stream_{};
};

class ZstdDecoder : public Decoder {
 public:
  using Decoder::Decoder;

 private:
  bool decode(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_isError(status)) fail(fmt::format("it is not valid zstd ({})", ZSTD_getErrorName(status)));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

Error damagedFile(std::string_view name, std::string_view problem) {
  return {Fault::Data, fmt::format("{} is damaged: {}", name, problem)};
}

std::unique_ptr<ByteReader> decompress(File file, Codec codec) {
  switch (codec) {
    case Codec::Gzip: return std::make_unique<Inflater>(std::move(file), ISAL_GZIP);
    case Codec::Deflate: return std::make_unique<Inflater>(std::move(file), ISAL_ZLIB);
    case Codec::Bzip2: return std::make_unique<Bzip2Decoder>(std::move(file));
    case Codec::Zstd: return std::make_unique<ZstdDecoder>(std::move(file));
    case Codec::None: break;
  }
  return std::make_unique<PlainReader>(std::move(file));
}

}  // namespace drover
