// What a trace does for the option `grad`. A module hands each named parameter to
// `differentiate_by` before the program sees it, and Trace::finish then adds the derivatives, by
// aasm/grad/gradient.h:
//
//   exp(2 * spot)             exp(2 * variable(spot)),  d_spot
//
// Without the option, nothing here changes the graph.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "front/trace/places.h"
#include "front/trace/trace.h"

namespace catenc::front {

struct MarkedParameter {
  std::string name;
  Value variable;
  Values shape;
  std::optional<DType> type;  // of its derivative. A number or a list takes the first result's
};

struct Derivatives {
  Places places;
  std::vector<MarkedParameter> parameters = {};
  std::map<aasm::NodeId, Value> defaults = {};  // by its marked elements, what each was before
};

// Refuses a name in that option which is repeated, or is not among the parameters.
void require_parameters(std::string_view option, std::span<const std::string> given,
                        std::span<const Parameter> parameters);

// Whether `grad` has this name, and `differentiate_by` has yet to be given it.
bool awaits_variable(std::string_view name);

// The parameter as the program must see it, which is `x` itself unless it awaits a variable.
Tensor differentiate_by(std::string_view name, const Tensor& x);

// Whether these are the elements of an argument, and nothing more than marked.
bool is_marked(Value value, Value argument);

// A default such as 1 / 2 is a constant until it is marked. This gives the constant that x would be
// without the option `grad`, for a function whose bits depend on knowing that.
std::optional<aasm::Bits> constant_without_marks(Value x);

// For a size or a count, which `what` names: refuses a float that moves with a variable.
void refuse_variable(Value x, std::string_view what);

// For a pass that builds a node again, so that a remark on the copy points at the original's place.
void note_copy(aasm::NodeId copy, aasm::NodeId original);

// The program with a result d_NAME for each name in `grad`.
aasm::Program with_derivatives(const aasm::Program& program);

}  // namespace catenc::front
