// Questions about paths that their text alone answers.
#pragma once

#include <string>
#include <string_view>

#include "system/file.h"

namespace drover {

// Whether `path` is `folder` or lies below it. Both are normal, and end in no slash.
inline bool isWithin(const Path& path, const Path& folder) {
  const std::string_view inner = path.native(), outer = folder.native();
  return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/' || outer == "/");
}

// Without `.`, `..` and a slash at the end.
inline Path normalPath(const Path& path) {
  Path normal = path.lexically_normal();
  return normal.has_filename() || !normal.has_relative_path() ? normal : normal.parent_path();
}

inline constexpr std::string_view kGlobCharacters = "*?[{\\";

inline bool isGlob(std::string_view path) { return path.find_first_of(kGlobCharacters) != path.npos; }

inline std::string escapeGlob(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (kGlobCharacters.contains(c) || c == '}') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// The folders of a glob before its first wildcard; all of any other path.
inline std::string_view fixedStart(std::string_view glob) {
  const size_t wildcard = glob.find_first_of(kGlobCharacters);
  if (wildcard == glob.npos) return glob;
  const size_t slash = glob.rfind('/', wildcard);
  return glob.substr(0, slash == glob.npos ? 0 : std::max<size_t>(slash, 1));
}

}  // namespace drover
