#include "engine/pig/run/sinks.h"

#include "engine/storage/io/sequencer.h"
#include "engine/values/print.h"

namespace drover::pig {
namespace {

constexpr size_t kMostWaitingBytes = size_t{32} << 20;  // of splits whose turn has not come

class SerialSink : public Sink {
 public:
  SerialSink(bool ordered, RowFormat format, std::function<void(std::string_view)> take)
      : ordered_(ordered), format_(std::move(format)), take_(std::move(take)) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<Part>(*this); }
  void finish() override {}
  void abandon() override { sequencer_.abandon(); }

 private:
  class Part : public SequencedWriter {
   public:
    explicit Part(SerialSink& sink) : SequencedWriter(sink.sequencer_, sink.ordered_), sink_(sink) {}

    void write(const Batch& batch) override {
      ByteBuffer bytes;
      scratch_.reset();
      sink_.format_(batch, bytes, scratch_);
      const size_t size = bytes.size();
      if (size > 0) add(size, [&take = sink_.take_, bytes = std::move(bytes)] { take(bytes.view()); });
    }
    void finish() override {}

   private:
    SerialSink& sink_;
    Arena scratch_;
  };

  bool ordered_;
  RowFormat format_;
  std::function<void(std::string_view)> take_;
  Sequencer sequencer_{kMostWaitingBytes};
};

}  // namespace

std::shared_ptr<Sink> makeSerialSink(bool ordered, RowFormat format, std::function<void(std::string_view)> take) {
  return std::make_shared<SerialSink>(ordered, std::move(format), std::move(take));
}

std::shared_ptr<Sink> makeDumpSink(const Type& row, bool ordered, Context& context) {
  const auto format = [isOpen = row.isOpen()](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    TextBuilder text(scratch);
    for (size_t i = 0; i < batch.rows; ++i) {
      if (!isOpen) text.append('(');
      for (const auto& column : batch.columns) {
        if (&column != batch.columns.data()) text.append(',');
        print(column.value(i), text);
      }
      text.append(isOpen ? "\n" : ")\n");
    }
    out.append(text.view());
  };
  return makeSerialSink(ordered, format, [&context](std::string_view lines) { context.output(lines); });
}

std::shared_ptr<Sink> makeTupleSink(const Type& row, bool ordered, std::function<void(Value)> take) {
  const auto format = [isOpen = row.isOpen()](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    ValueWriter writer(scratch);
    for (size_t i = 0; i < batch.rows; ++i) {
      const size_t start = isOpen ? 0 : writer.open(Kind::Tuple);
      for (const auto& column : batch.columns) writer.put(column.value(i));
      if (!isOpen) writer.close(start);
    }
    out.append(writer.view());
  };
  return makeSerialSink(ordered, format, [take = std::move(take)](std::string_view tuples) {
    for (const Value tuple : Members(tuples)) take(tuple);
  });
}

}  // namespace drover::pig
