#include "engine/hosts/hosted_function.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/hosts/results.h"
#include "engine/values/schema_text.h"

namespace drover::hosts {
namespace {

// A batch of large bags goes in several calls, so that the host need not hold them all.
constexpr size_t kCallBytes = 4 << 20;

void callBuiltIn(Members question, Message& answer) {
  Settings settings;
  const Function& function = *findFunction(question.next().bytes(), settings);
  settings.zone = Zone::parse(question.next().bytes()).value_or(Zone());
  CallSite site{.settings = settings};
  Arena arena;
  std::vector<Column> columns;
  for (const Value value : question.next().members()) {
    const Kind kind = value.isNull() ? Kind::CharArray : value.kind();
    site.arguments.push_back({.type = kind, .constant = Constant(value)});
    columns.push_back(Column::repeat(kind, value, 1, arena));
  }
  Context context(settings, {});
  answer.put(bindFunction(function, site)->kernel(context)(columns, 1, arena).value(0));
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
    for (const Column& column : columns) message.putColumn(column.from(start), rows);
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

Binding bindHosted(const HostedFunction& hosted, const CallSite& site, Context& context) {
  const bool spread = std::ranges::any_of(site.arguments, &Argument::spread);
  auto call = std::make_shared<BoundCall>(
      BoundCall{.subject = hosted.name + " failed", .site = describeSite(hosted, site, spread), .hosts = hosted.hosts});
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
  for (const auto& file : readTexts(answer.next().members())) hosted.noteFile(site.settings.directory / file);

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
                      [](std::string_view verb, Members question, Message& answer) {
                        verb == "schema" ? answer.putFields(parseSchema(question.next().bytes()).fields())
                                         : callBuiltIn(question, answer);
                      });
}

Function makeFunction(HostedFunction hosted, Context& context) {
  std::string name = hosted.name;
  return {.name = std::move(name), .bind = [hosted = std::move(hosted), &context](const CallSite& site) {
            return bindHosted(hosted, site, context);
          }};
}

}  // namespace drover::hosts
