// Lets a lane whose loop has ended take up a new element. Otherwise a vector would go on until its
// slowest lane had finished, which for paths of very different lengths wastes most of the work.
//
// The lanes loop is split in three around its endless loop. The middle part keeps a pool of paths,
// one in each slot. It advances them all by a few steps, and then replaces those that have ended:
//
//   for i, as lanes:             for i, as lanes:  start[i] = f(i)
//     x = f(i)                   while some path has not ended:
//     while go(x):                 for slot, as lanes:
//       x = g(x)                     at most k times, while go(x[slot]):  x[slot] = g(x[slot])
//     y[i] = h(x)                  for each slot whose path has ended:
//                                    last[its path] = x[slot];  x[slot] = start[the next path]
//                                for i, as lanes:  y[i] = h(last[i])
//
// An element computes what it did before, in whichever lane, so the bits cannot change.
#pragma once

#include <set>

#include "aasm/graph/value.h"
#include "codegen/blueprint.h"
#include "codegen/target.h"

namespace catenc::codegen {

// A long lanes loop is cut into tiles, and so is one that threads share. This is their number.
aasm::Value count_refill_tiles(aasm::Value elements, std::int64_t threads);

bool has_endless_loop(const aasm::Graph& graph, const Block& block);

// The block must have no Let yet. Returns the shared loops that now count tiles.
std::set<std::size_t> refill_lanes(aasm::Graph& graph, Block& block, std::vector<Local>& locals,
                                   const Target& target, std::int64_t threads);

}  // namespace catenc::codegen
