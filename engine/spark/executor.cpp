#include "engine/spark/executor.h"

#include <fcntl.h>
#include <poll.h>

#include <thread>

#include "diagnostics/error.h"
#include "engine/embedded/run.h"
#include "engine/hosts/channel.h"
#include "engine/plan/walk.h"
#include "engine/spark/arrow.h"
#include "engine/spark/feeds.h"
#include "engine/spark/parts.h"
#include "engine/storage/locations.h"

namespace drover::spark {
namespace {

using hosts::Message;

// Beside the JVM, for each of an executor's cores. A task that needs more spills.
constexpr uint64_t kTaskMemory = 512 << 20;

// Hands a function the rows of the task's one thread.
class ForwardingSink : public Sink {
 public:
  explicit ForwardingSink(std::function<void(const Batch&)> take) : take_(std::move(take)) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<Forwarder>(take_); }
  void finish() override {}

 private:
  struct Forwarder : Writer {
    explicit Forwarder(const std::function<void(const Batch&)>& take) : take(take) {}
    void write(const Batch& batch) override { take(batch); }
    void finish() override {}

    const std::function<void(const Batch&)>& take;
  };

  std::function<void(const Batch&)> take_;
};

// A task that only loads and stores would not notice otherwise that Spark has ended it.
const std::atomic<bool>& watchForHangUp() {
  static std::atomic<bool> hungUp;
  std::thread([] {
    pollfd spark{.fd = 0, .events = POLLRDHUP};
    while (::poll(&spark, 1, -1) < 0) {
    }
    hungUp = true;
  }).detach();
  return hungUp;
}

class Executor {
 public:
  Executor()
      : channel_(File(::fcntl(0, F_DUPFD_CLOEXEC, 3), "Spark")),
        observer_{.log = [this](std::string_view text) { say("log", text); }, .cancelled = &watchForHangUp()},
        context_({.temporary = std::filesystem::temp_directory_path()}, observer_) {}

  void serve(const ProgramMaker& makeProgram) {
    Arena arena;
    auto request = channel_.receive(arena, context_);
    if (!request) throw Error(Fault::Definition, "only Spark's executors run this command");
    Message answer("done", arena);
    try {
      request->skip(1);
      const Task task = decodeTask(request->next().bytes(), makeProgram, context_);
      context_.settings.memory = std::min(context_.settings.memory, kTaskMemory);
      loading_.emplace(context_.settings, observer_);
      const size_t first = request->next().bits();
      run(task, first, request->next().bits());
      for (const Path& file : context_.inputs()) say("input", file.native());
      for (const Path& file : loading_->inputs()) context_.noteInput(file);  // warnings look for their values there
      context_.reportNulls();
      loading_->reportNulls();
    } catch (const Error& error) {
      describeFailure(error, answer);
    } catch (const std::filesystem::filesystem_error& error) {
      describeFailure(Error(Fault::Environment, error.what()), answer);
    }
    send(answer);
  }

 private:
  static void describeFailure(const Error& error, Message& message) {
    const auto& [text, span, hint] = error.diagnostics().front();
    message.truncate(0);
    message.putText("failed");
    message.putNumber(static_cast<size_t>(error.fault()));
    for (const auto& each : {text, hint, span ? span.source->name : ""}) message.put(Kind::Bytes, each);
    message.putNumber(span.offset);
    message.putNumber(span.length);
  }

  void run(const Task& task, size_t first, size_t end) {
    Node load = *task.steps[0];
    std::get<step::Load>(load.step).loader =
        feedLoader(task, first, end, [this](Arena& arena) { return nextBatch(arena); }, *loading_);
    NodePtr rows = withInputs(load, {});
    for (const NodePtr& step : std::span(task.steps).subspan(1)) rows = withInputs(*step, {rows});
    const auto fill = [&](Sink* sink) {
      runStages({rows}, {{rows, std::shared_ptr<Sink>(std::shared_ptr<void>(), sink)}}, context_, {});
    };

    std::visit(
        Overloaded{
            [&](const ending::Rows&) {
              ArrowWriter writer(rows->columns);
              ForwardingSink sink([&](const Batch& batch) {
                writer.add(batch);
                if (writer.isFull()) sendRows(writer);
              });
              fill(&sink);
              if (!writer.isEmpty()) sendRows(writer);
            },
            [&](const ending::Nothing&) { fill(nullptr); },
            [&](const ending::Part& store) { sendValue(writePart(store, [&](Sink& sink) { fill(&sink); }, context_)); },
            [&](const ending::Lines& lines) {
              const TemporaryFolder folder(context_.settings.temporary);
              context_.settings.properties.erase("output.compression.enabled");  // Spark does that
              const auto storer = makeStorer(lines.call, context_);
              fill(storer->open({folder.path(), "", lines.row, true}).get());
              for (const Path& file : *visibleFiles(folder.path())) sendLines(File::openForReading(file));
            },
        },
        task.ending);
  }

  // In blocks without their last line end, which Spark adds.
  void sendLines(const File& file) {
    std::string piece(size_t{1} << 20, '\0'), block;
    while (const size_t size = file.read(piece.data(), piece.size())) {
      block.append(piece, 0, size);
      const size_t end = block.rfind('\n');
      if (end == std::string::npos) continue;
      sendValue(std::string_view(block).substr(0, end));
      block.erase(0, end + 1);
    }
  }

  void sendValue(std::string_view bytes) {
    Arena arena;
    ArrowWriter writer(std::array{Type(Kind::Bytes)});
    writer.add({{Column::repeat(Kind::Bytes, {Kind::Bytes, bytes}, 1, arena)}, 1});
    sendRows(writer);
  }

  void sendRows(ArrowWriter& writer) {
    outgoing_.reset();
    Message message("rows", outgoing_);
    writer.moveInto(message);
    send(message);
  }

  std::optional<Members> nextBatch(Arena& arena) {
    say("more", "");
    auto answer = channel_.receive(arena, context_);
    if (!answer) throw Error(Fault::Cancelled, "Spark has ended this task");
    return answer->next().bytes() == "rows" ? answer : std::nullopt;
  }

  void say(std::string_view verb, std::string_view text) {
    Arena arena;
    Message message(verb, arena);
    message.put(Kind::Bytes, text);
    send(message);
  }

  void send(const Message& message) {
    if (!channel_.send(message.view(), context_)) throw Error(Fault::Cancelled, "Spark has ended this task");
  }

  hosts::Channel channel_;
  Observer observer_;
  Context context_;
  std::optional<Context> loading_;  // the driver already knows the files that this one opens
  Arena outgoing_;
};

}  // namespace

void serveTask(const ProgramMaker& makeProgram) { Executor().serve(makeProgram); }

}  // namespace drover::spark
