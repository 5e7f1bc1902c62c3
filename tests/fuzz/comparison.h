// Runs one program on the unfolded reference interpreter and in another way, and compares the bits.
#pragma once

#include <string>

#include "driver/pipeline.h"
#include "front/module.h"

namespace catenc::fuzz {

// Just short of 2^32, so that draws carry into the counter's high word.
inline constexpr std::uint64_t kCounter = 0xFFFFFFF9;

// A machine on which even small programs are cut into tiles and batches.
inline constexpr codegen::Machine kCramped{.threads = 2,
                                           .counting_threads = 3,
                                           .tile_bytes = 2 << 10,
                                           .batch_bytes = 16 << 10,
                                           .least_tiled = 8,
                                           .key_bytes = 16 << 10};

struct Verdict {
  enum Kind : char {
    Agreed,
    FailedAlike,  // both gave the same error, as for an index out of range
    Refused,      // by the front end, so nothing was compared
    Differed,     // or crashed, or hung
  };
  Kind kind;
  std::string detail;
};

// Whether the front end takes it.
bool is_accepted(const std::string& text);

// Works in a child process, so that a crash is a verdict too.
Verdict compare(const std::string& text, const driver::PipelineOptions& way,
                const front::TraceOptions& tracing = {});

}  // namespace catenc::fuzz
