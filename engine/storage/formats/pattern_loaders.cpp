// Piggybank's loaders whose fields are the groups of a regular expression. Lines that do not match are skipped.
#include <fmt/format.h>

#include "engine/storage/formats/formats.h"
#include "engine/storage/text/field_scan.h"
#include "engine/storage/text/utf8.h"
#include "engine/values/cast.h"
#include "engine/values/regex.h"

namespace drover {
namespace {

Reading readMatches(const FormatCall& call, const std::string& pattern) {
  // Each thread's copy compiles the pattern for itself.
  const Splitter splitter = [pattern, regex = std::shared_ptr<Regex>()](Block& block, FieldIndex& index) mutable {
    if (!regex) regex = std::make_shared<Regex>(pattern);
    const bool isUtf8 = isValidUtf8(block.text());
    const size_t groups = regex->groupCount();
    Arena repaired;
    index.clear();
    forEachLine(block, [&](std::string_view line, size_t number) {
      if (!regex->find(isUtf8 ? line : bytesToText(line, repaired))) return;
      for (size_t group = 1; group <= groups; ++group) {
        const auto text = regex->group(group);
        index.addField(text.value_or(""), text.has_value());
      }
      index.endRow(number);
    });
  };
  return {[&context = call.context, splitter](std::vector<Path> files, const std::vector<ScanColumn>& columns) {
    return scanFields({std::move(files)}, {splitter, NullFields::EmptyUnlessQuoted}, columns, context);
  }};
}

// Apache's logs: host, identity, user and [time], then the request, then status and bytes.
std::string logPattern(std::string_view request, std::string_view rest) {
  return fmt::format(R"(^(\S+)\s+(\S+)\s+(\S+)\s+.(\S+\s+\S+).\s+{}\s+(\S+)\s+(\S+){}$)", request, rest);
}

}  // namespace

Reading readByPattern(const FormatCall& call) {
  // Piggybank halves the backslashes once more than the script's string does.
  std::string pattern = call.argument(0);
  for (size_t at = 0; (at = pattern.find("\\\\", at)) != std::string::npos; ++at) pattern.erase(at, 1);
  size_t groups = 0;
  try {
    groups = Regex(pattern).groupCount();
  } catch (const Error& error) {
    throw Error(Fault::Definition, error.what());
  }
  if (groups == 0) throw call.mistake("needs a pattern with groups", "put each field in parentheses");
  return readMatches(call, pattern);
}

Reading readCommonLog(const FormatCall& call) {
  return readMatches(call, logPattern(R"(.(\S+)\s+(\S+)\s+(\S+.\S+).)", ""));
}

Reading readCombinedLog(const FormatCall& call) {
  return readMatches(call, logPattern(R"~("(\S+)\s+(.+?)\s+(HTTP[^"]+)")~", R"~(\s+"([^"]*)"\s+"(.*)")~"));
}

}  // namespace drover
