#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "system/ascii.h"
#include "system/process.h"
#include "transformations/transformer.h"

namespace drover {
namespace {

constexpr int kNotExecutable = 126, kNotFound = 127;
constexpr size_t kLongestArgument = 128 * 1024 - 1;  // Linux's limit, for environment variables too

bool hasWord(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !isWordCharacter(text[at - 1])) && (end == text.size() || !isWordCharacter(text[end]))) return true;
  }
  return false;
}

// Another script may read any variable without the command's naming it.
bool mayReadAnyVariable(std::string_view command) {
  constexpr std::string_view kWords[] = {"sh",  "bash", "py",     "pl",  "rb",       "js",   "R",
                                         "jar", "awk",  "source", "env", "printenv", "make", "eval"};
  const auto isCalled = [&](std::string_view word) {
    return hasWord(command, word) && (word != "awk" || command.contains(".awk"));
  };
  return command.contains("./") || command.contains("bin/") || command.contains("${!") ||
         std::ranges::any_of(kWords, isCalled);
}

// Without comments, blank lines and indentation, as long as it is plain where quotes end. From a here-document or a
// substitution inside quotes on, the text counts as it is.
std::string withoutComments(std::string_view command) {
  std::string out;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    const auto rest = command.substr(i);
    const bool nests = c == '`' || rest.starts_with("$(") || rest.starts_with("$'");
    if (quote != '\'' && (rest.starts_with("<<") || (nests && (quote || !rest.starts_with("$(")))))
      return out.append(rest);
    if (quote != '\'' && (c == '\\' || rest.starts_with("${"))) {
      const auto whole = rest.substr(0, c == '\\' ? 2 : rest.find('}'));
      if (c == '$' && whole.find_first_of("'\"{\\", 2) != whole.npos) return out.append(rest);
      out.append(whole) += '\0';  // so that a space in it is not taken for one between words
      i += whole.size() - 1;
      continue;
    }
    const bool betweenWords = out.empty() || out.back() == ' ' || out.back() == '\n';
    if (quote) {
      if (c == quote) quote = 0;
      out += c;
    } else if (c == '#' && betweenWords) {
      i += std::min(rest.find('\n'), rest.size()) - 1;
    } else if (c == '\n') {
      if (out.ends_with(' ')) out.pop_back();
      if (!out.empty() && out.back() != '\n') out += c;
    } else if (c == ' ' || c == '\t') {
      if (!betweenWords) out += ' ';
    } else {
      if (c == '\'' || c == '"') quote = c;
      out += c;
    }
  }
  return std::string(trimmed(out));
}

class ShellTransformer : public Transformer {
 public:
  ScriptFacts inspect(const BoundScript& script, const JobSetup& setup) override {
    ScriptFacts facts{withoutComments(script.source->text)};
    const std::string command = facts.tokens;
    const bool any = mayReadAnyVariable(command);
    for (const auto& [name, value] : script.parameters) {
      if (any || hasWord(command, name)) facts.tokens += fmt::format("\n{}={:?}", name, value);
    }
    for (const auto& output : setup.outputs) facts.outputs.push_back(output.declared);
    return facts;
  }

  JobReport run(const BoundScript& script, const JobSetup& setup) override {
    ProcessOptions options{{"bash", "-euo", "pipefail", "-c", script.source->text, script.source->name},
                           setup.settings.directory,
                           script.values};
    options.environment.insert(script.parameters.begin(), script.parameters.end());
    options.environment["OUTPUT"] = setup.outputs.front().folder;
    for (const auto& [name, value] : options.environment) {
      if (name.size() + value.size() < kLongestArgument) continue;
      throw Error(Fault::Definition, fmt::format("${} is longer than the 128 KB that a variable can hold", name), {},
                  "read that many partitions with pig or sql, or roll them up in steps");
    }
    JobReport report;
    for (const auto& output : setup.outputs) {
      std::filesystem::create_directory(output.folder);
      report.outputs.push_back({true, output.declared});
    }
    const ExitStatus status = Process(options).wait();
    if (status.ok()) return report;
    const bool misspelt = status.code == kNotExecutable || status.code == kNotFound;
    throw Error(misspelt ? Fault::Data : Fault::Environment, "the command " + status.describe());
  }
};

}  // namespace

std::unique_ptr<Transformer> makeShellTransformer() { return std::make_unique<ShellTransformer>(); }

}  // namespace drover
