// The forms in which a call's results are written.
#pragma once

#include <catenc/program.h>

namespace catenc::cli {

// Is given the text piece by piece, so that a large result is never in memory twice.
using Sink = std::function<void(std::string_view text)>;

// One line, ending with the generator's counter after the call.
void write_json(const Results& results, std::uint64_t counter, const Sink& sink);
void write_json(const Program::Estimate& estimate, std::uint64_t counter, const Sink& sink);

// "5.7822 ± 0.0013" or "[0.390±0.074 0.487±0.058]": a mean has the digits that its error leaves it.
// Both arrays are row-major f64.
std::string estimate_text(const Array& mean, const Array& error);

// The last axis runs along each line; an array of one axis is a column.
void write_csv(const Array& array, const Sink& sink);

// Lines of bars, under the mean, the deviation and quantiles.
std::string histogram_text(const Array& array);

}  // namespace catenc::cli
