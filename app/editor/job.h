// The child's side of what the API does in a process of its own: checking and running scripts, reading and importing.
//
// The job is a JSON object on standard input, whose `job` says what to do. Events go to kJobEvents, as lines of JSON:
// `progress`, `log` and `result`, and at last `done` with an `answer` or an `error`.
#pragma once

#include <chrono>
#include <string_view>

#include "views/project.h"

namespace drover {

inline constexpr std::string_view kJobCommand = "_job";
inline constexpr int kJobEvents = 3;
inline constexpr int kJobLifeline = 4;               // when this pipe closes, the job is cancelled
inline constexpr std::chrono::seconds kJobGrace(2);  // for it to remove unfinished output then

void serveJob(const ProjectOptions& options);

}  // namespace drover
