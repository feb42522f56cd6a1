#include "engine/functions/support/digest.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include "engine/functions/table.h"
#include "engine/values/text.h"

namespace drover {

MessageDigest::MessageDigest(std::string_view algorithm)
    : algorithm_(EVP_MD_fetch(nullptr, std::string(algorithm).c_str(), nullptr), EVP_MD_free),
      context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!algorithm_ || !context_) failCall(fmt::format("the digest {} is not available", quoteExcerpt(algorithm)));
}

std::string_view MessageDigest::operator()(std::string_view bytes, Arena& arena) {
  char* out = arena.allocate(EVP_MAX_MD_SIZE);
  unsigned size = 0;
  if (EVP_DigestInit_ex(context_.get(), algorithm_.get(), nullptr) != 1 ||
      EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) != 1 ||
      EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(out), &size) != 1) {
    throw Error(Fault::Environment, "OpenSSL could not compute a digest");
  }
  return {out, size};
}

std::string_view toHex(std::string_view bytes, Arena& arena) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  char* out = arena.allocate(2 * bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) {
    out[2 * i] = kDigits[bytes[i] >> 4 & 15];
    out[2 * i + 1] = kDigits[bytes[i] & 15];
  }
  return {out, 2 * bytes.size()};
}

std::string_view toBase64(std::string_view bytes, Arena& arena) {
  char* out = arena.allocate((bytes.size() + 2) / 3 * 4 + 1);
  const size_t size = EVP_EncodeBlock(reinterpret_cast<unsigned char*>(out),
                                      reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return {out, size};
}

}  // namespace drover
