// Message digests, by OpenSSL.
#pragma once

#include <memory>
#include <string_view>

#include "engine/values/arena.h"

struct evp_md_st;
struct evp_md_ctx_st;

namespace drover {

class MessageDigest {
 public:
  explicit MessageDigest(std::string_view algorithm);  // such as "SHA-256"; fails the call if there is none

  std::string_view operator()(std::string_view bytes, Arena& arena);

 private:
  std::unique_ptr<evp_md_st, void (*)(evp_md_st*)> algorithm_;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string_view toHex(std::string_view bytes, Arena& arena);
std::string_view toBase64(std::string_view bytes, Arena& arena);

}  // namespace drover
