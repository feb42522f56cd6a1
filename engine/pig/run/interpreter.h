// Goes through a script's statements, once to find its mistakes and needs, and once to run it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/pig/bind/binder.h"
#include "engine/pig/outline.h"
#include "engine/pig/run/backends.h"
#include "engine/pig/run/places.h"
#include "engine/pig/run/stores.h"
#include "engine/pig/text/parser.h"
#include "engine/tables/text_rows.h"

namespace drover::pig {

enum class Pass {
  Inspect,   // at any time, when inputs may be missing and outputs present
  Rehearse,  // just before running
  Run,       // throws at the first failure
};

// What the passes over one script share.
struct Surroundings {
  const JobSetup& setup;
  Context& context;
  Backends& backends;
  std::shared_ptr<UserFunctions> functions;
  Path folder;                   // where files that the script names are looked for first
  Path lastResort;               // and last
  RowReceiver* dumps = nullptr;  // otherwise DUMP prints
  bool isInteractive = false;    // every mistake matters at once, and stores do not wait
  bool stopsOnFailure = false;
};

class Interpreter : private Outside {
 public:
  Interpreter(Surroundings surroundings, Pass pass);

  // Stores may still be waiting afterwards.
  void execute(const Script& script, const Parameters& parameters, Macros& macros);
  void runPendingStores();
  bool hasQuit() const { return hasQuit_; }
  bool hasFailedCommand() const { return isInCommand_; }  // after an error: it was that of `sh` or a file command

  // Where IMPORT and the like look.
  std::vector<Path> searchPath() const;

  PigOutline outline() const;
  ScriptFacts facts() const;
  std::vector<OutputReport> reports() const { return destinations_.reports(); }
  const StoreTally& tally() const { return tally_; }
  const Environment& environment() const { return environment_; }
  std::vector<Illustration> illustrate(const std::string& alias);

 private:
  using Command = statement::Command;

  // What a script that runs another passes on.
  struct Frame {
    const Parameters& parameters;
    Macros& macros;
  };

  Input open(const clause::Load& load) override;
  std::shared_ptr<const RowProgram> program(const StreamCommand& command, const Type& row) override;

  void attempt(const Span& span, const std::function<void()>& work);
  void perform(const statement::Assign&, const Span&);
  void perform(const statement::Split&, const Span&);
  void perform(const statement::Store&, const Span&);
  void perform(const statement::Assert&, const Span&);
  void perform(const statement::DefineFunction&, const Span&);
  void perform(const statement::DefineCommand&, const Span&);
  void define(Relation relation);
  bool isSound(const Relation& relation);
  bool prepare(const Relation& relation);
  void enqueue(PendingStore store);
  void awaitStores(const std::vector<Path>& paths, const std::string& table);
  void noteRead(const Path& path, const Span& span);
  void noteWritten(const Path& path, const Span& span);
  StorageCall storageCall(const FunctionClause& clause, std::string_view defaultProperty) const;
  std::shared_ptr<Backend> backend() const { return in_.backends.get(in_.setup, *in_.functions); }
  bool isRemote(const std::string& locations) const;
  Path place(const std::string& location) const;  // a remote one stays as it is written
  void print(std::string_view text) const;

  // In commands.cpp
  struct Options;
  void perform(const Command&, const Span&);
  Relation named(const Command::Word& alias);
  void dump(const Relation& relation, const Span& span);
  void describe(const Command::Word& alias);
  void show(const Command& command, const Span& span);
  std::string explain(const Relation& relation);
  void registerCode(const Command& command, const Span& span);
  void set(const Command& command);
  void runCommand(const std::function<void()>& work);
  void changeFolder(const Command& command);
  void onFiles(const Command& command, const Span& span);
  void runScript(const Options& options, const Command::Word& file, bool sharesAliases);

  Surroundings in_;
  Pass pass_;
  Environment environment_;
  Binder binder_;
  WorkingFolder folder_;
  Destinations destinations_;
  std::vector<Frame> frames_;
  std::vector<PendingStore> pending_;
  StoreTally tally_;
  PigOutline outline_;
  ScriptFacts facts_;
  std::vector<Path> stored_;
  std::vector<std::string> history_;
  bool ranShell_ = false;  // after which any file may be there or gone
  bool hasQuit_ = false;
  bool isInCommand_ = false;
};

// Commands in backquotes run only in Pass::Run; otherwise they give kStandIn.
Parameters::Shell shellFor(Pass pass, Context& context);

// Makes the settings follow those of their properties that stand for one.
void applyProperties(Settings& settings);

}  // namespace drover::pig
