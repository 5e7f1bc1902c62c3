// The positions of the axes that the scheduler adds. They lie beyond those of any tensor's axes, so
// that a new axis is never the same node as one of the program's.
#pragma once

#include <cstddef>

namespace catenc::codegen {

inline constexpr std::size_t kStackPosition = 599;      // the rows of a stack that has been aligned
inline constexpr std::size_t kSlicePosition = 600;      // the elements of a slice that is scattered
inline constexpr std::size_t kInRunPosition = 650;      // the elements of one run of a long row
inline constexpr std::size_t kRunPosition = 651;        // those runs
inline constexpr std::size_t kOtherKeyPosition = 700;   // along which a key meets the others
inline constexpr std::size_t kFirstRankPosition = 800;  // a rank's own axes, from there on
inline constexpr std::size_t kRankPosition = 900;       // the list of all the ranks
inline constexpr std::size_t kOtherRankPosition = 901;  // along which a key meets that list
inline constexpr std::size_t kPartPosition = 1000;      // the parts that threads share
inline constexpr std::size_t kBatchPosition = 1001;
inline constexpr std::size_t kLevelPosition = 1002;  // the subtrees that wait for a sibling

}  // namespace catenc::codegen
