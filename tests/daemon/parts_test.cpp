// What is hard to provoke from outside: lost events, and the server's time limits and addresses.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <fstream>

#include "app/daemon/timing.h"
#include "app/daemon/watcher.h"
#include "app/http/transport.h"
#include "app/server/door.h"

namespace drover {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;
namespace fs = std::filesystem;

TEST(Debounce, IsDueAfterQuietAndDuringALongBurst) {
  const Debounce::Clock::time_point start;
  Debounce debounce(2s, 5s);
  for (auto at = 0s; at < 5s; ++at) {
    debounce.note(start + at);
    EXPECT_FALSE(debounce.take(start + at));
  }
  EXPECT_TRUE(debounce.take(start + 5s));
  EXPECT_EQ(debounce.dueAt(), start + 6s);
  EXPECT_TRUE(debounce.take(start + 6s));
  EXPECT_EQ(debounce.dueAt(), std::nullopt);
}

TEST(CalendarEvents, AreLocalMidnightAndDue) {
  Project project;
  project.settings.calendar = *Calendar::inZone("Europe/Berlin");
  EXPECT_EQ(nextCalendarEvent(project, 0), std::nullopt);
  project.views.push_back({.parameters = {{"day", ParameterType::Date}}, .due = 7200});
  constexpr int64_t kMidnight = 1711839600;  // the start of 31 March 2024, which has 23 hours
  EXPECT_EQ(nextCalendarEvent(project, kMidnight - 1), kMidnight);
  EXPECT_EQ(nextCalendarEvent(project, kMidnight + 1), kMidnight + 7200);
  EXPECT_EQ(nextCalendarEvent(project, kMidnight + 7201), kMidnight + 23 * 3600);
}

TEST(Watcher, FollowsNewFoldersAndLinks) {
  const TemporaryFolder folder;
  const auto &root = folder.path(), data = root / "a/data";
  Watcher watcher(0ms, false);
  watcher.watch({data});
  fs::create_directories(data / "day");
  writeFile(root / "elsewhere", "1");
  fs::create_symlink(root / "elsewhere", data / "day/link");
  fs::create_directory_symlink(data, data / "day/circle");
  EXPECT_THAT(watcher.take().paths, Contains(Key(data / "day/link")));

  writeFile(data / ".hidden", "1");
  EXPECT_THAT(watcher.take().paths, IsEmpty());
  const auto open = File::create(root / "elsewhere");
  open.write("2");
  EXPECT_THAT(watcher.take().paths, Contains(Pair(data / "day/link", true)));
}

TEST(Watcher, SaysWhenEventsWereLostAndWatchesWhatAppearedMeanwhile) {
  const TemporaryFolder folder;
  Watcher watcher(0ms, false);
  watcher.watch({folder.path()});
  size_t capacity = 0;
  std::ifstream("/proc/sys/fs/inotify/max_queued_events") >> capacity;
  if (capacity > 2'000'000) GTEST_SKIP() << "this machine's queue takes too long to fill";
  const std::array files = {File::create(folder.path() / "a"), File::create(folder.path() / "b")};
  for (size_t event = 0; event <= capacity; ++event) files.at(event % 2).writeAt(0, "x");
  fs::create_directory(folder.path() / "late");
  EXPECT_TRUE(watcher.take().unknown);
  writeFile(folder.path() / "late/file", "");
  EXPECT_THAT(watcher.take().paths, Contains(Key(folder.path() / "late/file")));
}

TEST(Door, AnAddressOtherThanLoopbackNeedsTlsOrAProxy) {
  for (const auto* address : {"127.0.0.1", "::1"}) EXPECT_NO_THROW(Door().checkAddress(address));
  for (const auto* address : {"0.0.0.0", "::", "192.0.2.1"}) {
    EXPECT_THROW(Door().checkAddress(address), Error);
    EXPECT_NO_THROW(Door{.secure = true}.checkAddress(address));
    EXPECT_NO_THROW(Door{.proxied = true}.checkAddress(address));
  }
  EXPECT_THROW(Door().checkAddress("127.example.com"), Error);
}

// All that the server says to these bytes, until it closes the connection.
std::string conversation(const std::string& request) {
  http::Server server({.limits = {.head = 100ms, .idle = 100ms}});
  server.start({[](const http::Request&) { return std::nullopt; },
                [](http::Request asked) -> http::Task {
                  return [asked](http::Reply& reply) {
                    if (asked.path == "/slow") std::this_thread::sleep_for(250ms);
                    reply.send({.body = "<" + asked.path + asked.body + ">"});
                  };
                }});
  const File client(::socket(AF_INET, SOCK_STREAM, 0), "a socket");
  const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(::connect(client.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  client.write(request);
  std::string said;
  for (char byte = 0; client.read(&byte, 1) == 1;) said += byte;
  return said;
}

TEST(HttpServer, HangsUpOnAClientThatStalls) {
  EXPECT_EQ(conversation("GET / HTT"), "");
  EXPECT_EQ(conversation("POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\nab"), "");
}

TEST(HttpServer, AnswersPipelinedRequestsInOrderHoweverLongTheyTake) {
  EXPECT_THAT(conversation("GET /slow HTTP/1.1\r\n\r\nPOST /b HTTP/1.1\r\nContent-Length: 1\r\n\r\nx"),
              testing::ContainsRegex("</slow>.*</bx>"));
}

}  // namespace
}  // namespace drover
