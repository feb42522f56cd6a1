// Rewrites a Java regular expression as one that means the same to PCRE2.
#pragma once

#include <string>
#include <string_view>

#include "diagnostics/error.h"

namespace drover {

// With `forAsciiText` the result is for PCRE2's byte mode and for text that is all ASCII; otherwise for its UTF mode.
// Either expects CR, LF and CRLF as line ends.
std::string translateRegex(std::string_view javaPattern, bool forAsciiText);

Error malformedRegex(std::string_view javaPattern, std::string_view reason);

}  // namespace drover
