#include "engine/storage/io/compression.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <libdeflate.h>
#include <zstd.h>

#include "diagnostics/error.h"

namespace drover {
namespace {

struct CodecNames {
  Codec codec;
  std::string_view ending, name, hadoopClass;
};

constexpr CodecNames kCodecs[] = {
    {Codec::Gzip, ".gz", "gzip", "GzipCodec"},
    {Codec::Bzip2, ".bz2", "bzip2", "BZip2Codec"},
    {Codec::Bzip2, ".bz", "bzip", "BZip2Codec"},
    {Codec::Zstd, ".zst", "zstd", "ZStandardCodec"},
    {Codec::Deflate, ".deflate", "deflate", "DefaultCodec"},
    {Codec::Deflate, ".deflate", "deflate", "DeflateCodec"},
};

void deflate(std::string_view bytes, Codec codec, ByteBuffer& out) {
  constexpr int kLevel = 1;  // three times as fast as zlib's default level, for files about a tenth larger
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const size_t room = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto run = codec == Codec::Gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress;
  out.advance(run(compressor.get(), bytes.data(), bytes.size(), out.reserve(room), room));
}

void bzip2(std::string_view bytes, ByteBuffer& out) {
  const int blockSize = static_cast<int>(std::min<size_t>(bytes.size() / 100'000 + 1, 9));
  unsigned size = bytes.size() + bytes.size() / 100 + 600;
  char nothing = 0;  // the library refuses a null pointer
  char* start = bytes.empty() ? &nothing : const_cast<char*>(bytes.data());
  char* into = out.reserve(size);
  if (BZ2_bzBuffToBuffCompress(into, &size, start, bytes.size(), blockSize, 0, 0) != BZ_OK) throw std::bad_alloc();
  out.advance(size);
}

void zstd(std::string_view bytes, ByteBuffer& out) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> compressor(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!compressor) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor.get(), ZSTD_c_checksumFlag, 1);
  const size_t room = ZSTD_compressBound(bytes.size());
  const size_t size = ZSTD_compress2(compressor.get(), out.reserve(room), room, bytes.data(), bytes.size());
  if (ZSTD_isError(size)) throw std::bad_alloc();
  out.advance(size);
}

}  // namespace

Codec codecOfFile(std::string_view name) {
  for (const auto& names : kCodecs) {
    if (name.ends_with(names.ending)) return names.codec;
  }
  for (const std::string_view ending : {".snappy", ".lzo", ".lzo_deflate", ".lz4", ".xz", ".zip"}) {
    if (!name.ends_with(ending)) continue;
    throw Error(Fault::Data, fmt::format("{}: {} compression is not supported", name, ending.substr(1)), {},
                "unpack it, or use gzip, bzip2 or zstd");
  }
  return Codec::None;
}

std::optional<Codec> codecNamed(std::string_view name) {
  name = name.substr(name.rfind('.') + 1);
  for (const auto& names : kCodecs) {
    if (name == names.ending.substr(1) || name == names.name || name == names.hadoopClass) return names.codec;
  }
  return std::nullopt;
}

std::string_view fileEnding(Codec codec) {
  for (const auto& names : kCodecs) {
    if (names.codec == codec) return names.ending;
  }
  return {};
}

void compress(std::string_view bytes, Codec codec, ByteBuffer& out) {
  constexpr size_t kLongestStream = 64 << 20;  // bzip2 counts in 32 bits
  do {
    const std::string_view part = bytes.substr(0, kLongestStream);
    switch (codec) {
      case Codec::None: out.append(part); break;
      case Codec::Gzip:
      case Codec::Deflate: deflate(part, codec, out); break;
      case Codec::Bzip2: bzip2(part, out); break;
      case Codec::Zstd: zstd(part, out); break;
    }
    bytes.remove_prefix(part.size());
  } while (!bytes.empty());
}

}  // namespace drover
