#include "engine/hosts/hosted_function.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/hosts/pickle.h"
#include "engine/hosts/results.h"
#include "engine/storage/locations.h"
#include "engine/values/schema_text.h"

namespace drover::hosts {
namespace {

// A batch of large bags goes in several calls, so that the host need not hold them all.
constexpr size_t kCallBytes = 4 << 20;

// A function that looks for a file depends on it, and on all that a folder holds.
void locate(std::string_view location, Context& context, Message& answer) {
  const Path pattern = resolveLocation(location, context.settings);
  std::vector<std::string> paths;
  for (const Path& path : expandGlob(pattern)) paths.push_back(path.string());
  for (const Path& file : visibleFiles(pattern).value_or(std::vector<Path>())) context.noteInput(file);
  answer.putTexts(paths);
}

// The values after the verb of `bind` and `open`.
std::string describeSite(const HostedFunction& hosted, const CallSite& site, bool spread) {
  Arena arena;
  Message message(hosted.file, arena);
  message.putText(hosted.member);
  message.putTexts(site.constructorArguments);
  std::vector<Field> fields;
  for (const Argument& argument : site.arguments) fields.push_back({argument.name, argument.type});
  spread ? message.put(Value()) : message.putFields(fields);
  message.putProperties(site.settings.properties);
  message.putText(site.settings.zone.name());
  return std::string(message.view());
}

struct BoundCall {
  std::string subject;  // of its errors
  std::string site;
  Type result;
  std::vector<bool> spread;  // for each argument, or empty if none is
  std::shared_ptr<HostPool> hosts;
  bool isPython = false;
};

// One thread's instance of a function. It is opened when the first rows come.
class Instance {
 public:
  Instance(std::shared_ptr<const BoundCall> call, Context& context) : call_(std::move(call)), context_(context) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  ~Instance() {
    if (!host_ || !host_->alive()) return;
    try {
      Arena arena;
      Message message("close", arena);
      message.putNumber(number_);
      for (const auto& file : readTexts(request(*host_, message, arena))) context_.noteInput(file);
    } catch (const Error& error) {
      if (error.fault() != Fault::Cancelled) context_.log(error.diagnostics()[0].render("warning"));
    }
  }

  Column run(std::span<const Column> arguments, size_t rows, Arena& arena) {
    if (!host_) open(arena);
    std::vector<Column> columns(arguments.begin(), arguments.end());
    if (!call_->spread.empty()) columns = {spliced(arguments, rows, arena)};
    const size_t first = rowsThatFit(columns, 0, rows);
    if (first == rows) return call(columns, 0, rows, arena);

    const Column all = Column::uninitialised(call_->result.kind(), rows, arena);
    for (size_t start = 0, count = first; start < rows; start += count, count = rowsThatFit(columns, start, rows)) {
      const Column part = call(columns, start, count, arena);
      std::memcpy(all.from(start).data, part.data, count * slotWidth(all.kind));
      std::memcpy(all.from(start).nulls, part.nulls, count);
    }
    return all;
  }

 private:
  Members request(Host& host, const Message& message, Arena& arena) {
    return ask(host, message, call_->subject, Fault::Data, context_, arena);
  }

  void open(Arena& arena) {
    auto host = call_->hosts->lease(context_.settings.threads);
    Message message("open", arena);
    message.append(call_->site);
    number_ = request(*host, message, arena).next().asInt();
    host_ = std::move(host);
  }

  Column spliced(std::span<const Column> arguments, size_t rows, Arena& arena) const {
    const Column tuples = Column::uninitialised(Kind::Tuple, rows, arena);
    ValueWriter writer(arena);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < arguments.size(); ++i) {
        const Value value = arguments[i].value(row);
        call_->spread[i] ? writer.append(value.bytes()) : writer.put(value);
      }
      tuples.set(row, writer.finish());
    }
    return tuples;
  }

  static size_t rowsThatFit(const std::vector<Column>& columns, size_t start, size_t rows) {
    size_t end = start;
    for (size_t bytes = 0; end < rows && bytes < kCallBytes; ++end) {
      for (const Column& column : columns) bytes += isHeldAsBytes(column.kind) ? column.texts()[end].size() : 8;
    }
    return end - start;
  }

  Column call(const std::vector<Column>& columns, size_t start, size_t rows, Arena& arena) {
    scratch_.reset();
    Message message("call", scratch_);
    message.putNumber(number_);
    message.putNumber(rows);
    for (const Column& column : columns) {
      const bool pickles = call_->isPython && isHeldAsBytes(column.kind) && column.kind != Kind::CharArray;
      pickles ? putPickledColumn(column.from(start), rows, message) : message.putColumn(column.from(start), rows);
    }
    Members answer = request(*host_, message, arena);
    try {
      return conform(readColumn(answer, rows, arena), rows, call_->result, context_.settings.zone, arena);
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("{}: {}", call_->subject, error.what()), {}, error.diagnostics()[0].hint);
    }
  }

  std::shared_ptr<const BoundCall> call_;
  Context& context_;
  std::shared_ptr<Host> host_;
  size_t number_ = 0;
  Arena scratch_;
};

// Gives those that the function expects in its working folder, by their names there.
std::map<std::string, Path> noteNeededFiles(const HostedFunction& hosted, const std::vector<std::string>& files,
                                            const Settings& settings) {
  std::map<std::string, Path> links;
  for (const std::string& file : files) {
    const size_t mark = hosted.file.empty() ? file.rfind('#') : file.npos;
    const Path path = resolveLocation(file.substr(0, mark), settings);
    for (const Path& each : visibleFiles(path).value_or(std::vector<Path>())) hosted.noteFile(each);
    hosted.noteFile(path);
    if (mark != file.npos) links.emplace(Path(file.substr(mark + 1)).filename(), path);
  }
  return links;
}

Binding bindHosted(const HostedFunction& hosted, const CallSite& site, Context& context) {
  const bool spread = std::ranges::any_of(site.arguments, &Argument::spread);
  auto call = std::make_shared<BoundCall>(BoundCall{.subject = hosted.name + " failed",
                                                    .site = describeSite(hosted, site, spread),
                                                    .isPython = !hosted.file.empty()});
  for (size_t i = 0; spread && i < site.arguments.size(); ++i) call->spread.push_back(site.arguments[i].spread);

  Arena arena;
  Message message("bind", arena);
  message.append(call->site);
  Members answer =
      ask(*hosted.hosts->lease(1), message, "cannot call " + hosted.name, Fault::Definition, context, arena);

  Binding binding{.repeatable = false};
  const auto result = readFields(answer.next());
  binding.result = result.size() == 1 ? result[0] : Field{"", result.empty() ? Type() : Type::tuple(result)};
  for (const Field& parameter : readFields(answer.next())) {
    const Type& given = site.arguments[binding.parameters.size()].type;
    const bool same =
        given.kind() == parameter.type.kind() || (isByteArray(given.kind()) && isByteArray(parameter.type.kind()));
    binding.parameters.push_back(same ? given : parameter.type);
  }
  const auto links = noteNeededFiles(hosted, readTexts(answer.next().members()), site.settings);
  call->hosts = links.empty() ? hosted.hosts : hosted.hosts->withLinks(links);

  call->result = binding.result.type;
  binding.kernel = [call](Context& running) -> Kernel {
    return [instance = std::make_shared<Instance>(call, running)](std::span<const Column> arguments, size_t rows,
                                                                  Arena& memory) {
      return instance->run(arguments, rows, memory);
    };
  };
  return binding;
}

}  // namespace

Members ask(Host& host, const Message& request, std::string_view subject, Fault fault, Context& context, Arena& arena) {
  return host.request(request, subject, fault, context, arena,
                      [&context](std::string_view verb, Members question, Message& answer) {
                        const auto text = question.next().bytes();
                        verb == "schema" ? answer.putFields(parseSchema(text).fields()) : locate(text, context, answer);
                      });
}

Function makeFunction(HostedFunction hosted, Context& context) {
  std::string name = hosted.name;
  return {.name = std::move(name), .bind = [hosted = std::move(hosted), &context](const CallSite& site) {
            return bindHosted(hosted, site, context);
          }};
}

}  // namespace drover::hosts
