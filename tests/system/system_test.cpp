#include <gtest/gtest.h>

#include "diagnostics/error.h"
#include "system/process.h"
#include "system/resources.h"

namespace drover {

TEST(Process, RunsInItsFolderWithItsEnvironment) {
  const TemporaryFolder folder;
  Process child({{"sh", "-c", "echo $WORD > out; exit 3"}, folder.path(), {{"WORD", "hello"}}});
  EXPECT_EQ(child.wait().code, 3);
  EXPECT_EQ(readFile(folder.path() / "out"), "hello\n");
}

TEST(Process, RefusesAMissingProgram) { EXPECT_THROW(Process({{"no-such-program"}}), Error); }

TEST(ByteSize, ReadsCommonSpellings) {
  EXPECT_EQ(parseByteSize("1GB"), 1U << 30);
  EXPECT_EQ(parseByteSize("1.5 kib"), 1536);
  EXPECT_EQ(parseByteSize("512m"), 512U << 20);
  EXPECT_FALSE(parseByteSize("lots"));
  EXPECT_FALSE(parseByteSize("1 parsec"));
}

}  // namespace drover
