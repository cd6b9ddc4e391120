#include "nvcc/forwarder.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "os/process.h"

namespace cuweld::nvcc {
namespace {

TEST(Forwarder, IsSeenThrough) {
  EXPECT_EQ(forwarded_program("#!/bin/sh\n\n# A remark.\n\texec /opt/cuda-13.0/bin/nvcc \"$@\" \n"),
            "/opt/cuda-13.0/bin/nvcc");
  EXPECT_EQ(forwarded_program("#! /bin/sh\nexec '/a bé/nvcc' \"$@\""), "/a bé/nvcc");
}

TEST(Forwarder, NoOtherScriptIs) {
  for (const std::string body :
       {"", "exec \"$@\"", "exec /bin/nvcc $@", "exec /bin/nvcc -O2 \"$@\"",
        "exec /bin/nvcc \"$@\" -O2", "exec /bin/nvcc \"$@\"\r", "exec nvcc \"$@\"",
        "exec $CUDA/bin/nvcc \"$@\"", "exec /cuda*/nvcc \"$@\"", "exec /bin/ccache /nvcc \"$@\"",
        "export A=1\nexec /bin/nvcc \"$@\""}) {
    EXPECT_EQ(forwarded_program("#!/bin/sh\n" + body + '\n'), std::nullopt) << body;
  }
  EXPECT_EQ(forwarded_program("#!/bin/bash\nexec /bin/nvcc \"$@\"\n"), std::nullopt);
}

RC_GTEST_PROP(Forwarder, NamesWhatTheShellWouldStart, ()) {
  const auto piece = rc::gen::weightedElement<std::string>(
      {{12, "/a"}, {2, "é"}, {2, " "}, {1, "\""}, {1, "'"}, {1, "\\"}, {1, "$a"}, {1, "#"}});
  const auto quote = *rc::gen::element<std::string>("", "\"", "'");
  std::string word = quote;
  for (const auto& each : *rc::gen::resize(4, rc::gen::container<std::vector<std::string>>(piece)))
    word += each;
  word += "/nvcc" + quote;
  if (const auto nvcc = forwarded_program("#!/bin/sh\nexec " + word + " \"$@\"\n")) {
    RC_ASSERT(os::run({{"sh", "-c", "printf '[%s]' " + word}}).output == '[' + *nvcc + ']');
  }
}

}  // namespace
}  // namespace cuweld::nvcc
