#include "engine/pig/text/parser.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "engine/pig/text/grammar.h"
#include "engine/pig/text/scanning.h"

namespace drover::pig {
namespace {

constexpr size_t kDeepestCalls = 50;  // of macros and imports
constexpr size_t kMostExpansions = 20'000;
constexpr size_t kMostTokenBytes = size_t{64} << 20;
constexpr size_t kMostErrors = 200;

// What the readers of a script, of its imports and of its macros' bodies share.
struct Reading {
  Script script;
  Macros& macros;
  std::vector<Path> folders;
  std::vector<std::string> calls;  // the macros and imports that are being expanded
  size_t expansions = 0;
};

// Reads the statements of one text.
class Reader {
 public:
  Reader(Reading& reading, const Span& text, Parameters& parameters, AliasMask* mask)
      : reading_(reading),
        parameters_(parameters),
        mask_(mask),
        text_(parameters.expand(text, reading.script.undefined)),
        in_(text_, reading.script.tokens),
        grammar_(in_, mask) {}

  // Gives the aliases that were assigned, as written.
  std::set<std::string> readAll() && {
    reading_.script.tokens += text_.commands;
    while (in_.peek().kind != Token::Kind::End && reading_.script.errors.size() < kMostErrors) {
      if (in_.accept(";")) continue;
      start_ = in_.position();
      targets_.clear();
      try {
        readStatement();
      } catch (const Error& error) {
        std::ranges::copy(error.diagnostics(), std::back_inserter(reading_.script.errors));
        for (const auto& alias : targets_) add(statement::Assign{define(alias), {clause::Unreadable{}}});
        in_.skipStatement(start_);
      }
      reading_.script.tokens += '\n';
    }
    return std::move(assigned_);
  }

 private:
  void add(decltype(Statement::form) form) {
    reading_.script.statements.push_back({std::move(form), in_.spanFrom(start_)});
  }

  std::string define(const std::string& alias) {
    assigned_.insert(alias);
    return grammar_.define(alias);
  }

  void endStatement() {
    if (in_.at(";") || in_.peek().kind == Token::Kind::End) return;
    in_.fail("';'", in_.at("=", 1) || isCommandWord(in_.peek().key) || in_.at("store")
                        ? "the statement before this one has no semicolon"
                        : "");
  }

  void readStatement() {
    const std::string word = in_.peek().key;
    const bool assigns = in_.at("=", 1) || in_.at(",", 1);
    const bool callsMacro = in_.at("(", 1) && reading_.macros.defined.contains(std::string(in_.peek().text));
    if (word == "\\" || (isCommandWord(word) && !assigns && !callsMacro)) return command();
    if (assigns) {
      do {
        targets_.push_back(grammar_.identifier("an alias"));
      } while (in_.accept(","));
      in_.expect("=");
    }
    const bool isUnnamed = !assigns && in_.accept("=>");
    if (in_.accept("store")) return store();
    if (in_.accept("split")) return split();
    if (!assigns && in_.accept("define")) return definition();
    if (!assigns && in_.accept("import")) return import();
    if (in_.at("assert") && !in_.at(";", 1) && !callsMacro) return assertion();
    if (grammar_.atName() && in_.at("(", 1) && !grammar_.atOperator()) return callMacro();
    if (!assigns && !isUnnamed && !grammar_.atOperator()) {
      in_.fail("a statement", didYouMean(word, {"store", "dump", "describe", "define", "register", "split", "import",
                                                "explain", "illustrate", "assert", "set"}));
    }
    if (targets_.size() > 1) in_.fail("a macro's call", "only a macro gives several relations");
    auto value = grammar_.relationalOperator();
    const auto* foreach = std::get_if<clause::Foreach>(&value.clause);
    if (foreach == nullptr || !foreach->hasBlock) endStatement();
    add(statement::Assign{assigns ? define(targets_.front()) : "", std::move(value)});
  }

  void command() {
    static const std::map<std::string, std::string> kShortcuts = {
        {"d", "dump"}, {"de", "describe"}, {"e", "explain"}, {"i", "illustrate"}, {"q", "quit"}};
    const bool isShortcut = in_.accept("\\");
    if (isShortcut && !kShortcuts.contains(in_.peek().key)) in_.fail("one of \\d, \\de, \\e, \\i and \\q");
    const Token word = in_.take();
    auto command = in_.takeCommandLine();
    command.name = isShortcut ? kShortcuts.at(word.key) : word.key;
    if (mask_ != nullptr && command.name != "register" && command.name != "set") {
      throw Error(Fault::Definition, fmt::format("a macro cannot hold the command '{}'", word.text), in_.spanOf(word));
    }
    // DUMP, its alias and its semicolon may stand on lines of their own.
    if (command.words.empty() && (command.name == "dump" || command.name == "describe") && grammar_.atName() &&
        in_.at(";", 1) && !isCommandWord(in_.peek().key)) {
      const Token alias = in_.take();
      command.words.push_back({std::string(alias.text), in_.spanOf(alias)});
    }
    add(std::move(command));
  }

  void store() {
    statement::Store store{.input = grammar_.input()};
    in_.expect("into");
    store.locationSpan = in_.spanOf(in_.peek());
    store.location = in_.takeString("a location");
    store.storer = in_.accept("using") ? grammar_.functionClause() : FunctionClause{{.name = ""}, store.locationSpan};
    grammar_.skipParallel();
    endStatement();
    if (!targets_.empty()) store.alias = define(targets_.front());
    add(std::move(store));
  }

  void split() {
    statement::Split split{.input = grammar_.input()};
    in_.expect("into");
    clause::Otherwise otherwise;
    std::optional<size_t> rest;
    const size_t firstTarget = targets_.size();
    do {
      const size_t start = in_.position();
      targets_.push_back(grammar_.identifier("an alias"));
      Operator branch;
      if (!rest && in_.accept("otherwise")) {
        otherwise.keepsNulls = in_.accept("all");
        rest = split.branches.size();
      } else {
        in_.expect("if");
        otherwise.conditions.push_back(grammar_.condition());
        branch.clause = clause::Filter{otherwise.conditions.back()};
      }
      branch.span = in_.spanFrom(start);
      split.branches.push_back({"", std::move(branch)});
    } while (in_.accept(","));
    if (split.branches.size() < 2) in_.fail("',' and a second branch", "for one branch, use FILTER");
    grammar_.skipParallel();
    endStatement();
    if (rest) split.branches[*rest].value.clause = std::move(otherwise);
    for (size_t i = 0; i < split.branches.size(); ++i) split.branches[i].alias = define(targets_[firstTarget + i]);
    add(std::move(split));
  }

  void assertion() {
    in_.take();
    auto input = grammar_.input();
    in_.expect("by");
    statement::Assert assertion{std::move(input), grammar_.condition()};
    if (in_.accept(",")) assertion.message = in_.takeString("a message");
    endStatement();
    add(std::move(assertion));
  }

  void definition() {
    // Functions and relations do not share their names, so a keyword does no harm here.
    if (in_.peek().kind != Token::Kind::Word) in_.fail("a name");
    const Token name = in_.take();
    if (in_.at("(")) return defineMacro(name);
    if (in_.peek().kind == Token::Kind::Command) {
      add(statement::DefineCommand{std::string(name.text), grammar_.streamCommand()});
    } else {
      add(statement::DefineFunction{std::string(name.text), grammar_.functionClause().call});
    }
    endStatement();
  }

  std::vector<std::string> words() {
    std::vector<std::string> words;
    do {
      if (in_.peek().kind != Token::Kind::Word) in_.fail("a name");
      words.emplace_back(in_.take().text);
    } while (in_.accept(","));
    return words;
  }

  void defineMacro(const Token& name) {
    Macro macro;
    in_.expect("(");
    if (!in_.at(")")) macro.parameters = words();
    in_.expect(")");
    in_.expect("returns");
    if (!in_.accept("void")) macro.results = words();
    macro.body = in_.takeBlock();
    if (mask_ != nullptr) throw Error(Fault::Definition, "a macro cannot be defined inside another", in_.spanOf(name));
    if (const auto [other, isNew] = reading_.macros.defined.emplace(name.text, std::move(macro)); !isNew) {
      throw Error(Fault::Definition, fmt::format("the macro '{}' is defined twice", name.text), in_.spanOf(name),
                  "it is first defined at " + other->second.body.place());
    }
  }

  std::set<std::string> readInner(const std::string& name, Span text, Parameters& parameters, AliasMask* mask) {
    const Span call = in_.spanFrom(start_);
    if (std::ranges::contains(reading_.calls, name)) {
      throw Error(Fault::Definition, fmt::format("the macro '{}' calls itself", name), call);
    }
    if (reading_.calls.size() >= kDeepestCalls || ++reading_.expansions > kMostExpansions ||
        reading_.script.tokens.size() > kMostTokenBytes) {
      throw Error(Fault::Definition,
                  fmt::format("macros and imports may nest {} deep, and be expanded {} times and to 64 MB in all",
                              kDeepestCalls, kMostExpansions),
                  call);
    }
    text.calledFrom = std::make_shared<const Span>(call);
    Reader inner(reading_, text, parameters, mask);
    reading_.calls.push_back(name);
    auto assigned = std::move(inner).readAll();
    reading_.calls.pop_back();
    return assigned;
  }

  void import() {
    const Span span = in_.spanOf(in_.peek());
    const auto name = in_.takeString("a file");
    auto folders = reading_.folders;
    for (const auto& call : reading_.calls) {
      if (call.starts_with('/')) folders.push_back(Path(call).parent_path());
    }
    const Path path = findFile(name, folders);
    if (path.empty()) throw Error(Fault::Definition, fmt::format("cannot find the imported file '{}'", name), span);
    if (!reading_.macros.imported.insert(path).second) return;
    readInner(path, wholeOf(makeSource(name, readFile(path))), parameters_, mask_);
  }

  std::string macroArgument() {
    const bool negative = in_.accept("-");
    const auto kind = in_.peek().kind;
    if (kind == Token::Kind::End || kind == Token::Kind::Symbol || kind == Token::Kind::Invalid) {
      in_.fail("an alias, a number or a string");
    }
    const Token token = in_.take();
    if (kind == Token::Kind::String) return text_.asArgument(token.start + 1, token.end() - 1);
    return (negative ? "-" : "") + std::string(token.text);
  }

  void callMacro() {
    const Token token = in_.take();
    const std::string name(token.text);
    std::vector<std::string> arguments;
    in_.take();
    while (!in_.accept(")")) {
      if (!arguments.empty()) in_.expect(",");
      arguments.push_back(macroArgument());
    }
    endStatement();
    const auto fail = [&](const std::string& message, std::string hint = {}) {
      throw Error(Fault::Definition, message, in_.spanOf(token), std::move(hint));
    };
    const auto found = reading_.macros.defined.find(name);
    if (found == reading_.macros.defined.end()) {
      std::vector<std::string> known;
      for (const auto& macro : reading_.macros.defined) known.push_back(macro.first);
      fail(fmt::format("unknown macro '{}'", name), didYouMean(name, known));
    }
    Macro& macro = found->second;
    if (arguments.size() != macro.parameters.size()) {
      fail(fmt::format("'{}' takes {} arguments, not {}", name, macro.parameters.size(), arguments.size()));
    }
    if (targets_.size() != macro.results.size()) {
      fail(fmt::format("'{}' returns {} relations, not {}", name, macro.results.size(), targets_.size()));
    }
    AliasMask mask{.macro = name, .call = macro.calls++, .outer = mask_};
    auto parameters = parameters_.inner();
    for (size_t i = 0; i < arguments.size(); ++i) parameters.setText(macro.parameters[i], arguments[i]);
    for (size_t i = 0; i < targets_.size(); ++i) {
      if (!std::ranges::contains(macro.parameters, macro.results[i])) parameters.setText(macro.results[i], targets_[i]);
    }
    mask.arguments.insert(arguments.begin(), arguments.end());
    mask.arguments.insert(targets_.begin(), targets_.end());
    const auto assigned = readInner(name, macro.body, parameters, &mask);
    for (size_t i = 0; i < targets_.size(); ++i) {
      if (!assigned.contains(targets_[i]))
        fail(fmt::format("'{}' never assigns its result ${}", name, macro.results[i]));
      assigned_.insert(targets_[i]);
    }
  }

  Reading& reading_;
  Parameters& parameters_;
  AliasMask* mask_;
  Expansion text_;
  Lexer in_;
  Grammar grammar_;
  std::set<std::string> assigned_;
  size_t start_ = 0;                  // of the statement being read
  std::vector<std::string> targets_;  // the aliases that it assigns
};

}  // namespace

Script parseScript(const std::shared_ptr<const SourceText>& source, Parameters& parameters, Macros& macros,
                   const std::vector<Path>& folders) {
  Reading reading{.macros = macros, .folders = folders};
  try {
    Reader(reading, wholeOf(source), parameters, nullptr).readAll();
  } catch (const Error& error) {
    reading.script.errors = error.diagnostics();
  }
  return std::move(reading.script);
}

Path findFile(std::string_view name, const std::vector<Path>& folders) {
  if (name.starts_with("file:")) name.remove_prefix(name.starts_with("file://") ? 7 : 5);
  for (const auto& folder : folders) {
    std::error_code ignored;
    if (const Path path = folder / name; std::filesystem::is_regular_file(path, ignored))
      return path.lexically_normal();
  }
  return {};
}

}  // namespace drover::pig
