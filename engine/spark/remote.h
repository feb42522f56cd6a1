// Locations such as hdfs:// and s3a://, which only Spark can reach.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/spark/sessions.h"
#include "engine/spark/task.h"

namespace drover::spark {

// Whether a list of locations starts with a scheme that is neither `file` nor mounted.
bool isRemote(std::string_view locations, const Settings& settings);

// It knows what the loader's arguments declare, and sees no files. Throws for a loader that needs to.
std::shared_ptr<Loader> makeRemoteLoader(const StorageCall& call, Context& context);

// Throws for a storer that writes anything but lines.
void checkRemoteStorer(const StorageCall& call);

// Runs `fs` or one of Grunt's commands on files in Hadoop's shell. `localPath` makes a local location absolute.
void runRemoteCommand(const std::string& name, const std::vector<std::string>& words,
                      const std::function<Path(const std::string&)>& localPath, Sessions& sessions, Context& context);

Feed feedOf(const step::Load& load, const Settings& settings);

}  // namespace drover::spark
