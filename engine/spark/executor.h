// `drover spark-task`: runs one task for one of Spark's Python workers, which is on its standard input.
//
// In the messages of hosts/wire.h, it gets `run task first end`, where the numbers are a range of splits. It asks
// `more` for each batch of input, and gets `rows ..` or `end`. It sends `rows ..`, `log text` and `input file`, and at
// last `done`, or `failed` as in connection.h.
#pragma once

#include "engine/spark/task.h"

namespace drover::spark {

void serveTask(const ProgramMaker& makeProgram);

}  // namespace drover::spark
