// NumPy's summaries of data, and its look-ups in a table.
#pragma once

#include <catenc/tensor.h>

#include <array>
#include <optional>
#include <utility>

namespace catenc {

// As the histogram of tensor.h, whose `bins` may also be a vector of rising edges. Each element
// counts for its weight. With `density`, the bins are scaled to an area of 1.
std::array<Tensor, 2> histogram(Tensor x, Tensor bins,
                                const std::optional<std::pair<Tensor, Tensor>>& range, bool density,
                                const std::optional<Tensor>& weights = {});

namespace added {  // see tensor.h

Tensor median(Tensor x, const Axes& axes = {}, bool keepdims = false);
Tensor percentile(Tensor x, Tensor q, const Axes& axes = {}, bool keepdims = false);
Tensor ptp(Tensor x, const Axes& axes = {}, bool keepdims = false);  // max - min
Tensor count_nonzero(Tensor x, const Axes& axes = {}, bool keepdims = false);

// The weights have the shape of x, or that of the axes. Fails the call if they add up to 0.
Tensor average(Tensor x, const Axes& axes = {}, const std::optional<Tensor>& weights = {},
               bool keepdims = false);

// Each row of x, and then of y, is a variable; without `rowvar`, each column. The weights are one
// for each observation: how often it was made, and how much it counts.
Tensor cov(Tensor x, const std::optional<Tensor>& y = {}, bool rowvar = true, int ddof = 1,
           const std::optional<Tensor>& fweights = {}, const std::optional<Tensor>& aweights = {});
Tensor corrcoef(Tensor x, const std::optional<Tensor>& y = {}, bool rowvar = true);

// The i for which bins[i - 1] <= x < bins[i], or with `right` bins[i - 1] < x <= bins[i].
Tensor digitize(Tensor x, Tensor bins, bool right = false);

// The broken line through the points (xp, fp), at x. `xp` must rise, unless there is a period.
Tensor interp(Tensor x, Tensor xp, Tensor fp, const std::optional<Tensor>& left = {},
              const std::optional<Tensor>& right = {}, const std::optional<Tensor>& period = {});

}  // namespace added
}  // namespace catenc
