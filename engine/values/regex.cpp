#include "engine/values/regex.h"

#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "diagnostics/error.h"
#include "engine/values/regex_dialect.h"
#include "engine/values/regex_shortcuts.h"
#include "engine/values/text.h"

namespace drover {
namespace {

constexpr size_t kLargestStack = 256 << 20;
constexpr uint32_t kMostSteps = 500'000'000;

template <class T, void (*kFree)(T*)>
using Handle = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;

std::string describeError(int code) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(code, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

}  // namespace

struct Regex::State : Match {
  struct Program {
    Handle<pcre2_code, pcre2_code_free> code;
    bool isNative = false;
  };

  // Compiled on first use. Text that is all ASCII gets a program that need not decode it.
  Program& program(bool whole, bool ascii) {
    Program& program = programs[2 * whole + ascii];
    if (!program.code) compile(program, whole, ascii);
    return program;
  }

  void compile(Program& program, bool whole, bool ascii) const {
    const std::string translated = translateRegex(pattern, ascii);
    const Handle<pcre2_compile_context, pcre2_compile_context_free> options(pcre2_compile_context_create(nullptr));
    pcre2_set_newline(options.get(), PCRE2_NEWLINE_ANYCRLF);
    int error = 0;
    PCRE2_SIZE offset = 0;
    const uint32_t flags = (whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0) | (ascii ? 0 : PCRE2_UTF);
    program.code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translated.data()), translated.size(), flags, &error,
                                     &offset, options.get()));
    if (!program.code) throw malformedRegex(pattern, describeError(error));
  }

  bool run(bool whole, size_t from) {
    if (literal && !whole && literal->isExact()) return found(literal->find(text, from));
    if (literal && whole) {
      if (!literal->mayMatch(text)) return found({});
      if (literal->isExact() || !mayHoldLineEnd(text)) return found({0, text.size()});
    }
    return runEngine(whole, from);
  }

  bool found(MatchBounds match) {
    bounds[0] = match.start;
    bounds[1] = match.end;
    groupsSet = match.start != text.npos;
    return groupsSet > 0;
  }

  [[gnu::noinline]] bool runEngine(bool whole, size_t from) {
    Program& chosen = program(whole, textIsAscii);
    // Patterns that come from the data may be used once each, and compiling to machine code would not pay.
    constexpr size_t kInterpretedBytes = 256;
    if (!chosen.isNative && canCompile && (bytesSeen += text.size() + 16) > kInterpretedBytes) {
      chosen.isNative = canCompile = pcre2_jit_compile(chosen.code.get(), PCRE2_JIT_COMPLETE) == 0;
    }
    const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.data());
    const auto match = chosen.isNative ? pcre2_jit_match : pcre2_match;
    const int result =
        match(chosen.code.get(), subject, text.size(), from, PCRE2_NO_UTF_CHECK, data.get(), context.get());
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && !stack) {
      stack.reset(pcre2_jit_stack_create(1 << 20, kLargestStack, nullptr));
      pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
      if (stack) return runEngine(whole, from);
    }
    if (result < PCRE2_ERROR_NOMATCH) {
      throw Error(Fault::Data, fmt::format("the pattern {} gave up on {}: {}", quoteExcerpt(pattern),
                                           quoteExcerpt(text), describeError(result)));
    }
    groupsSet = std::max(result, 0);
    return result > 0;
  }

  void setText(std::string_view next) {
    text = next.empty() ? "" : next;
    textIsAscii = !literal && isAscii(text);
  }

  std::string pattern;
  std::optional<LiteralPattern> literal;
  std::optional<ClassPattern> characters;
  std::array<Program, 4> programs;
  Handle<pcre2_match_data, pcre2_match_data_free> data;
  Handle<pcre2_match_context, pcre2_match_context_free> context;
  Handle<pcre2_jit_stack, pcre2_jit_stack_free> stack;
  size_t bytesSeen = 0;
  bool canCompile = true;

  bool textIsAscii = false;
  std::optional<Regex> core;  // see searchFor
  std::vector<MatchBounds> all;
};

Regex::Regex(std::string_view javaPattern) : state_(std::make_unique<State>()), last_(state_.get()) {
  state_->pattern = javaPattern;
  state_->literal = LiteralPattern::of(javaPattern);
  const pcre2_code* code = state_->program(false, true).code.get();
  pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &state_->groupCount);
  state_->data.reset(pcre2_match_data_create_from_pattern(code, nullptr));
  state_->context.reset(pcre2_match_context_create(nullptr));
  if (!state_->data || !state_->context) throw std::bad_alloc();
  pcre2_set_match_limit(state_->context.get(), kMostSteps);
  state_->bounds = pcre2_get_ovector_pointer(state_->data.get());
  if (const auto core = searchFor(javaPattern); core && !state_->literal) state_->core.emplace(*core);
  if (!ClassPattern::isOne(javaPattern)) return;
  std::bitset<128> members;
  state_->canCompile = false;
  for (size_t code = 0; code < members.size(); ++code) members[code] = find(std::string(1, static_cast<char>(code)));
  state_->canCompile = true;
  state_->characters.emplace(javaPattern, members);
}

Regex::Regex(Regex&&) noexcept = default;
Regex& Regex::operator=(Regex&&) noexcept = default;
Regex::~Regex() = default;

bool Regex::matches(std::string_view text) {
  state_->setText(text);
  return state_->run(true, 0);
}

bool Regex::find(std::string_view text, size_t from) {
  state_->setText(text);
  return from <= text.size() && state_->run(false, from);
}

bool Regex::findNext() {
  const auto text = state_->text;
  size_t from = state_->bounds[1];
  if (state_->bounds[0] == from) {  // after an empty match, Java moves on by a character
    if (from++ == text.size()) return false;
    while (from < text.size() && isContinuationByte(text[from])) ++from;
  }
  return state_->run(false, from);
}

bool Regex::accepts(std::string_view text) {
  return state_->core && !mayHoldLineEnd(text) ? state_->core->find(text) : matches(text);
}

std::span<const MatchBounds> Regex::findAll(std::string_view text) {
  auto& all = state_->all;
  all.clear();
  if (state_->characters && isAscii(text)) {
    state_->characters->findAll(text, all);
  } else {
    for (bool found = find(text); found; found = findNext()) all.push_back({last_->bounds[0], last_->bounds[1]});
  }
  return all;
}

std::optional<size_t> Regex::groupNamed(std::string_view name) const {
  const int number = pcre2_substring_number_from_name(state_->program(false, true).code.get(),
                                                      reinterpret_cast<PCRE2_SPTR>(std::string(name).c_str()));
  return number < 0 ? std::nullopt : std::optional<size_t>(number);
}

}  // namespace drover
