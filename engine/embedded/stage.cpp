#include "engine/embedded/stage.h"

#include <algorithm>

#include "diagnostics/located.h"
#include "engine/embedded/relay.h"

namespace drover {
namespace {

// A stage's source, with what goes on around each read.
class Watched : public Relay {
 public:
  Watched(Stage stage, std::unique_ptr<Source> rows, std::vector<const Spool*> limits, bool isPulled)
      : Relay(std::move(rows)), stage_(std::move(stage)), limits_(std::move(limits)), isPulled_(isPulled) {}

  std::unique_ptr<Reader> reader() override { return std::make_unique<Cursor>(*this); }

 private:
  class Cursor : public Reader {
   public:
    explicit Cursor(Watched& source)
        : source_(source),
          stage_(source.stage_),
          tally_(stage_.profile.of(&stage_.head)),
          reader_(source.rows_->reader()) {
      if (!source.isPulled_) return;
      flow_.emplace(stage_.stages, stage_.head, stage_.surroundings, stage_.profile,
                    [this](const Route&) { return [this](const Batch& batch) { passed_ = &batch; }; });
    }

    std::optional<size_t> nextSplit() override {
      if (source_.allLimits(&Spool::hasEnough)) return std::nullopt;
      stage_.report(source_.progress());
      const Profile::Timer timer(tally_);
      return locatedAt(stage_.head.span, [&] { return reader_->nextSplit(); });
    }

    bool read(Batch& batch, Arena& arena) override {
      if (!flow_) return readOwn(batch, arena);
      for (const auto mark = arena.mark(); readOwn(own_, arena); arena.rewind(mark)) {
        passed_ = nullptr;
        flow_->push(own_, arena);
        if (!passed_) continue;
        batch = *passed_;
        return true;
      }
      return false;
    }

   private:
    bool readOwn(Batch& batch, Arena& arena) {
      constexpr size_t kBatchesPerReport = 64;
      if (source_.allLimits(&Spool::isComplete)) return false;
      if (++batches_ % kBatchesPerReport == 0) stage_.report(source_.progress());
      const Profile::Timer timer(tally_);
      return locatedAt(stage_.head.span, [&] { return reader_->read(batch, arena); });
    }

    Watched& source_;
    const Stage& stage_;
    Profile::Tally* tally_;
    std::unique_ptr<Reader> reader_;
    std::optional<Flow> flow_;
    Batch own_;
    const Batch* passed_ = nullptr;
    size_t batches_ = 0;
  };

  bool allLimits(bool (Spool::*test)() const) const { return !limits_.empty() && std::ranges::all_of(limits_, test); }

  Stage stage_;
  std::vector<const Spool*> limits_;  // all of the stage's sinks, or none
  bool isPulled_;
};

// A stage's steps, as the sink of its source.
class Pushed : public Sink {
 public:
  Pushed(const Stage& stage, const std::map<const Route*, Exit>& exits) : stage_(stage), exits_(exits) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<Pusher>(stage_, exits_); }
  void finish() override {}
  void abandon() override {
    for (const auto& [route, exit] : exits_) {
      if (exit.sink) exit.sink->abandon();
    }
  }

 private:
  class Pusher : public Writer {
   public:
    Pusher(const Stage& stage, const std::map<const Route*, Exit>& exits)
        : flow_(stage.stages, stage.head, stage.surroundings, stage.profile,
                [&](const Route& route) { return receiver(route, exits.at(&route)); }) {}

    void beginSplit(size_t index) override {
      for (auto& way : ways_) {
        if (way.exit.keepsOrder) way.call([&] { way.writer->beginSplit(index); });
      }
    }
    void endSplit() override {
      for (auto& way : ways_) {
        if (way.exit.keepsOrder) way.call([&] { way.writer->endSplit(); });
      }
    }
    void write(const Batch& batch) override {
      arena_.reset();
      flow_.push(batch, arena_);
    }
    void finish() override {
      for (auto& way : ways_) way.call([&] { way.writer->finish(); });
    }

   private:
    struct Way {
      const Exit& exit;
      std::unique_ptr<Writer> writer;

      template <class Work>
      void call(Work work) {
        const Profile::Timer timer(exit.tally);
        locatedAt(exit.span, work);
      }
    };

    Flow::Receiver receiver(const Route& route, const Exit& exit) {
      if (!exit.sink) return [](const Batch&) {};
      return [&route, &way = ways_.emplace_back(exit, exit.sink->writer())](const Batch& batch) {
        if (way.exit.tally && route.kind == Route::Output) way.exit.tally->rows += batch.rows;
        way.call([&] { way.writer->write(batch); });
      };
    }

    std::deque<Way> ways_;
    Flow flow_;
    Arena arena_;
  };

  const Stage& stage_;
  const std::map<const Route*, Exit>& exits_;
};

}  // namespace

void pushStage(const Stage& stage, std::unique_ptr<Source> rows, const std::map<const Route*, Exit>& exits) {
  std::vector<const Spool*> limits;
  for (const auto& [route, exit] : exits) limits.push_back(dynamic_cast<const Spool*>(exit.sink));
  if (std::ranges::contains(limits, nullptr)) limits.clear();
  Watched source(stage, std::move(rows), std::move(limits), false);
  Pushed sink(stage, exits);
  pump(source, sink, stage.surroundings.context);
}

std::unique_ptr<Source> pullStage(Stage stage, std::unique_ptr<Source> rows) {
  return std::make_unique<Watched>(std::move(stage), std::move(rows), std::vector<const Spool*>(), true);
}

}  // namespace drover
